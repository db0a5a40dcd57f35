/** Runs the detectors of some kinds over a text, or over as much of an unfinished text as is decided. */

import { type Kind, type KindMatch, LEFT_CONTEXT } from './detector.js';
import { type Finding, type Hint, mergeByKind } from './finding.js';
import { type Folded, fold, folding, settledLength } from './fold.js';
import type { Places } from './recognizers/prefilter.js';
import { RecognizerSet, Search } from './recognizers/recognizer-set.js';

const STEP = 64 * 1024;

export interface Decided {
  /** How much of the text no further text can affect. No finding crosses this place. */
  readonly length: number;
  readonly findings: Finding[];
  /** The left context for the rest. */
  readonly before: string;
}

export class Sweep {
  readonly #kinds: readonly Kind[];
  readonly #recognizers: RecognizerSet;

  constructor(kinds: readonly Kind[], recognizers = new RecognizerSet(kinds)) {
    this.#kinds = kinds;
    this.#recognizers = recognizers;
  }

  with(kinds: readonly Kind[]): Sweep {
    const needsNewSet = kinds.some(({ recognizers }) => recognizers);
    return new Sweep([...this.#kinds, ...kinds], needsNewSet ? undefined : this.#recognizers);
  }

  /** `before` is the folded text that came earlier. */
  all(before: string, text: string, hint: Hint): Finding[] {
    const folded = fold(text);
    return unfold(
      this.#matches(new Search(before + folded.text, before.length, hint.field), hint),
      folded,
      before.length,
    );
  }

  /** The same as `all`, but it pauses between steps of bounded work. */
  *inSteps(text: string, hint: Hint): Generator<void, Finding[]> {
    const folded = yield* folding(text);
    const search = new Search(folded.text, 0, hint.field);
    for (let from = 0; from < folded.text.length; from += STEP) {
      this.#recognizers.find(search, from, from + STEP);
      yield;
    }
    const findings = unfold(search.matches, folded, 0);
    if (this.#kinds.every(({ detectors }) => detectors.length === 0)) return findings;

    // A detector cannot pause, so it reads the text as a stream of long chunks.
    const detectors = new Sweep(this.#kinds, NO_RECOGNIZERS);
    let before = '';
    let done = 0;
    const keep = (found: readonly Finding[]) => {
      for (const { kind, start, end } of found) findings.push({ kind, start: done + start, end: done + end });
    };
    for (let size = STEP; done + size < text.length; yield) {
      const decided = detectors.decided(before, text.slice(done, done + size), hint);
      keep(decided.findings);
      before = decided.before;
      done += decided.length;
      size = Math.max(STEP, 2 * (size - decided.length));
    }
    keep(detectors.all(before, text.slice(done), hint));
    return mergeByKind(findings);
  }

  decided(before: string, text: string, hint: Hint): Decided {
    const settled = text.slice(0, settledLength(text));
    const folded = fold(settled);
    const view = before + folded.text;
    const from = before.length;
    const search = new Search(view, from, hint.field);
    const places = this.#recognizers.placesIn(search, from, view.length);
    let undecided = this.#recognizers.undecidedFrom(search, places);
    for (const { detectors } of this.#kinds) {
      for (const detector of detectors) undecided = Math.min(undecided, detector.undecidedFrom(view, from, hint));
    }
    if (undecided === from && folded.text !== '') return { length: 0, findings: [], before };

    const matches = this.#matches(search, hint, places);
    let length = folded.startOf(undecided - from);
    if ((text.codePointAt(length - 1) ?? 0) > 0xffff) length--;
    if (matches.length > 0) length = beforeMatches(length, matches, folded, from);
    const findings = matches.length > 0 ? unfold(matches, folded, from).filter(({ end }) => end <= length) : [];
    const released = folded.text === settled ? view.slice(0, from + length) : before + fold(text.slice(0, length)).text;
    return { length, findings, before: released.slice(-LEFT_CONTEXT) };
  }

  #matches(search: Search, hint: Hint, places?: Places): KindMatch[] {
    const { text: view, from } = search;
    this.#recognizers.find(search, from, view.length, places);
    for (const { name, detectors } of this.#kinds) {
      for (const detector of detectors) {
        for (const { start, end, lead } of detector.find(view, from, hint)) {
          search.matches.push({ kind: name, lead, start, end });
        }
      }
    }
    return search.matches;
  }
}

const NO_RECOGNIZERS = new RecognizerSet([]);

/** Moves a cut back until it is in no match, nor between one and its evidence. */
function beforeMatches(cut: number, matches: readonly KindMatch[], folded: Folded, from: number): number {
  return matches
    .map(({ lead, start, end }) => ({ start: folded.startOf((lead ?? start) - from), end: folded.endOf(end - from) }))
    .sort((a, b) => b.start - a.start)
    .reduce((at, { start, end }) => (start < at && at < end ? start : at), cut);
}

/** Puts matches in the offsets of the text as it was given. The folded text starts at `from`. */
function unfold(matches: readonly KindMatch[], folded: Folded, from: number): Finding[] {
  return mergeByKind(
    matches.map(({ kind, start, end }) => ({
      kind,
      start: folded.startOf(start - from),
      end: folded.endOf(end - from),
    })),
  );
}
