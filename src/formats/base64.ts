// Base64 amid other text. It is a file if it holds text or starts as a known format does. All other bytes, such as
// signatures and keys, are left alone.
import type { Span } from '../detect/finding.js';
import { asciiShare, decodeText, unfinishedBytes } from './encoding.js';
import { isKnownFormat } from './magic.js';
import { type EmbeddedFile, REMOVED } from './reader.js';

/** Nine digits, which is the shortest value that has a shape. */
const SHORTEST = 12;
/** Shorter bytes that are no text are an example of the syntax, not a file. */
export const SHORTEST_OPAQUE = 64;
/** Enough characters to tell text and known formats from other bytes. */
const SAMPLE = 384;
/** The widths at which encoders break their lines. */
const WIDTHS = [60, 64, 72, 76];
const RUN = /[\w+/-]*={0,2}/y;
const LINE_BREAK = /\r?\n[ \t]*/y;
const MARKER = /base64, ?$/i;
/** A run without a capital inside it is a word or a number, unless a marker says otherwise. */
const CAPITAL_INSIDE = /[A-Z](?<=[\w+/-].)/g;
const CAPITAL_OR_MARKER = new RegExp(`${CAPITAL_INSIDE.source}|,(?<=64,)[\\w+/-]`, 'g');
const IS_DIGIT = Uint8Array.from({ length: 128 }, (_, code) => Number(/[\w+/-]/.test(String.fromCharCode(code))));

/** The stretches of base64's characters that are at least `shortest` long. It skips over most of prose. */
export function* runsIn(text: string, shortest: number): Generator<Span> {
  for (let at = shortest - 1, floor = 0; at < text.length; ) {
    let start = at + 1;
    while (start > floor && IS_DIGIT[text.charCodeAt(start - 1)]) start--;
    if (at + 1 - start < shortest) {
      at = start + shortest - 1;
      continue;
    }
    floor = endOfRun(text, at);
    yield { start, end: floor };
    at = floor + shortest - 1;
  }
}

export function base64Files(text: string): EmbeddedFile[] {
  const files: EmbeddedFile[] = [];
  const sign = text.includes('64,') ? CAPITAL_OR_MARKER : CAPITAL_INSIDE;
  for (let run = nextRun(text, 0, sign), reached = 0; run; run = nextRun(text, Math.max(reached, run.end), sign)) {
    const written = text.slice(run.start, run.end);
    const isMarked = text[run.start - 1] === ',' && MARKER.test(text.slice(Math.max(0, run.start - 8), run.start));
    if (isMarked ? written.length < SHORTEST - 2 : written.length < SHORTEST || !/.[A-Z]/.test(written)) continue;
    const ends = isMarked || mayBeFile(written) ? endsOf(text, run) : [];
    const found = firstOf(ends, (end) => fileAt(text, run.start, end, isMarked));
    reached = ends.at(-1) ?? 0;
    if (found) files.push(found);
    else if (written.length < 4 * SAMPLE && written.includes('/')) {
      // The segments of a URL's path make one run.
      for (const { 0: segment, index } of written.matchAll(/[^/]{20,}/g)) {
        const start = run.start + index;
        const file = mayBeFile(segment) && fileAt(text, start, start + segment.length, false);
        if (file) files.push(file);
      }
    }
  }
  return files;
}

/** Where the base64 starts in which the text ends, if more of it could make a file. */
export function unfinishedBase64(text: string, files: readonly Span[]): number | undefined {
  let start = text.length;
  while (start > text.length - 2 && text[start - 1] === '=') start--;
  const padded = start;
  while (start > 0 && IS_DIGIT[text.charCodeAt(start - 1)]) start--;
  const last = files.at(-1);
  const isWrapped = last && last.end - last.start >= Math.min(...WIDTHS) && text[last.end - 1] !== '=';
  if (isWrapped && /^(?:\r|\r?\n[ \t]*[\w+/=-]*\r?)?$/.test(text.slice(last.end))) return last.start;
  if (start === padded) return undefined;
  const written = text.slice(start, padded);
  const isMarked = MARKER.test(text.slice(Math.max(0, start - 8), start));
  if (isMarked) return start;
  // The first characters of base64 show little, but those of text and of the known formats are among these.
  if (written.length < 4)
    return /^[C-Za-f]|^(?:i|iV|iVB|\/|\/9|\/9j|0|0M|0M8|7|77|77u)$/.test(written) ? start : undefined;
  const bytes = Buffer.from(written.slice(0, SAMPLE), 'base64');
  return (written.length < SHORTEST && /^(?:iVBO|\/9j\/|0M8R|UEsD|H4sI)/.test(written)) || looksLikeFile(bytes)
    ? start
    : undefined;
}

