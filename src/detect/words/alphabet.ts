/** Says what each character is to a word, and spells it without case or accents. */
import type { Span } from '../finding.js';

export const GAP = 1;
export const LETTER = 2;
export const DIGIT = 3;
/** A character of a script that has no spaces, or whose words take particles. Each counts as a word. */
export const SOLO = 4;
/** A vowel point, which most writers leave out. */
const SILENT = 5;

const SOLO_SCRIPT =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー]/u;
const VOWEL_POINT = /[\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f\u0670]|\u0640/;
/** Letters whose plain spelling Unicode's decomposition does not give. */
const RESPELLED = new Map(Object.entries({ ø: 'o', ł: 'l', đ: 'd', ð: 'd', æ: 'ae', œ: 'oe', þ: 'th', ς: 'σ' }));

const SORT_BITS = 3;
const FIRST_BITS = 21;
const BACKSLASH = 0x5c;

/** A word of a text. One object is reused from word to word, since scanning must not allocate. */
export class Word {
  start = 0;
  end = 0;
  sort = GAP;
}

export class Alphabet {
  /** By code point: the sort, the first letter of the spelling and an ASCII second one. Filled as they are met. */
  readonly #known = new Int32Array(0x20000);

  /** Moves `word` to the first word that starts at `from` or later, but before `limit`. */
  next(text: string, from: number, limit: number, word: Word): boolean {
    let at = from;
    let sort = GAP;
    while (at < limit) {
      const codePoint = text.codePointAt(at) ?? 0;
      sort = this.#describe(codePoint) & 7;
      if (sort !== GAP && sort !== SILENT && !isEscapeLetter(text, at)) break;
      at += codePoint > 0xffff ? 2 : 1;
    }
    if (at >= limit) return false;
    word.start = at;
    word.sort = sort;
    do {
      const codePoint = text.codePointAt(at) ?? 0;
      const following = this.#describe(codePoint) & 7;
      if (following !== sort && following !== SILENT) break;
      at += codePoint > 0xffff ? 2 : 1;
    } while (at < text.length && sort !== SOLO);
    word.end = at;
    return true;
  }

  /** Gives `reader` the plain spelling of a word, a code point at a time. */
  spell(text: string, word: Span, reader: { read(codePoint: number): void }): void {
    for (let at = word.start; at < word.end; ) {
      const codePoint = text.codePointAt(at) ?? 0;
      const spelling = this.#describe(codePoint) >>> SORT_BITS;
      if (spelling > 0) reader.read(spelling & ((1 << FIRST_BITS) - 1));
      if (spelling >>> FIRST_BITS > 0) reader.read(spelling >>> FIRST_BITS);
      at += codePoint > 0xffff ? 2 : 1;
    }
  }

  #describe(codePoint: number): number {
    if (codePoint >= this.#known.length) return codePoint < 0x40000 ? SOLO | (codePoint << SORT_BITS) : GAP;
    let description = this.#known[codePoint] ?? 0;
    if (description === 0) {
      description = describe(String.fromCodePoint(codePoint));
      this.#known[codePoint] = description;
    }
    return description;
  }
}

/** The `n` of `\n` in text that was escaped once too often. */
function isEscapeLetter(text: string, at: number): boolean {
  return at > 0 && text.charCodeAt(at - 1) === BACKSLASH && 'nrt'.includes(text.charAt(at));
}

function describe(character: string): number {
  if (VOWEL_POINT.test(character)) return SILENT;
  if (!/[\p{L}\p{M}\d]/u.test(character)) return GAP;
  const sort = /\d/.test(character) ? DIGIT : SOLO_SCRIPT.test(character) ? SOLO : LETTER;
  const unaccented = character
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize();
  const [first = 0, second = 0] = Array.from(RESPELLED.get(unaccented) ?? unaccented, (letter) =>
    letter.codePointAt(0),
  );
  return sort | (first << SORT_BITS) | ((second < 0x80 ? second : 0) << (SORT_BITS + FIRST_BITS));
}
