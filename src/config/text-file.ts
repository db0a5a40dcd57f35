// Files read the same however an editor saved them: with a byte order mark or none, in UTF-8 or UTF-16,
// with any line ending.

import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { errorCode } from '../error-code.js';

export function readTextFile(file: string): string {
  return decodeText(readFileSync(file));
}

export function decodeText(bytes: Buffer): string {
  return decode(bytes)
    .replace(/^\uFEFF+/, '')
    .replace(/\r+\n|\r/g, '\n');
}

function decode(bytes: Buffer): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return utf16(bytes, 'utf-16le');
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return utf16(bytes, 'utf-16be');
  return isUtf8(bytes) ? bytes.toString('utf8') : new TextDecoder('windows-1252').decode(bytes);
}

function utf16(bytes: Buffer, encoding: string): string {
  return new TextDecoder(encoding, { fatal: true }).decode(bytes);
}

const CAUSES = new Map([
  ['ENOENT', 'it does not exist'],
  ['ENOTDIR', 'a file stands where a folder is expected'],
  ['EISDIR', 'it is a folder'],
  ['EACCES', 'permission is denied'],
  ['ELOOP', 'its links go in a circle'],
  ['ERR_ENCODING_INVALID_ENCODED_DATA', 'it is not text in UTF-8 or UTF-16'],
]);

/** Why a file could not be read, in words. */
export function whyUnreadable(error: unknown): string {
  const code = errorCode(error) ?? 'unknown error';
  return CAUSES.get(code) ?? code;
}