/** The next stretch of base64's characters that is worth a look. */
function nextRun(text: string, from: number, sign: RegExp): Span | undefined {
  sign.lastIndex = from;
  if (!sign.test(text)) return undefined;
  let start = sign.lastIndex - 1;
  while (start > from && IS_DIGIT[text.charCodeAt(start - 1)]) start--;
  return { start, end: endOfRun(text, start) };
}

export function endOfRun(text: string, from: number): number {
  RUN.lastIndex = from;
  RUN.test(text);
  return RUN.lastIndex;
}

function mayBeFile(written: string): boolean {
  return looksLikeFile(Buffer.from(written.slice(0, SAMPLE), 'base64'));
}

function looksLikeFile(start: Buffer): boolean {
  return isKnownFormat(start) || isText(start.subarray(0, start.length - unfinishedBytes(start)));
}

/** Nearly any short bytes are Latin-1, so more is asked of them than of a file part. */
export function isText(bytes: Buffer): boolean {
  const encoding = decodeText(bytes)?.encoding;
  return encoding !== undefined && (encoding !== 'latin1' || asciiShare(bytes) > 0.85);
}

/** Where a run may end that goes on over lines, the farthest first: a short last line may be a word of the prose. */
function endsOf(text: string, { start, end }: Span): number[] {
  const width = end - start;
  for (let at = end; WIDTHS.includes(width) && text[at - 1] !== '='; ) {
    LINE_BREAK.lastIndex = at;
    const from = LINE_BREAK.test(text) ? LINE_BREAK.lastIndex : at;
    const to = endOfRun(text, from);
    if (to - from !== width) {
      const isLast =
        to > from && to - from < width && (to - from) % 4 === 0 && (text[to] !== ' ' || text[to - 1] === '=');
      return isLast ? [to, at] : [at];
    }
    [at, end] = [to, to];
  }
  return [end];
}

function firstOf<Item, Result>(
  items: readonly Item[],
  attempt: (item: Item) => Result | undefined,
): Result | undefined {
  for (const item of items) {
    const result = attempt(item);
    if (result) return result;
  }
  return undefined;
}

function fileAt(text: string, start: number, end: number, isMarked: boolean): EmbeddedFile | undefined {
  const written = text.slice(start, end);
  const bytes = Buffer.from(written, 'base64');
  const isFile = written.length >= SHORTEST_OPAQUE && (isMarked || isKnownFormat(bytes) || isMostlyText(bytes));
  if (!isFile && !isText(bytes)) return undefined;
  return { start, end, bytes, gap: isMarked ? '' : REMOVED, encode: (other) => encodeLike(written, other) };
}

/** A file that starts as text and has other bytes further on is no signature. */
function isMostlyText(bytes: Buffer): boolean {
  return bytes.length > SAMPLE && looksLikeFile(bytes.subarray(0, (SAMPLE * 3) / 4));
}

/** In the same alphabet, with the same padding and line breaks. */
export function encodeLike(written: string, bytes: Buffer): string {
  const lineBreak = /\r?\n[ \t]*/.exec(written);
  let encoded = bytes.toString('base64');
  if (/[_-]/.test(written)) encoded = encoded.replaceAll('+', '-').replaceAll('/', '_');
  if (!lineBreak) return written.length % 4 === 0 ? encoded : encoded.replace(/=+$/, '');
  const width = Math.max(4, lineBreak.index);
  const lines = Array.from({ length: Math.ceil(encoded.length / width) }, (_, at) =>
    encoded.slice(at * width, (at + 1) * width),
  );
  return lines.join(lineBreak[0]);
}
