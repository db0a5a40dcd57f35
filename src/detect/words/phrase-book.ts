/**
 * Finds phrases as sequences of whole words, in any case, accents, spacing or punctuation. Each word of a text costs one
 * look-up, however many phrases there are, and a further one only while the words so far start some phrase.
 */
import type { Span } from '../finding.js';
import { type Alphabet, DIGIT, SOLO, Word } from './alphabet.js';
import type { Fingerprint } from './fingerprint.js';
import { FingerprintTable, PREFIX, type Role, WHOLE } from './fingerprint-table.js';

/** Between two words of a phrase: enough for a table's padding or an indented line. */
const MAX_GAP = 40;
/** From a phrase's first character to its last. */
const MAX_SPAN = 1024;
/** A number may be grouped in another way than it was learned: `123456789` as `123-45-6789`. */
const MAX_REGROUPINGS = 6;
/** Sets the fingerprint of a guess apart from that of the same words as a value. */
const GUESS = 0x5bd1e995;

export interface Phrase {
  readonly words: readonly string[];
  /** A form that a name might take. It counts only with a capital (`Baker`, not `baker`), and not from inside a match. */
  readonly guess?: boolean;
}

export interface Mark {
  readonly high: number;
  readonly low: number;
  readonly role: Role;
}

export function wordsOf(text: string, alphabet: Alphabet): string[] {
  const words: string[] = [];
  const word = new Word();
  while (alphabet.next(text, word.end, text.length, word)) words.push(text.slice(word.start, word.end));
  return words;
}

/** What a phrase book must hold to find `phrase`. */
export function marksOf({ words, guess }: Phrase, alphabet: Alphabet, fingerprint: Fingerprint): Mark[] {
  fingerprint.restart();
  return words.map((text, place) => {
    alphabet.spell(text, { start: 0, end: text.length }, fingerprint);
    const { high, low } = fingerprint;
    if (place < words.length - 1) return { high, low, role: PREFIX };
    return { high: guess ? high ^ GUESS : high, low, role: WHOLE };
  });
}

export class PhraseBook {
  readonly table = new FingerprintTable();
  readonly #alphabet: Alphabet;
  readonly #fingerprint: Fingerprint;
  readonly #word = new Word();

  constructor(alphabet: Alphabet, fingerprint: Fingerprint) {
    this.#alphabet = alphabet;
    this.#fingerprint = fingerprint;
  }

  add(marks: readonly Mark[], until: number): void {
    for (const { high, low, role } of marks) this.table.put(high, low, role, until);
  }

  /** Overlapping matches too. `now` is in seconds. */
  find(text: string, from: number, now: number): Span[] {
    const found: Span[] = [];
    this.#search(text, from, now, found);
    return found;
  }

  undecidedFrom(text: string, from: number, now: number): number {
    return this.#search(text, Math.max(from, text.length - MAX_SPAN - MAX_GAP), now, []);
  }

  #search(text: string, from: number, now: number, found: Span[]): number {
    let undecided = text.length;
    const first = new Word();
    // Starting a little early shows whether `from` is in the middle of a word.
    first.end = Math.max(0, from - 8);
    while (this.#alphabet.next(text, first.end, text.length, first)) {
      if (first.start >= from && this.#follow(text, first, now, found)) undecided = Math.min(undecided, first.start);
    }
    return undecided;
  }

  /** Reads on from `first` while a phrase could continue, and says whether the text ended before that was settled. */
  #follow(text: string, first: Word, now: number, found: Span[]): boolean {
    const { table } = this;
    const fingerprint = this.#fingerprint;
    const { start } = first;
    const guessing = startsWithCapital(text, start) && start >= (found.at(-1)?.end ?? 0);
    let regroupings = 0;
    fingerprint.restart();
    for (let word = first; word.end - start <= MAX_SPAN; word = this.#word) {
      const { end, sort } = word;
      this.#alphabet.spell(text, word, fingerprint);
      const slot = table.slotOf(fingerprint.high, fingerprint.low);
      if (table.until(slot, WHOLE) > now || (guessing && this.#isGuess(now))) {
        found.push({ start, end });
      }
      if (end === text.length && sort !== SOLO) return true;
      const continues = table.until(slot, PREFIX) > now;
      if (!continues && (sort !== DIGIT || ++regroupings > MAX_REGROUPINGS)) return false;
      const limit = end + (continues ? MAX_GAP : 1) + 1;
      if (!this.#alphabet.next(text, end, Math.min(limit, text.length), this.#word)) return limit > text.length;
      if (!continues && this.#word.sort !== DIGIT) return false;
    }
    return false;
  }

  #isGuess(now: number): boolean {
    return this.table.until(this.table.slotOf(this.#fingerprint.high ^ GUESS, this.#fingerprint.low), WHOLE) > now;
  }
}

function startsWithCapital(text: string, start: number): boolean {
  const initial = text.charCodeAt(start);
  return initial < 0x80 ? initial >= 0x41 && initial <= 0x5a : /\p{Lu}/u.test(text.charAt(start));
}
