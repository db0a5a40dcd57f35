// The one recursion over text. A text is opened into the texts inside it, and each of those in its turn, so JSON in a
// table's cell in a JSON string is no case of its own. Each keeps the way back to the characters that were sent.
import type { Span } from '../detect/finding.js';
import { Refusal } from '../refusal.js';
import { htmlCells } from './html-tables.js';
import { jsonTexts, stringsFrom } from './json.js';
import { documentsIn, parseDocument } from './json-documents.js';
import { literalsIn } from './literals.js';
import { namedValuesIn } from './named-values.js';
import { asItIs, type Stretch } from './offsets.js';
import type { Construct, InnerText, Text } from './reader.js';
import { delimitedCells } from './tables.js';

/** For texts in texts, and for files in files. */
export const MAX_NESTING = 16;
/** A table is read whole and cell by cell, so each level of nesting can double the work. This bounds the total. */
const MAX_GROWTH = 32;
/** A list of values takes many times the memory of their text. */
const LONGEST_LISTED = 128 * 1024;
const OPENERS = [...'\n\r"[<({'];
const OPENS_VALUE = new RegExp(`[${OPENERS.join('')}]`);

export interface Value extends Text {
  /** The parsed text, if it is a JSON document. */
  readonly json?: unknown;
  /** Other values hold all its characters, so it need not be read as prose. */
  readonly isCovered?: boolean;
  /** Where a span of its text lies in the outermost text. */
  locate(stretch: Stretch): Stretch;
}

export function nestedTooDeep(): Refusal {
  const detail = `texts and files may lie at most ${MAX_NESTING} deep in one another`;
  return new Refusal('TOO_LARGE', 'the content is nested too deep to be inspected', { detail });
}

/** Most strings are a line of plain words, and this is all that they cost. */
export function mayHoldValues({ text }: Text): boolean {
  return text.length < 256 ? OPENS_VALUE.test(text) : OPENERS.some((opener) => text.includes(opener));
}

export function* constructsIn(text: string): Generator<Construct> {
  yield* literalsIn(text);
  yield* namedValuesIn(text);
}

function* textsOf(constructs: Iterable<Construct>): Generator<InnerText> {
  for (const { texts } of constructs) yield* texts;
}

const inPlace = (stretch: Stretch) => stretch;
const listed = new WeakMap<Text, readonly Value[]>();

/** The text itself, and then every text inside it. With `willRepeat`, the next call for this object finds them listed. */
export function valuesIn(source: Text, willRepeat = false): Iterable<Value> {
  const { text, form, field, labels, seams, keys } = source;
  const value: Value = { text, form, field, labels, seams, keys, locate: inPlace };
  if (form === 'url' || !mayHoldValues(value)) return [value];
  const opened = listed.get(source) ?? valuesOf(value, 0, { left: MAX_GROWTH * text.length });
  if (!willRepeat || text.length > LONGEST_LISTED) return opened;
  const values = [...opened];
  listed.set(source, values);
  return values;
}

function* valuesOf(value: Value, depth: number, budget: { left: number }): Generator<Value> {
  budget.left -= value.text.length;
  if (depth > MAX_NESTING || budget.left < 0) throw nestedTooDeep();
  const json = parseDocument(value.text);
  yield json === undefined ? value : { ...value, json, isCovered: true };
  for (const texts of json === undefined ? readersOf(value) : [jsonTexts(value, json)]) {
    for (const text of texts) {
      const inner = inside(value, text);
      if (mayHoldValues(inner)) yield* valuesOf(inner, depth + 1, budget);
      else yield inner;
    }
  }
}

/** What lies amid prose is read twice, for a value may span cells, as a first and a last name do. */
function readersOf(value: Value): Iterable<InnerText & Pick<Value, 'isCovered'>>[] {
  const { text, form, seams = [] } = value;
  const { complete, open } = documentsIn(text);
  return [
    delimitedCells(text, form === 'csv'),
    htmlCells(text),
    textsOf(constructsIn(text)),
    slicesOf(text, complete),
    holdingValues(stringsFrom(text, open)),
    // The chunks of a table have no headings of their own.
    form === 'csv' || seams.length === 0 ? [] : slicesOf(text, piecesBetween(seams, text.length)),
  ];
}

function* slicesOf(text: string, spans: Iterable<Span>) {
  for (const { start, end } of spans) yield { text: text.slice(start, end), start, isCovered: true };
}

function* holdingValues(texts: Iterable<InnerText>) {
  for (const inner of texts) if (mayHoldValues(inner)) yield { ...inner, isCovered: true };
}

function* piecesBetween(seams: readonly number[], length: number): Generator<Span> {
  for (let at = 0; at <= seams.length; at++) yield { start: seams[at - 1] ?? 0, end: seams[at] ?? length };
}

/** It makes no new function where it can, since findings that share theirs take less memory. */
function composed(outer: Stretch['write'], inner: Stretch['write']): Stretch['write'] {
  if (outer === asItIs) return inner;
  return inner === asItIs ? outer : (text) => outer(inner(text));
}

function inside(outer: Value, inner: InnerText & Pick<Value, 'isCovered'>): Value {
  const { text, form, field, labels, keys, isCovered, start, end, decoded, write = asItIs } = inner;
  const source = (offset: number) => start + (decoded ? decoded.source(offset) : offset);
  const locate = (stretch: Stretch) =>
    outer.locate({
      start: end === undefined ? source(stretch.start) : start,
      end: end ?? source(stretch.end),
      write: composed(write, stretch.write),
    });
  return { text, form, field, labels, keys, isCovered, locate };
}
