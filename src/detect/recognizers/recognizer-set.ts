/** Runs the recognizers of some kinds together, each only where the prefilter says that it could match. */
import { parseRegExpLiteral } from '@eslint-community/regexpp';
import type { Kind, KindMatch } from '../detector.js';
import { Candidate, CUE_REACH, isDigit, Surroundings, spellOut } from './candidate.js';
import { type Outline, outline } from './outline.js';
import { type Places, Prefilter } from './prefilter.js';
import { initialsOf, LONGEST_PREFIX, prefixesOf, writtenPrefixesOf } from './prefixes.js';
import { type Recognizer, START } from './recognizer.js';

const MAX_BEFORE_INFIX = 64;
const MAX_REMEMBERED_FIELDS = 1000;
const SPACE = 0x20;
const BACKSLASH = 0x5c;
const NO_DIGIT_BEFORE = String.raw`(?<!\d)`;
/** Where `spellOut` starts a word. */
const WORD_START = /(?<![A-Za-z])|(?<=[a-z])[A-Z]|(?<=\\[nrt])|[^A-Za-z]/y;

/** What is derived from a recognizer, once, however many sets it is in. */
class Compiled {
  readonly regex: RegExp;
  readonly mayStart: Recognizer['mayStart'];
  readonly accept: Recognizer['accept'];
  readonly sticky: RegExp;
  readonly prefixes: readonly string[];
  readonly notMidNumber: boolean;
  /** Matches at the start of a text that is spelled out. */
  readonly label: RegExp | undefined;
  /** Matches the keys under which it applies, or which hold its label. */
  readonly key: RegExp | undefined;
  /** How far before a prefix a match may start. Without it, that is at the start of the prefix's word. */
  readonly beforePrefix: number | undefined;
  /** A match starts up to `CUE_REACH` after its prefix, which is a label or a name. */
  readonly followsPrefix: boolean;
  readonly startsWord: boolean;
  readonly hasInfix: boolean;
  #initials: Uint8Array | undefined;
  #outline: Outline | undefined;

  constructor({ regex, mayStart, accept, infix, beforeInfix, behind, field, label }: Recognizer) {
    this.regex = regex;
    this.mayStart = mayStart;
    this.accept = accept;
    this.sticky = new RegExp(regex, `${regex.flags}y`);
    const words = `(?:${label})(?!(?<=[a-z])[a-z])`;
    this.label = label ? new RegExp(`^${words}`) : undefined;
    this.key = label ? new RegExp(`(?<![a-z])${words}`) : field;
    const sought = behind ?? infix ?? regex;
    this.prefixes = field ? [] : this.label ? writtenPrefixesOf(this.label) : prefixesOf(sought);
    this.notMidNumber = label !== undefined || [START, NO_DIGIT_BEFORE].some((start) => opensWith(sought, start));
    this.followsPrefix = label !== undefined || behind !== undefined;
    this.beforePrefix = infix ? beforeInfix : 0;
    this.hasInfix = infix !== undefined;
    this.startsWord = opensWith(regex, START);
  }

  get initials(): Uint8Array {
    this.#initials ??= initialsOf(this.regex);
    return this.#initials;
  }

  /** Only streams need it. */
  get outline(): Outline {
    this.#outline ??= outline(this.regex);
    return this.#outline;
  }
}

function opensWith(expression: RegExp, assertion: string): boolean {
  return expression.source.startsWith(assertion) && parseRegExpLiteral(expression).pattern.alternatives.length === 1;
}

const COMPILED = new WeakMap<Recognizer, Compiled>();

interface Member {
  readonly kind: string;
  readonly compiled: Compiled;
  readonly index: number;
}

const NO_MEMBERS: readonly Member[] = [];

/** The progress of one search, which may go through a long text in several steps. */
export class Search extends Surroundings {
  readonly matches: KindMatch[] = [];
  /** By member: the first place at which it has not been tried. */
  readonly untried: number[] = [];
}

export class RecognizerSet {
  readonly #members: readonly Member[];
  readonly #prefilter: Prefilter;
  readonly #byField = new Map<string, readonly Member[]>();

  constructor(kinds: readonly Kind[]) {
    this.#members = kinds
      .flatMap(({ name, recognizers = [] }) => recognizers.map((recognizer) => ({ name, recognizer })))
      .map(({ name, recognizer }, index) => {
        const compiled = COMPILED.get(recognizer) ?? new Compiled(recognizer);
        COMPILED.set(recognizer, compiled);
        return { kind: name, compiled, index };
      });
    this.#prefilter = new Prefilter(this.#members.map(({ compiled }) => compiled));
  }

  placesIn(search: Search, from: number, to: number): Places {
    // A label may stand in the text that a stream has already released.
    return this.#prefilter.search(search.text, from === search.from ? Math.max(0, from - CUE_REACH) : from, to);
  }

