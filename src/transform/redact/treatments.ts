// What is written in place of a value, for each `with`. Every treatment is counted, and `block` refuses.
import { isObject, type Json, stringifyJson } from '../../a2a/json.js';
import type { Place } from '../../a2a/place.js';
import type { Keyring } from '../../keys/keyring.js';
import type { Party } from '../../party.js';
import type { Redaction } from '../../policy/decision.js';
import { Refusal } from '../../refusal.js';
import type { Tally } from '../tally.js';
import { BY_PATH, labelOf } from '../tokens/labels.js';
import type { Tokens } from '../tokens/tokens.js';
import { OPAQUE } from './finder.js';

const HASH_BYTES = 10;

export interface Found {
  readonly kind: string;
  readonly value: Json;
  readonly path: string;
  readonly place?: Place;
}

export interface Treatments {
  /** The text that stands in for the value. */
  treat(redaction: Redaction, found: Found): string | Promise<string>;
  /** For what has no stand-in. */
  record(action: Redaction['with'], kind: string, path: string, rule: string): void;
}

/** A class, because V8 would compile closures anew for each large body. */
export class Enforcing implements Treatments {
  readonly #tally: Tally;
  readonly #to: Pick<Party, 'name'>;
  readonly #keyring: Keyring;
  readonly #tokens: Pick<Tokens, 'mint'>;

  constructor(tally: Tally, to: Pick<Party, 'name'>, keyring: Keyring, tokens: Pick<Tokens, 'mint'>) {
    this.#tally = tally;
    this.#to = to;
    this.#keyring = keyring;
    this.#tokens = tokens;
  }

  record(action: Redaction['with'], kind: string, path: string, rule: string): void {
    if (action === 'block') throw blocked(kind, path, rule);
    this.#tally.add(action, kind, path, rule);
  }

  treat(redaction: Redaction, { kind, value, path, place }: Found): string | Promise<string> {
    this.record(redaction.with, kind, path, redaction.rule);
    const label = labelOf(kind);
    if (redaction.with === 'token') return this.#tokens.mint(label, value, redaction.restore, place);
    if (redaction.with === 'remove') return '';
    if (redaction.with === 'mask') return `[${label}${lastOf(value, redaction.show)}]`;
    const text = typeof value === 'string' ? value : stringifyJson(value);
    const digest = this.#keyring.current.digest('value hash', JSON.stringify([this.#to.name, text]));
    return `[${label}:${digest.toString('hex', 0, HASH_BYTES)}]`;
  }
}

/** For rules in report mode, which work on a copy: nothing is refused, and nothing is stored. */
export function reporting(tally: Tally, onFound?: (found: Found) => void): Treatments {
  return {
    record: (action, kind, path, rule) => tally.add(action, kind, path, rule),
    treat(redaction, found) {
      const { kind, path } = found;
      onFound?.(found);
      tally.add(redaction.with, kind, path, redaction.rule);
      return `[${labelOf(kind)}]`;
    },
  };
}

/** Never more than half of a value, and nothing of an object. */
function lastOf(value: Json, show = 0): string {
  const characters =
    show === 0 || Array.isArray(value) || isObject(value) ? [] : (String(value).match(/[\p{L}\p{N}]/gu) ?? []);
  const shown = Math.min(show, Math.floor(characters.length / 2));
  return shown === 0 ? '' : ` ...${characters.slice(-shown).join('')}`;
}

function blocked(kind: string, path: string, rule: string): Refusal {
  const what = kind === BY_PATH ? 'a value' : kind === OPAQUE ? 'a file that cannot be read' : kind;
  return new Refusal('CONTENT_BLOCKED', 'the content may not go to its recipient', {
    detail: `${what} at ${path}`,
    rules: [rule],
  });
}
