/**
 * Detectors read folded text, in which full-width, invisible and decomposed characters and other scripts' digits hide
 * nothing. Each character folds by itself (a letter with its accents), so pieces fold to the same text as the whole.
 */

import { resultOf } from '../yield-to-event-loop.js';
import type { Span } from './finding.js';

const ACCENTS = '\\u0300-\\u036f\\u1ab0-\\u1aff\\u1dc0-\\u1dff\\u20d0-\\u20ff\\ufe20-\\ufe2f';
/** What joins the letter before it: accents, Hangul vowels and finals, kana voicing marks. */
const JOINER = `[${ACCENTS}\\u1161-\\u11ff\\u3099\\u309a\\uff9e\\uff9f]`;
const FIRST_LETTER = 0x41;
const MAX_JOINERS = 30;
const CHARACTERS_PER_STEP = 16_384;

/** Neither ASCII nor a letter of Latin-1, which never change by themselves. Far quicker to search for than `FOLDABLE`. */
const NOT_PLAIN = /[^\0-\x7f\xc0-\xff]/;
const NEXT_NOT_PLAIN = new RegExp(NOT_PLAIN, 'g');
const WIDE = /[^\0-\xff]/;
const CHANGING = '[\\p{Changes_When_NFKC_Casefolded}\\p{Cf}\\p{Nd}\\p{Pd}\\p{Zs}\\u2212\\u2018\\u2019\\u201c\\u201d]';
/**
 * Starts at a character that may change, or at a joiner whose letter is then looked up. It also stops where plain text
 * begins again, so that the quicker search takes over.
 */
const FOLDABLE = new RegExp(
  `(?=${NOT_PLAIN.source})(?:(${JOINER})|(?=\\p{L})${CHANGING}|(${CHANGING}))|([ -~]{16})`,
  'gu',
);
const JOINERS = new RegExp(`${JOINER}{0,${MAX_JOINERS}}`, 'uy');
const DROPPED = new RegExp(`[${ACCENTS}\\p{Default_Ignorable_Code_Point}\\p{Cf}]`, 'gu');
const LAST_LETTER = /\p{L}$/u;
const UNSETTLED = new RegExp(`(?:\\p{L}?${JOINER}+|\\p{L})?[\\ud800-\\udbff]?$`, 'u');
const DIGIT = /^\p{Nd}$/u;

/** A character whose folded form has another length. */
interface Edit {
  readonly start: number;
  readonly end: number;
  readonly foldedStart: number;
  readonly foldedEnd: number;
}

export class Folded {
  readonly text: string;
  readonly #edits: readonly Edit[];

  constructor(text: string, edits: readonly Edit[] = []) {
    this.text = text;
    this.#edits = edits;
  }

  /** Where, in the original, the character at `index` starts. */
  startOf(index: number): number {
    const edit = this.#lastEditUpTo(index);
    if (!edit) return index;
    return index < edit.foldedEnd ? edit.start : edit.end + index - edit.foldedEnd;
  }

  /** Where, in the original, the character before `index` ends. */
  endOf(index: number): number {
    const edit = this.#lastEditUpTo(index - 1);
    return edit ? edit.end + Math.max(0, index - edit.foldedEnd) : index;
  }

  #lastEditUpTo(index: number): Edit | undefined {
    let low = 0;
    let high = this.#edits.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#edits[middle]?.foldedStart ?? 0) <= index) low = middle + 1;
      else high = middle;
    }
    return low > 0 ? this.#edits[low - 1] : undefined;
  }
}

export function fold(text: string): Folded {
  return isPlain(text) ? new Folded(text) : resultOf(folding(text));
}

/** Folds a text, and pauses now and then so that a long one need not block other work. */
export function* folding(text: string): Generator<void, Folded> {
  if (isPlain(text)) return new Folded(text);
  let count = 0;
  const edits: Edit[] = [];
  const known = new Map<string, string>();
  let folded = '';
  let copied = 0;
  for (let next = nextFoldable(text, 0); next; next = nextFoldable(text, next.end)) {
    if (++count % CHARACTERS_PER_STEP === 0) yield;
    const { start, end } = next;
    const character = text.slice(start, end);
    let plain = known.get(character);
    if (plain === undefined) {
      plain = foldCharacter(character);
      known.set(character, plain);
    }
    if (plain === character) continue;
    folded += text.slice(copied, start);
    if (character.length !== 1 || plain.length !== 1) record(edits, next, folded.length, plain.length);
    folded += plain;
    copied = end;
  }
  return new Folded(narrowed(folded + text.slice(copied)), edits);
}

/** For a text that V8 keeps in single bytes, counting them shows soonest that it is all ASCII. */
function isPlain(text: string): boolean {
  return (!WIDE.test(text) && Buffer.byteLength(text) === text.length) || !NOT_PLAIN.test(text);
}

/** V8 keeps two bytes a character in whatever was cut from a text with one curly quote, and reads such text more slowly. */
function narrowed(text: string): string {
  return WIDE.test(text) ? text : Buffer.from(text, 'latin1').toString('latin1');
}

/** The length of the part of `text` whose folded form no further text can change. */
export function settledLength(text: string): number {
  if (text.charCodeAt(text.length - 1) < FIRST_LETTER) return text.length;
  return text.length - (UNSETTLED.exec(text.slice(-2 * MAX_JOINERS))?.[0].length ?? 0);
}

function nextFoldable(text: string, from: number): Span | undefined {
  let match: RegExpExecArray | null;
  FOLDABLE.lastIndex = from;
  do {
    NEXT_NOT_PLAIN.lastIndex = FOLDABLE.lastIndex;
    if (!NEXT_NOT_PLAIN.test(text)) return undefined;
    FOLDABLE.lastIndex = NEXT_NOT_PLAIN.lastIndex - 1;
    match = FOLDABLE.exec(text);
  } while (match?.[3]);
  if (!match) return undefined;
  const [character, joiner, nonLetter] = match;
  const end = match.index + character.length;
  if (nonLetter) return { start: match.index, end };
  const letter = joiner ? LAST_LETTER.exec(text.slice(Math.max(from, match.index - 2), match.index)) : null;
  JOINERS.lastIndex = end;
  JOINERS.test(text);
  return { start: match.index - (letter?.[0].length ?? 0), end: JOINERS.lastIndex };
}

/** A run of dropped characters is one edit, so that padding costs no memory. */
function record(edits: Edit[], { start, end }: Span, foldedStart: number, length: number): void {
  const last = edits.at(-1);
  const extendsRun = length === 0 && last?.end === start && last.foldedStart === last.foldedEnd;
  if (extendsRun) edits[edits.length - 1] = { ...last, end };
  else edits.push({ start, end, foldedStart, foldedEnd: foldedStart + length });
}

function foldCharacter(character: string): string {
  if (DIGIT.test(character)) return digitValue(character.codePointAt(0) ?? 0);
  const plain = character
    .normalize('NFKC')
    .replace(DROPPED, '')
    .replace(/[\p{Pd}\u2212]/u, '-')
    .replace(/\p{Zs}/u, ' ')
    .replace(/[\u2018\u2019]/, "'")
    .replace(/[\u201c\u201d]/, '"');
  // A ligature is spelled out. A symbol is not: `Bluebird™` would become another word.
  const longest = character.length + (/^\p{L}/u.test(character) ? 2 : 0);
  return plain.length <= longest ? plain : character;
}

/** Unicode keeps each script's digits together, in runs of ten that start at zero. */
function digitValue(codePoint: number): string {
  let first = codePoint;
  while (DIGIT.test(String.fromCodePoint(first - 1))) first--;
  return String((codePoint - first) % 10);
}
