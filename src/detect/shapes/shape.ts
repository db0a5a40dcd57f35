import type { Detector, Match } from '../detector.js';
import type { Hint } from '../finding.js';
import { Candidate, spellOut } from './candidate.js';
import { type Outline, outline } from './outline.js';

/** A value that can be told by its form, its checksum and the words before it. */
export interface Shape {
  /**
   * Bound every repetition that can fail, and put whatever matters to the right in a look-ahead. If there is a group
   * named `value`, it ends the match, and only it is reported.
   */
  readonly form: RegExp;
  /** A quick test that any text with a match passes. */
  readonly needs?: RegExp;
  /** The shape applies only under a JSON key that, spelled out, matches this. */
  readonly field?: RegExp;
  /** Whether the candidate is one, or how many of its first characters are. Default: it is. */
  readonly accept?: (candidate: Candidate) => boolean | number;
}

/** Not in the middle of a word or number. The `n` of an escaped line break is no letter. */
export const START = String.raw`(?<![A-Za-z0-9](?<!\\[nrt]))`;
export const END = '(?![A-Za-z0-9])';
/** Nor in the middle of a decimal, a version or a hyphenated id. */
export const NUMBER_START = String.raw`${START}(?<!\d[.-]|\b[0-9a-fA-F]{4}-)`;
export const NUMBER_END = String.raw`(?![A-Za-z0-9]|[.-]\d)`;
export const DIGIT = /\d/;

/** A regular expression from pieces, written without doubled backslashes. */
export function form(strings: TemplateStringsArray, ...pieces: string[]): RegExp {
  return new RegExp(String.raw(strings, ...pieces));
}

export function anyCase(expression: RegExp): RegExp {
  return new RegExp(expression, 'i');
}

const NONE: readonly Match[] = [];
const MAX_REMEMBERED_FIELDS = 1000;

export class ShapeDetector implements Detector {
  readonly #shape: Shape;
  readonly #search: RegExp;
  readonly #outline: Outline;
  readonly #fields = new Map<string, boolean>();

  constructor(shape: Shape) {
    this.#shape = shape;
    this.#search = new RegExp(shape.form, `${shape.form.flags}g`);
    this.#outline = outline(shape.form);
  }

  find(text: string, from: number, { field }: Hint): readonly Match[] {
    if (text.length - from < this.#outline.shortest || !this.#appliesTo(field)) return NONE;
    if (this.#shape.needs?.test(text) === false) return NONE;
    const matches: Match[] = [];
    const search = this.#search;
    search.lastIndex = from;
    for (let match = search.exec(text); match; match = search.exec(text)) {
      const candidate = new Candidate(match, field);
      const verdict = this.#shape.accept?.(candidate) ?? true;
      const end = candidate.start + (verdict === true ? candidate.value.length : Number(verdict));
      if (verdict) matches.push({ lead: match.index, start: candidate.start, end });
      search.lastIndex = verdict ? end : match.index + 1;
    }
    return matches;
  }

  undecidedFrom(text: string, from: number, { field }: Hint): number {
    if (!this.#appliesTo(field)) return text.length;
    const { unfinished, reach } = this.#outline;
    unfinished.lastIndex = Math.max(from, text.length - reach);
    return unfinished.exec(text)?.index ?? text.length;
  }

  /** The same few keys come in every message, so the answers are kept. */
  #appliesTo(field: string | undefined): boolean {
    if (!this.#shape.field) return true;
    if (field === undefined) return false;
    const ending = field.slice(-64);
    let applies = this.#fields.get(ending);
    if (applies === undefined) {
      applies = this.#shape.field.test(spellOut(ending));
      if (this.#fields.size >= MAX_REMEMBERED_FIELDS) this.#fields.clear();
      if (ending === field) this.#fields.set(field, applies);
    }
    return applies;
  }
}
