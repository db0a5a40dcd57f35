// The escapes of JSON, URLs, HTML and markdown hide nothing: each escape becomes an edit that says what it means.

import { isUtf8 } from 'node:buffer';
import { isAmidRandom } from './random.js';
import type { Edit } from './reader.js';
import { Seeker } from './seeker.js';

const BACKSLASHED = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/y;
const DOUBLED = /\\\\(?:[nrt]|\\["\\])/y;
const NEXT = '%[89ab][\\da-f]';
/** One character in UTF-8, one in Latin-1 or encoded twice, or a form's space. */
const PERCENT_ENCODED = new RegExp(
  `%[cd][\\da-f]${NEXT}|%e[\\da-f](?:${NEXT}){2}|%f[0-4](?:${NEXT}){3}|%(?:25)?[\\da-f]{2}|\\+(?<=\\w\\+)`,
  'yi',
);
const NAMED: Readonly<Record<string, string>> = {
  ...{ amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: ' ', shy: '\u00ad', zwj: '\u200d', zwnj: '\u200c' },
  ...{ commat: '@', period: '.', hyphen: '-', ndash: '-', plus: '+', lowbar: '_', colon: ':', equals: '=' },
};
const MARKUP = new RegExp(
  `&#(\\d{1,7}|[xX][\\da-fA-F]{1,6});|&(${Object.keys(NAMED).join('|')});|\\\\([_.@+*()-])`,
  'y',
);
/** Logs also show the escape character spelled out, or have lost it. */
const ESC = String.raw`(?:\x1b|\\u001[bB]|\\x1[bB]|\\033|\\e|␛)`;
const COLOUR_CODE = new RegExp(String.raw`${ESC}(?:\[[\d;:?]{0,32}[A-Za-z]|\(B)|\[\d{1,3}(?:;\d{1,3}){0,9}m`, 'y');
const UNFINISHED = new RegExp(
  String.raw`(?:${ESC}[(\[]?[\d;:?]*|\[[\d;]*|\\+(?:u[\da-f]{0,3}|x1?|03?)?|(?:%[\da-f]{0,3})+|&#?\w{0,7}|(?<=\d{6})\.0*)$`,
  'i',
);
/** With fewer digits it is a spreadsheet's rounding, and the number is lost. */
const SCIENTIFIC = /^\d\.\d{6,}[eE]\+?\d\d?$/;
const POINT_ZERO = /\.(?<=\d{6}\.)0(?!\w|\.\d)/y;
const LONGEST_UNFINISHED = 48;

/** `\u0040` counts anywhere, but `\n` only where `isQuoted` says: `CORP\nancy` holds no new line. */
export function backslashEscapes(text: string, isQuoted: (offset: number) => boolean = () => true): Edit[] {
  const edits: Edit[] = [];
  if (!text.includes('\\')) return edits;
  for (const { 0: written, index } of new Seeker(text, '\\', BACKSLASHED)) {
    if (written.length === 2 && !isQuoted(index)) continue;
    edits.push({ start: index, end: index + written.length, text: JSON.parse(`"${written}"`) });
  }
  return edits;
}

/** The line breaks, tabs and quotes of JSON in a JSON string. They start where `outer` has undone a backslash. */
export function doubledEscapes(text: string, outer: readonly Edit[]): Edit[] {
  return outer.flatMap(({ start, text: meaning }) => {
    DOUBLED.lastIndex = start;
    const [written] = (meaning === '\\' && DOUBLED.exec(text)) || [];
    return written ? { start, end: start + written.length, text: JSON.parse(JSON.parse(`"\\"${written}\\""`)) } : [];
  });
}

export function percentEscapes(text: string): Edit[] {
  if (!text.includes('%') && !text.includes('+')) return [];
  // In a signature, a `+` is no space.
  const escapes = [...new Seeker(text, '%+', PERCENT_ENCODED)].filter(
    ({ 0: written, index }) => written !== '+' || !isAmidRandom(text, index),
  );
  return escapes.map(({ 0: written, index }) => {
    const hex = written.length === 5 ? written.slice(3) : written.replaceAll('%', '');
    const bytes = Buffer.from(written === '+' ? '20' : hex, 'hex');
    return { start: index, end: index + written.length, text: bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1') };
  });
}

/** HTML's character references, and the punctuation that markdown escapes. */
export function markupEscapes(text: string): Edit[] {
  if (!text.includes('&') && !text.includes('\\')) return [];
  return Array.from(new Seeker(text, '&\\', MARKUP), ({ 0: written, 1: code, 2: name = '', 3: mark = '', index }) => {
    const meaning = code ? String.fromCodePoint(Math.min(Number(`0${code}`), 0x10ffff)) : (NAMED[name] ?? mark);
    return { start: index, end: index + written.length, text: meaning };
  });
}

/** The sequences that colour a terminal's text, or move its cursor. */
export function colourCodes(text: string): Edit[] {
  if (!text.includes('[')) return [];
  return Array.from(new Seeker(text, '\x1b\\␛[', COLOUR_CODE), ({ 0: code, index }) => ({
    start: index,
    end: index + code.length,
    text: '',
  }));
}

/** A column of whole numbers with a gap in it leaves pandas as floats, `4155550172.0`, and Java as `4.155550172E9`. */
export function wholeFloats(text: string): Edit[] {
  if (text.length < 32 && SCIENTIFIC.test(text) && Number.isInteger(Number(text)))
    return [{ start: 0, end: text.length, text: String(Number(text)) }];
  if (!text.includes('.0')) return [];
  return Array.from(new Seeker(text, '.', POINT_ZERO), ({ index }) => ({ start: index, end: index + 2, text: '' }));
}

/** The offset of an escape that the next chunk may finish, or else the text's length. */
export function beforeUnfinishedEscape(text: string): number {
  return text.length - (UNFINISHED.exec(text.slice(-LONGEST_UNFINISHED))?.[0].length ?? 0);
}