  /** Adds to `search` the matches whose prefix starts in `from..to`. Steps must come in order. */
  find(search: Search, from: number, to: number, known?: Places): void {
    if (this.#members.length === 0) return;
    const isFirstStep = from === search.from;
    for (const member of isFirstStep ? this.#under(search.field) : []) {
      if (member.compiled.label) tryBetween(member, search, 0, CUE_REACH);
      else if (from === 0) tryAt(member, search, 0);
    }
    const places = (known ?? this.placesIn(search, from, to)).starts;
    for (let index = 0; index < places.length; index++) {
      const starts = places[index];
      const member = this.#members[index];
      if (starts && member) (member.compiled.followsPrefix ? tryAfter : tryAround)(member, search, starts);
    }
  }

  undecidedFrom({ text, from, field }: Search, { starts, begun }: Places): number {
    let undecided = text.length;
    const underKey = this.#under(field);
    for (const member of this.#members) {
      const { compiled, index } = member;
      const last = starts[index]?.at(-1);
      const hasPrefix = last !== undefined && (last >= from || compiled.followsPrefix);
      const isUnderKey = underKey.length > 0 && underKey.includes(member);
      if (!(compiled.hasInfix || hasPrefix || begun.includes(index) || isUnderKey)) continue;
      const { unfinished, reach } = compiled.outline;
      const earliest = Math.max(from, text.length - reach);
      const startsAnywhere = compiled.hasInfix || compiled.followsPrefix || isUnderKey;
      const first = startsAnywhere ? earliest : (starts[index]?.find((place) => place >= earliest) ?? text.length);
      unfinished.lastIndex = Math.max(earliest, Math.min(first, text.length - LONGEST_PREFIX));
      undecided = Math.min(undecided, unfinished.exec(text)?.index ?? undecided);
      if (undecided === from) break;
    }
    return undecided;
  }

  /** The members that this key brings in. The same few keys come in every message, so the answers are kept. */
  #under(field: string | undefined): readonly Member[] {
    if (field === undefined) return NO_MEMBERS;
    const ending = field.slice(-64);
    let members = this.#byField.get(ending);
    if (!members) {
      const words = spellOut(ending);
      members = this.#members.filter(({ compiled }) => compiled.key?.test(compiled.label ? `${words}: ` : words));
      if (this.#byField.size >= MAX_REMEMBERED_FIELDS) this.#byField.clear();
      if (ending === field) this.#byField.set(field, members);
    }
    return members;
  }
}

function tryAfter(member: Member, search: Search, places: readonly number[]): void {
  const { label } = member.compiled;
  for (const place of places) {
    WORD_START.lastIndex = place;
    if (!label || (WORD_START.test(search.text) && label.test(search.wordsFrom(place))))
      tryBetween(member, search, place, place + CUE_REACH);
  }
}

/** Tries each place of a prefix, and for an infix those before it too. */
function tryAround(member: Member, search: Search, places: readonly number[]): void {
  const { beforePrefix, mayStart } = member.compiled;
  for (const place of places) {
    if (mayStart?.(search.text, place) === false) continue;
    const earliest = Math.max(search.untried[member.index] ?? search.from, place - (beforePrefix ?? MAX_BEFORE_INFIX));
    let start = beforePrefix === undefined ? place : earliest;
    while (start > earliest && search.text.charCodeAt(start - 1) > SPACE) start--;
    tryBetween(member, search, start, place);
  }
}

/** A rejected candidate is not skipped, since a true one may start inside it. */
function tryBetween(member: Member, search: Search, first: number, last: number): void {
  const { text, untried } = search;
  let place = Math.max(untried[member.index] ?? search.from, first);
  const { initials, startsWord } = member.compiled;
  while (place <= last && place < text.length) {
    const code = text.charCodeAt(place);
    const cannotStart = (code < initials.length && !initials[code]) || (startsWord && isMidWord(text, place));
    place = cannotStart ? place + 1 : tryAt(member, search, place);
  }
  untried[member.index] = place;
}

/** Gives the next place to try. */
function tryAt({ kind, compiled: { sticky, accept } }: Member, search: Search, place: number): number {
  sticky.lastIndex = place;
  const match = sticky.exec(search.text);
  if (!match) return place + 1;
  const candidate = new Candidate(match, search);
  const verdict = accept?.(candidate) ?? true;
  if (!verdict) return place + 1;
  const end = candidate.start + (verdict === true ? candidate.value.length : verdict);
  search.matches.push({ kind, lead: place, start: candidate.start, end });
  return end;
}

/** Where `START` is sure to fail. Testing it here saves a call of the expression at every digit of a number. */
function isMidWord(text: string, place: number): boolean {
  if (place === 0) return false;
  const before = text.charCodeAt(place - 1);
  const isLetter = (before | 0x20) >= 0x61 && (before | 0x20) <= 0x7a;
  return isLetter ? place === 1 || text.charCodeAt(place - 2) !== BACKSLASH : isDigit(before);
}
