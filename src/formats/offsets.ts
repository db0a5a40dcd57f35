// A reading is a text as its recipient will understand it, with the way back to the characters that were sent.
import { byPosition, type Span } from '../detect/finding.js';
import type { Edit } from './reader.js';

/** Characters as they were sent. */
export interface Stretch extends Span {
  /** How other text must be written in their place, so that the JSON, CSV or URL around them stays valid. */
  write(text: string): string;
}

export interface Reading {
  readonly text: string;
  readonly field?: string;
  /** Ask in the order of the text. */
  locate(span: Span): Stretch[];
}

export interface Decoded {
  readonly text: string;
  /** The offset in the source that an offset in `text` came from. */
  source(offset: number): number;
  /** The other way round. Inside an escape, it gives the start of its meaning. */
  offsetOf(source: number): number;
}

export const asItIs = (text: string): string => text;

export const asJsonString = (text: string): string => JSON.stringify(text).slice(1, -1);

/** What stands where a JSON number stood. */
export const asJsonValue = (text: string): string => (text === '' ? 'null' : JSON.stringify(text));

/** Of spans that overlap it keeps the first, and among those that start together the longest. */
export function withoutOverlaps<One extends Span>(spans: readonly One[]): One[] {
  let reached = 0;
  return spans.toSorted(byPosition).filter(({ start, end }) => {
    if (start < reached) return false;
    reached = end;
    return true;
  });
}

/** Finds the last of these spans that starts at or before an offset. They are in order. */
export function lastFrom<One extends Span>(spans: readonly One[]): (offset: number) => One | undefined {
  const starts = spans.map(({ start }) => start);
  return (offset) => spans[countUpTo(starts, offset) - 1];
}

const unmoved = (offset: number) => offset;

/** Each edit replaces one escape by what it means. */
export function decode(source: string, escapes: readonly Edit[]): Decoded {
  if (escapes.length === 0) return { text: source, source: unmoved, offsetOf: unmoved };
  let shift = 0;
  const ends = escapes.map(({ start, end, text }) => {
    shift += end - start - text.length;
    return end - shift;
  });
  return {
    text: applyEdits(source, escapes),
    source(offset) {
      const last = countUpTo(ends, offset) - 1;
      return offset + (escapes[last]?.end ?? 0) - (ends[last] ?? 0);
    },
    offsetOf(offset) {
      const last = escapes.findLastIndex(({ end }) => end <= offset);
      const outside = Math.min(offset, escapes[last + 1]?.start ?? offset);
      return outside - (escapes[last]?.end ?? 0) + (ends[last] ?? 0);
    },
  };
}

/** How many of these ascending numbers are at most `limit`. */
export function countUpTo(ascending: readonly number[], limit: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((ascending[middle] ?? 0) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function applyEdits(text: string, edits: readonly Edit[]): string {
  return edits.length === 0 ? text : shareOut(text, [], edits).join('');
}

/** The edited text, cut at the seams. An edit that spans a seam leaves its text in the piece where it starts. */
export function shareOut(text: string, seams: readonly number[], edits: readonly Edit[]): string[] {
  let at = 0;
  let next = 0;
  const shares: string[] = [];
  for (const end of [...seams, text.length]) {
    let share = '';
    for (let edit = edits[next]; edit && edit.start < end; edit = edits[++next]) {
      share += text.slice(at, edit.start) + edit.text;
      at = edit.end;
    }
    shares.push(share + text.slice(at, end));
    at = Math.max(at, end);
  }
  return shares;
}
