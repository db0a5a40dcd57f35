// Finds JSON that travels as text: a whole text, or the documents amid prose, in a code fence or one to a line.

import type { Span } from '../detect/finding.js';
import { Seeker } from './seeker.js';

const OPENS = /^\s*(?:\{\s*"|\[\s*["[{\d-]|")/;
const OPENING = /\{\s*(?:"|$)|\[\s*(?:["[{]|$)/y;
const BETWEEN_STRINGS = /[\s\d,:.+\-Eaeflnrstu]*/y;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const NONE: Documents = { complete: [] };

/** Gives `undefined` if the text is not JSON. */
export function parseDocument(text: string): unknown {
  if (!OPENS.test(text) || !/["\]}]/.test(text.trimEnd().slice(-1))) return undefined;
  try {
    return JSON.parse(text.trim());
  } catch {
    return undefined;
  }
}

export interface Documents {
  /** The outermost, in order. Their brackets match, though they may yet fail to parse. */
  readonly complete: readonly Span[];
  /** Where the one starts in which the text ends. */
  readonly open?: number;
  /** Where its last string starts, if the text ends in that. */
  readonly quote?: number;
}

/** Of a document that is cut off or broken, it gives the objects and lists that are whole. It takes linear time. */
export function documentsIn(text: string): Documents {
  if (!text.includes('{') && !text.includes('[')) return NONE;
  const complete: Span[] = [];
  const opened: number[] = [];
  const openings = new Seeker(text, '{[', OPENING);
  let quote: number | undefined;
  for (let at = 0; at < text.length; ) {
    if (opened.length === 0) at = openings.from(at)?.index ?? text.length;
    const character = text[at];
    if (character === '"') {
      const end = endOfString(text, at);
      if (end === text.length) quote = at;
      else if (text[end] !== '"') opened.length = 0;
      at = end;
    } else if (character === '{' || character === '[') {
      opened.push(at);
    } else if (character === '}' || character === ']') {
      const start = opened.pop() ?? at;
      while ((complete.at(-1)?.start ?? -1) > start) complete.pop();
      complete.push({ start, end: at + 1 });
    } else {
      opened.length = 0;
    }
    if (at >= text.length) break;
    BETWEEN_STRINGS.lastIndex = at + 1;
    BETWEEN_STRINGS.test(text);
    at = BETWEEN_STRINGS.lastIndex;
  }
  // A text that is all one document and does not parse would be found in itself again and again.
  return { complete: complete.filter(({ start, end }) => end - start < text.length), open: opened[0], quote };
}

/** An unfinished document, in which each open list or object that is longer than `most` keeps only its last member. */
export function withoutEarlierMembers(document: string, most: number): string {
  const open: { start: number; member: number }[] = [];
  for (let at = 0; at < document.length; at++) {
    const [character, innermost] = [document.charAt(at), open.at(-1)];
    if (character === '"') at = endOfString(document, at);
    else if (character === '{' || character === '[') open.push({ start: at, member: at + 1 });
    else if (character === '}' || character === ']') open.pop();
    else if (character === ',' && innermost) innermost.member = at + 1;
  }
  const kept = open.map(({ start, member }, level) => {
    const end = open[level + 1]?.start ?? document.length;
    return document.charAt(start) + document.slice(end - start > most ? member : start + 1, end);
  });
  return kept.join('');
}

/** The offset of the closing quote, or of the line's end if there is none. */
export function endOfString(text: string, opening: number): number {
  let at = opening + 1;
  for (let code = text.charCodeAt(at); code !== QUOTE && code >= 0x20; code = text.charCodeAt(at)) {
    at += code === BACKSLASH ? 2 : 1;
  }
  return Math.min(at, text.length);
}
