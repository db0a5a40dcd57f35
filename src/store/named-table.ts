// Sealed records that are found by names which agents chose. Only a keyed digest of the names is stored.
import type { z } from 'zod';
import type { Generation, Keyring } from '../keys/keyring.js';
import { SealedTable, type Stored } from './sealed-table.js';
import type { Store } from './store.js';

export class NamedTable<Row> extends SealedTable<Row> {
  readonly #keyring: Keyring;
  readonly #purpose: string;

  constructor(parts: { store: Store; keyring: Keyring }, name: string, schema: z.ZodType<Row>) {
    super(parts, name, schema);
    this.#keyring = parts.keyring;
    this.#purpose = `names in ${name}`;
  }

  idOf(names: readonly string[], generation: Generation = this.#keyring.current): string {
    return generation.digest(this.#purpose, JSON.stringify(names)).toString('base64url', 0, 18);
  }

  /** Also under a former secret. With no record, the id is the one that a new record gets. */
  async find(names: readonly string[]): Promise<{ id: string; stored: Stored<Row> | undefined }> {
    for (const generation of this.#keyring.generations) {
      const id = this.idOf(names, generation);
      const stored = await this.get(id);
      if (stored) return { id, stored };
    }
    return { id: this.idOf(names), stored: undefined };
  }
}
