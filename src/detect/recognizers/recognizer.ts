import type { Candidate } from './candidate.js';

/** A value that can be told by its form, its checksum and the words before it. */
export interface Recognizer {
  /**
   * Bound every repetition that can fail, and put whatever matters to the right in a look-ahead. If there is a group
   * named `value`, it ends the match, and only it is reported.
   */
  readonly regex: RegExp;
  /** For an expression that starts with common characters: something rare in every match, to search for instead. */
  readonly infix?: RegExp;
  /** The most characters of a match that stand before `infix`. Default: up to 64, and no space among them. */
  readonly beforeInfix?: number;
  /**
   * For a value that counts only after a label: the label, spelled out, to search for instead. The expression is tried
   * only within `CUE_REACH` of one, or under a key that has one. `accept` still decides whether it belongs to the value.
   */
  readonly label?: string;
  /**
   * For an expression that starts at a common character and looks back from there for a name: the names, to search for
   * instead. One of them must start within `CUE_REACH` before every match.
   */
  readonly behind?: RegExp;
  /** A test of the place at which a match would start, far cheaper than the expression. Not with the three above or `field`. */
  readonly mayStart?: (text: string, place: number) => boolean;
  /** It applies only to the start of a text whose key or column name, spelled out, matches this. */
  readonly field?: RegExp;
  /** Whether the candidate is one, or how many of its first characters are. Default: it is. */
  readonly accept?: (candidate: Candidate) => boolean | number;
}

/** Not in the middle of a word or number. The `n` of an escaped line break is no letter. */
export const START = String.raw`(?<![A-Za-z0-9](?<!\\[nrt]))`;
export const END = '(?![A-Za-z0-9])';
/** Nor in the middle of a decimal, a version or a hyphenated id. */
export const NUMBER_START = String.raw`${START}(?<!\d[.-]|\b(?:[0-9a-fA-F]{4}){1,2}-)`;
export const NUMBER_END = String.raw`(?![A-Za-z0-9]|[.-]\d)`;

/** A regular expression from pieces, written without doubled backslashes. */
export function regex(strings: TemplateStringsArray, ...pieces: string[]): RegExp {
  return new RegExp(String.raw(strings, ...pieces));
}

export function anyCase(expression: RegExp): RegExp {
  return new RegExp(expression, 'i');
}

export function anyOf(expressions: readonly RegExp[]): RegExp {
  return new RegExp(expressions.map(({ source }) => source).join('|'));
}
