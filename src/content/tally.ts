// The changes made to one payload, summed so that no message can make its audit record large.
import type { Change } from '../change.js';

const MAX_PLACES = 64;

export class Tally {
  readonly #changes = new Map<string, Change>();

  add(action: string, kind: string, where: string, rule: string | undefined, count = 1): void {
    if (count === 0) return;
    const keyOf = (path: string) => `${action} ${kind} ${rule} ${path}`;
    const path = this.#changes.size < MAX_PLACES || this.#changes.has(keyOf(where)) ? where : '*';
    const earlier = this.#changes.get(keyOf(path))?.count ?? 0;
    this.#changes.set(keyOf(path), { action, kind, path, count: earlier + count, rule });
  }

  get changes(): Change[] {
    return [...this.#changes.values()];
  }
}
