// Whether bytes are text is judged by the bytes, since a declared type is only the sender's word. Text is written
// back in the encoding that it came in; a byte order mark is kept as its first character. A statistical detector
// would not do: those tried took coloured text for binary, and a short Latin-1 text for EBCDIC.
import { isUtf8 } from 'node:buffer';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { isKnownFormat } from './magic.js';

export const ENCODINGS = ['utf8', 'utf16le', 'utf16be', 'latin1'] as const;
export type Encoding = (typeof ENCODINGS)[number];

export interface DecodedText {
  readonly text: string;
  readonly encoding: Encoding;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters that no text file holds
const BINARY = /[\x00-\x07\x0e-\x19\x1c-\x1f\uffff]/;
/** Formats that are made of text, in any encoding, and still hide what they say in one of their own. */
const DISGUISED = /^\ufeff?(?:%PDF-|%!PS|\{\\rtf)/;
const SAMPLE = 4096;
/** Of the bytes of Western text in Latin-1, at least this share is ASCII. */
const ASCII_SHARE = 0.7;

/** `known` is the encoding of the file's earlier chunks. Gives `undefined` for what is not text. */
export function decodeText(bytes: Buffer, known?: Encoding): DecodedText | undefined {
  const encoding = known === undefined || known === 'utf8' ? guess(bytes, known) : known;
  if (!encoding || (encoding.startsWith('utf16') && bytes.length % 2 === 1)) return undefined;
  const text = encoding === 'utf16be' ? Buffer.from(bytes).swap16().toString('utf16le') : bytes.toString(encoding);
  const isDisguised = !known && (DISGUISED.test(text) || isKnownFormat(bytes));
  return isDisguised || BINARY.test(text) ? undefined : { text, encoding };
}

export function encodeText(text: string, encoding: Encoding): Buffer {
  if (encoding === 'utf16be') return Buffer.from(text, 'utf16le').swap16();
  // Only a restored value can lie outside Latin-1, and it must not turn into other letters.
  return Buffer.from(encoding === 'latin1' ? text.replace(/[\u0100-\uffff]/g, '?') : text, encoding);
}

/** How many bytes at the end of a chunk may be the start of a character that the next chunk finishes. */
export function unfinishedBytes(bytes: Buffer, known?: Encoding): number {
  if (known === 'latin1') return 0;
  if (known ? known !== 'utf8' : wideEncoding(bytes)) return bytes.length % 2;
  for (let count = 1; count <= 3; count++) {
    const byte = bytes.at(-count) ?? 0;
    if (byte < 0x80) return 0;
    if (byte >= 0xc0) return count < (byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : 2) ? count : 0;
  }
  return 0;
}

export function asciiShare(bytes: Buffer): number {
  const length = Math.min(bytes.length, SAMPLE);
  let others = 0;
  for (let at = 0; at < length; at++) others += (bytes[at] ?? 0) >> 7;
  return (length - others) / length;
}

function guess(bytes: Buffer, known: Encoding | undefined): Encoding | undefined {
  const wide = known ? undefined : wideEncoding(bytes);
  if (wide) return wide;
  if (isUtf8(bytes)) return 'utf8';
  return known || asciiShare(bytes) >= ASCII_SHARE ? 'latin1' : undefined;
}

/** Without a byte order mark, UTF-16 shows in the zero halves of its spaces, digits and Latin letters. */
function wideEncoding(bytes: Buffer): Encoding | undefined {
  const marked = getBOMEncoding(bytes);
  if (marked?.startsWith('utf-16')) return marked === 'utf-16le' ? 'utf16le' : 'utf16be';
  const sample = bytes.length > SAMPLE ? bytes.subarray(0, SAMPLE) : bytes;
  if (!sample.includes(0)) return undefined;
  const zeros = (parity: number) => sample.filter((byte, at) => byte === 0 && at % 2 === parity).length;
  const [even, odd] = [zeros(0), zeros(1)];
  if (Math.max(even, odd) < Math.max(sample.length / 16, Math.min(even, odd) * 8)) return undefined;
  return odd > even ? 'utf16le' : 'utf16be';
}
