// The ways in which free text may be understood. A value is found if any of them shows it.
import { CUE_REACH } from '../detect/recognizers/candidate.js';
import {
  backslashEscapes,
  colourCodes,
  doubledEscapes,
  markupEscapes,
  percentEscapes,
  wholeFloats,
} from './escapes.js';
import { JsonTracker, type Nesting } from './nesting.js';
import { asItIs, asJsonString, asJsonValue, countUpTo, type Decoded, decode, type Reading } from './offsets.js';
import type { Edit, Text } from './reader.js';

const OUT_OF_REACH = '\n'.repeat(CUE_REACH);

export interface Prose extends Text {
  /** Offsets that no word before them reaches over. */
  readonly breaks?: readonly number[];
}

export interface ProseReading extends Reading, Decoded {
  /** It takes each piece for a line of its own. */
  readonly apart: boolean;
}

/** As it is written, but for the escapes of JSON. */
export function literalReading(text: string, nesting?: Nesting): ProseReading {
  return readingOf({ text }, jsonEscapes(text, nesting), nesting);
}

/**
 * First as a terminal shows it, then with the escapes of URLs, markup and inner JSON undone, then piece by piece.
 * The later ones are given only where they differ.
 */
export function proseReadings(source: Prose, nesting?: Nesting): ProseReading[] {
  const { text, seams = [] } = source;
  const codes = colourCodes(text);
  const always = jsonEscapes(text, nesting);
  // A quote at the start may open a JSON string or only a quotation, so the escapes in it are read both ways.
  const mayBeString = nesting ? nesting.depth === 0 && nesting.in !== 'prose' : text.startsWith('"');
  const ifString = mayBeString ? jsonEscapes(text, nesting, 0) : [];
  for (const at of source.breaks ?? [])
    if (at >= 0 && at < text.length) always.push({ start: at, end: at, text: OUT_OF_REACH });
  const others = [
    ...doubledEscapes(text, mayBeString ? ifString : always),
    ...ifString,
    ...percentEscapes(text),
    ...markupEscapes(text),
    ...wholeFloats(text),
  ];
  const readings = [readingOf(source, together(codes, always), nesting, codes)];
  if (others.length > 0) readings.push(readingOf(source, together(codes, others, always), nesting, codes));
  if (seams.length > 0 || codes.length > 0) {
    const breaks = seams.flatMap((seam) => breakAt(text, seam));
    // A change of colour may be all that parts two words.
    const gaps = codes.map(({ start, end }) => ({ start, end, text: isAmidNumber(text, start, end) ? '' : ' ' }));
    readings.push(readingOf(source, together(gaps, others, always, breaks), nesting, codes, true));
  }
  return readings;
}

function jsonEscapes(text: string, nesting: Nesting | undefined, leastDepth = 1): Edit[] {
  if (!text.includes('\\')) return [];
  const quotes = new JsonTracker(text, nesting);
  return backslashEscapes(text, (offset) => isInString(quotes.at(offset), leastDepth));
}

function isInString(nesting: Nesting, leastDepth = 1): boolean {
  return nesting.in === 'string' && nesting.depth >= leastDepth;
}

function readingOf(
  { text, field }: Text,
  escapes: readonly Edit[],
  nesting: Nesting | undefined,
  codes: readonly Edit[] = [],
  apart = false,
): ProseReading {
  const decoded = decode(text, escapes);
  let tracker: JsonTracker | undefined;
  let codeStarts: number[] | undefined;
  const locate: Reading['locate'] = (span) => {
    let [start, end] = [decoded.source(span.start), decoded.source(span.end)];
    tracker ??= new JsonTracker(text, nesting);
    const write = writerFor(tracker.at(start), text.slice(start, end));
    if (codes.length === 0) return [{ start, end, write }];
    // The colour codes within a value follow its placeholder, so the text behind it keeps its colour.
    codeStarts ??= codes.map((code) => code.start);
    const within = codes.slice(countUpTo(codeStarts, start - 1), countUpTo(codeStarts, end - 1));
    while (within.at(-1)?.end === end) end = within.pop()?.start ?? end;
    while (within[0]?.start === start) start = within.shift()?.end ?? start;
    const kept = within.map((code) => text.slice(code.start, code.end)).join('');
    return [{ start, end, write: kept === '' ? write : (other) => write(other) + kept }];
  };
  return { text: decoded.text, source: decoded.source, offsetOf: decoded.offsetOf, field, apart, locate };
}

function isAmidNumber(text: string, start: number, end: number): boolean {
  return /[\d-]/.test(text.charAt(start - 1)) && /[\d-]/.test(text.charAt(end));
}

/** A cut through a long number or an id must not make a phone number of its half, so no context word reaches over it. */
function breakAt(text: string, seam: number): Edit[] {
  const around = text.slice(Math.max(0, seam - 1), seam + 1);
  if (/\d-|-\d/.test(around)) return [];
  return [{ start: seam, end: seam, text: /\d\d/.test(around) ? OUT_OF_REACH : '\n' }];
}

function together(...lists: (readonly Edit[])[]): Edit[] {
  if (lists.every(({ length }) => length === 0)) return [];
  let reached = 0;
  const inOrder = lists
    .flat()
    .sort((a, b) => a.start - b.start || Number(b.end === b.start) - Number(a.end === a.start));
  return inOrder.filter(({ start, end }) => {
    if (start < reached) return false;
    reached = end;
    return true;
  });
}

function writerFor(nesting: Nesting, replaced: string): (text: string) => string {
  if (isInString(nesting)) return asJsonString;
  return nesting.in === 'structure' && /^\d+(?:\.0)?$/.test(replaced) ? asJsonValue : asItIs;
}
