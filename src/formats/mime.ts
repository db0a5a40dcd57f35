// The encoded bodies and header words of e-mail (RFC 2045 and 2047). All else in a message is plain text, and is read as
// such. They are found where they stand, with no tree of parts, so an edit changes nothing around them; the libraries
// that parse MIME give no offsets.

import { encodeLike, SHORTEST_OPAQUE } from './base64.js';
import { decodeText } from './encoding.js';
import type { EmbeddedFile } from './reader.js';
import { Seeker } from './seeker.js';

const ENCODING = /^content-transfer-encoding:\s*"?(base64|quoted-printable)/gim;
const STARTS = /^content-(?:transfer-encoding:\s*"?[bq]|type:\s*multipart\/(?!form))/im;
const BOUNDARY = /\bboundary\s*=\s*(?:"([^"\r\n]{1,200})"|([^\s;"]{1,200}))/gi;
const BLANK_LINE = /\r?\n\r?\n/g;
const DASHES = /\r?\n(?:--(.*)|From \S+ +[A-Z][a-z]{2} [A-Z][a-z]{2} .*)/g;
const WORD = /=\?([\w*-]{1,40})\?([bq])\?([^\s?]{1,998})\?=/gi;
const UNFINISHED_WORD = /=(?:\?[\w*-]{0,40}(?:\?[bq]?(?:\?[^\s?]{0,998}\??)?)?)?$/i;
const LONGEST_HEADERS = 4096;
const LINE = 75;

export function mimeFiles(text: string): EmbeddedFile[] {
  const hasBodies = text.includes('\n') && new Seeker(text, ':', /:(?<=-encoding:)/iy).from(0);
  if (!hasBodies && !text.includes('=?')) return [];
  const files = [...(hasBodies ? bodiesIn(text) : []), ...(text.includes('=?') ? wordsIn(text) : [])];
  return files.filter(({ start, end, bytes }) => end - start >= SHORTEST_OPAQUE || decodeText(bytes));
}

/** Where a message starts to need reading whole. Nothing in a stream shows that it has ended. */
export function startOfMime(text: string): number | undefined {
  const body = text.includes(':') ? STARTS.exec(text)?.index : undefined;
  if (body !== undefined || !(text.includes('=?') || text.endsWith('='))) return body;
  // The next word may go on with the text of the last.
  const last = wordsIn(text).at(-1);
  const mayGoOn = last && /^\s*(?:=(?:\?\S*)?)?$/.test(text.slice(last.end));
  return mayGoOn ? last.start : UNFINISHED_WORD.exec(text)?.index;
}

function* bodiesIn(text: string): Generator<EmbeddedFile> {
  const boundaries = new Set(Array.from(text.matchAll(BOUNDARY), ([, quoted, bare]) => quoted ?? bare));
  let reached = 0;
  for (const { 1: encoding = '', index } of text.matchAll(ENCODING)) {
    if (index < reached) continue;
    BLANK_LINE.lastIndex = index;
    if (!BLANK_LINE.test(text)) return;
    const start = BLANK_LINE.lastIndex;
    const above = text
      .slice(Math.max(reached, index - LONGEST_HEADERS), index)
      .split(/\n\r?\n|\n--/)
      .at(-1);
    const headers = above + text.slice(index, start);
    const name = {
      mediaType: /^content-type:\s*([\w/.+-]+)/im.exec(headers)?.[1],
      filename: /name\*?="?([^";\r\n]+)/i.exec(headers)?.[1],
    };
    const body = text.slice(start, endOfBody(text, start, boundaries));
    const file = encoding.toLowerCase() === 'base64' ? base64Body(body) : quotedPrintable(body);
    reached = start + file.length;
    if (file.bytes.length > 0) yield { ...name, start, end: reached, bytes: file.bytes, gap: '', encode: file.encode };
  }
}

function endOfBody(text: string, start: number, boundaries: ReadonlySet<string | undefined>): number {
  DASHES.lastIndex = start - 1;
  for (let line = DASHES.exec(text); line; line = DASHES.exec(text)) {
    const name = line[1]?.trimEnd();
    if (name === undefined || boundaries.has(name) || boundaries.has(name.slice(0, -2)))
      return Math.max(start, line.index);
  }
  return text.length;
}

type Body = Pick<EmbeddedFile, 'bytes' | 'encode'> & { readonly length: number };

/** It ends at the first line that is not base64, such as a mailing list's footer, which is read as text. */
function base64Body(body: string): Body {
  const stop = body.search(/[^A-Za-z\d+/=\s]|\S[ \t]+\S|(?<==)\s*[^\s=]|\n\r?\n/);
  const isAtBreak = stop >= 0 && (body[stop - 1] === '=' || body[stop] === '\n');
  const written = body.slice(0, stop < 0 ? undefined : isAtBreak ? stop : body.lastIndexOf('\n', stop) + 1).trimEnd();
  const model = written.includes('\n') ? written : `${'A'.repeat(LINE + 1)}${body.includes('\r') ? '\r\n' : '\n'}`;
  return { length: written.length, bytes: Buffer.from(written, 'base64'), encode: (bytes) => encodeLike(model, bytes) };
}

/** A line that is not changed keeps its spelling. */
function quotedPrintable(body: string): Body {
  const lineBreak = body.includes('\r\n') ? '\r\n' : '\n';
  const encode = (bytes: Buffer) => {
    const spellings = new Map(
      body.split(/(?<!=[ \t]{0,8}\r?)\n/).map((line) => [unquoted(line).toString('latin1'), line]),
    );
    const spell = (line: string) => {
      const end = line.endsWith('\r') ? '\r' : '';
      const written = line.slice(0, line.length - end.length).replace(/[^\t -<>-~]|[ \t]$/g, quoted);
      const pieces = written.match(new RegExp(`.{1,${LINE}}(?<!=.?)`, 'g')) ?? [];
      return pieces.join(`=${lineBreak}`) + end;
    };
    const lines = bytes.toString('latin1').split('\n');
    return lines.map((line) => spellings.get(line) ?? spell(line)).join('\n');
  };
  return { length: body.length, bytes: unquoted(body), encode };
}

function unquoted(written: string): Buffer {
  const byteOf = (_: string, hex?: string) => (hex ? String.fromCharCode(Number.parseInt(hex, 16)) : '');
  return Buffer.from(
    Buffer.from(written)
      .toString('latin1')
      .replace(/=(?:([\da-f]{2})|[ \t]{0,8}\r?\n)/gi, byteOf),
    'latin1',
  );
}

function quoted(byte: string): string {
  return `=${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
}

/** Words that only spaces part are one text, cut wherever a line was full. */
function wordsIn(text: string): EmbeddedFile[] {
  const groups: { start: number; end: number; charset: string; chunks: Buffer[] }[] = [];
  for (const { 0: word, 1: charset = '', 2: encoding = '', 3: written = '', index } of text.matchAll(WORD)) {
    const bytes = /b/i.test(encoding) ? Buffer.from(written, 'base64') : unquoted(written.replaceAll('_', ' '));
    const last = groups.at(-1);
    const group = last?.charset === charset && text.slice(last.end, index).trim() === '' ? last : undefined;
    if (group) group.end = index + word.length;
    if (group) group.chunks.push(bytes);
    else groups.push({ start: index, end: index + word.length, charset, chunks: [bytes] });
  }
  return groups.map(({ start, end, charset, chunks }) => {
    const encode = (bytes: Buffer) => (bytes.length > 0 ? `=?${charset}?B?${bytes.toString('base64')}?=` : '');
    return { start, end, bytes: Buffer.concat(chunks), gap: '', encode };
  });
}
