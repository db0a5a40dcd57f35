// Backslashes and percent signs hide nothing: each escape becomes an edit that says what it means.
import { isUtf8 } from 'node:buffer';
import type { Edit } from '../passage.js';

const BACKSLASHED = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;
const NEXT = '%[89ab][\\da-f]';
/** One character in UTF-8, one in Latin-1 or encoded twice, or a form's space. */
const PERCENT_ENCODED = new RegExp(
  `%[cd][\\da-f]${NEXT}|%e[\\da-f](?:${NEXT}){2}|%f[0-4](?:${NEXT}){3}|%(?:25)?[\\da-f]{2}|\\+(?<=\\w\\+)`,
  'gi',
);
const UNFINISHED = /(?:\\+(?:u[\da-f]{0,3})?|(?:%[\da-f]{0,3})+)$/i;
const LONGEST_UNFINISHED = 48;

/** `\u0040` counts anywhere, but `\n` only where `isQuoted` says: `CORP\nancy` holds no new line. */
export function backslashEscapes(text: string, isQuoted: (offset: number) => boolean = () => true): Edit[] {
  const edits: Edit[] = [];
  if (!text.includes('\\')) return edits;
  for (const { 0: written, index } of text.matchAll(BACKSLASHED)) {
    if (written.length === 2 && !isQuoted(index)) continue;
    edits.push({ start: index, end: index + written.length, text: JSON.parse(`"${written}"`) });
  }
  return edits;
}

export function percentEscapes(text: string): Edit[] {
  if (!text.includes('%') && !text.includes('+')) return [];
  return Array.from(text.matchAll(PERCENT_ENCODED), ({ 0: written, index }) => {
    const hex = written.length === 5 ? written.slice(3) : written.replaceAll('%', '');
    const bytes = Buffer.from(written === '+' ? '20' : hex, 'hex');
    return { start: index, end: index + written.length, text: bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1') };
  });
}

/** The offset of an escape that the next chunk may finish, or else the text's length. */
export function beforeUnfinishedEscape(text: string): number {
  return text.length - (UNFINISHED.exec(text.slice(-LONGEST_UNFINISHED))?.[0].length ?? 0);
}
