// What a stream must keep of the forms in its text: the rows above that give a cell its labels, and the row, the file or
// the JSON document that is not complete yet.
import type { Span } from '../detect/finding.js';
import { resultOf } from '../yield-to-event-loop.js';
import { unfinishedBase64 } from './base64.js';
import { beforeUnfinishedTag, openTablesIn } from './html-tables.js';
import { stringsFrom } from './json.js';
import { documentsIn, withoutEarlierMembers } from './json-documents.js';
import { namesOthers } from './json-labels.js';
import { startOfMime } from './mime.js';
import { asJsonString } from './offsets.js';
import { delimitedCells } from './tables.js';
import { constructsIn, MAX_NESTING, mayHoldValues } from './values.js';

/** Of a line or a document that has left, so much is read again with each chunk. */
const LONGEST_LINE = 2048;
const LONGEST_CONTEXT = 32 * 1024;
/** It stands for the start of a line that is forgotten, and starts no table. */
const AMID_LINE = '= ';
const KEY_OR_PAIR = /"(\w{1,24})"\s*:|\[\s*[["]/g;
/** A table's first row may be a name and its value: between bars, or as in `password,…`, where prose would have a space. */
const FIRST_ROW = /(?:[ \t>]*[|│┃║].{0,1024}|[^,;\t|]{0,63}\p{L}"?[,;\t|][!-~]{1,256})$/uy;

export interface Unfinished {
  /** The offset from which nothing can be judged yet. */
  readonly from: number;
  /** It would pass unread if it were let go, where otherwise it would only lose its labels. */
  readonly mustWait: boolean;
}

/** `files` are from `filesIn`, which refuses a text that is nested too deep. With `hasPaths`, any document must be whole. */
export function unfinishedIn(text: string, isTable: boolean, files: readonly Span[], hasPaths: boolean): Unfinished {
  const { open, quote } = documentsIn(text);
  const document = open !== undefined && (hasPaths || labelsApart(text.slice(open))) ? open : undefined;
  const waits = least(text, unfinishedBase64(text, files), startOfMime(text), hasPaths ? document : undefined);
  let from = least(text, waits, document, openRowIn(text, isTable), openFirstRow(text));
  // The string in which the text ends is read as a stream of its own.
  const [string] = stringsFrom(text, quote);
  if (string) {
    const inner = unfinishedIn(string.text, false, [], false).from;
    if (inner < string.text.length) from = Math.min(from, string.start + (string.decoded?.source(inner) ?? inner));
  }
  // A key of YAML waits for its list before there is any.
  if (mayHoldValues({ text }) || text.includes(':'))
    for (const { isOpen, start, end, texts } of constructsIn(text))
      if (isOpen || (end > from && texts.length > 0)) from = Math.min(from, start);
  return { from, mustWait: waits < text.length };
}

/** What the text that follows this one must be read behind. */
export function contextOf(text: string, isTable: boolean, depth = 0): string {
  const { open, quote } = documentsIn(text);
  const [string] = depth < MAX_NESTING ? stringsFrom(text, quote) : [];
  if (!string) return outerContextOf(text, isTable, open);
  const inner = asJsonString(contextOf(string.text, false, depth + 1));
  return outerContextOf(text.slice(0, string.start), isTable, open) + inner + string.rest;
}

function outerContextOf(text: string, isTable: boolean, open = text.length): string {
  const lines = withoutLongLine(tablesAndLine(text, isTable), isTable);
  if (text.length - open <= lines.length) return lines;
  const whole = text.slice(open);
  const document = whole.length > LONGEST_LINE ? withoutEarlierMembers(whole, LONGEST_LINE / 4) : whole;
  return document.length <= LONGEST_LINE ? document : lines;
}

function withoutLongLine(context: string, isTable: boolean): string {
  const line = lastLineOf(context);
  if (context.length <= (line > 0 || isTable ? LONGEST_CONTEXT : LONGEST_LINE)) return context;
  return context.slice(0, line > LONGEST_CONTEXT ? 0 : line) + AMID_LINE + context.slice(-32);
}

function labelsApart(document: string): boolean {
  for (const [, key] of document.matchAll(KEY_OR_PAIR)) if (key === undefined || namesOthers(key)) return true;
  return false;
}

function openFirstRow(text: string): number | undefined {
  FIRST_ROW.lastIndex = lastLineOf(text);
  return FIRST_ROW.exec(text)?.index;
}

/** Most chunks have no line break, and `includes` tells that far sooner than `lastIndexOf`. */
function lastLineOf(text: string): number {
  const lastOf = (end: string) => (text.includes(end) ? text.lastIndexOf(end) : -1);
  return Math.max(lastOf('\n'), lastOf('\r')) + 1;
}

function least(text: string, ...offsets: (number | undefined)[]): number {
  return offsets.reduce<number>((first, offset) => Math.min(first, offset ?? first), text.length);
}

function openRowIn(text: string, isTable: boolean): number | undefined {
  if (!mayHoldValues({ text })) return undefined;
  const { from, isRow } = resultOf(delimitedCells(text, isTable));
  return least(text, isRow ? from : undefined, openTablesIn(text)?.openRow);
}

/** A table of tags may lie in a cell of delimited text, hold such text, or never be closed, so both kinds are kept. */
function tablesAndLine(text: string, isTable: boolean): string {
  if (!mayHoldValues({ text })) return text;
  const { head, from: line, isRow } = resultOf(delimitedCells(text, isTable));
  if (isTable || !text.includes('<')) return head + text.slice(line);
  const tables = openTablesIn(text);
  const tag = beforeUnfinishedTag(text, tables !== undefined);
  const from = Math.min(tag, isRow ? line : Math.max(line, tables?.end ?? 0));
  const outline = openTablesIn(text.slice(0, from))?.outline();
  // The outline stands for the tags in the rows of headings too.
  const rows = from > line ? '' : head.replaceAll('<', '>');
  return (outline ? `${outline}\n` : '') + rows + text.slice(from);
}
