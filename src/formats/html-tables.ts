// Gives the text in each cell of an HTML or XML table with its labels. Tags are left as they are, and end tags may be missing.

import { markupEscapes } from './escapes.js';
import { Headings } from './headings.js';
import { applyEdits } from './offsets.js';
import type { InnerText } from './reader.js';
import { Seeker } from './seeker.js';

const HAS_ROWS = /[<:](?:tr|table|row)[\s>]/iy;
/** What Excel's XML, DocBook, OpenDocument and TEI call rows and cells. */
const IN_HTML = new Map(Object.entries({ row: 'tr', 'table-row': 'tr', cell: 'td', 'table-cell': 'td', entry: 'td' }));
const TAG = /<(\/?)([a-z][\w:-]*)(?=[\s/>])([^<>]*)>/gi;
const WIDEST = 1024;
const LONGEST_HEAD = 16 * 1024;

interface Cell {
  readonly texts: { readonly text: string; readonly start: number }[];
  readonly isHeading: boolean;
  readonly columns: number;
  readonly rows: number;
}

/** The table in which a text ends. */
interface OpenTable {
  readonly start: number;
  /** The rows that decide the labels. */
  readonly head: string;
  /** The end of the last row that no later one depends on. */
  readonly end: number;
  /** A row behind that has cells. */
  readonly goesOn: boolean;
  /** Where the last row starts, if it has a cell and is not complete. */
  readonly openRow: number | undefined;
}

class Table {
  readonly start: number;
  /** The end of the rows that decide the labels. */
  headEnd: number;
  /** The end of the last row from which no cell reaches down. */
  freeEnd: number;
  reachesDown = false;
  /** Where the row starts that is being read. */
  rowStart: number | undefined;
  cells: Cell[] = [];
  readonly #headings = new Headings();
  /** For each column, how many more rows a cell from above takes up. */
  readonly #taken: number[] = [];

  constructor(start: number, end: number) {
    [this.start, this.headEnd, this.freeEnd] = [start, end, end];
  }

  *endRow(end: number): Generator<InnerText> {
    const cells = this.cells.splice(0);
    this.rowStart = undefined;
    if (cells.length === 0) return;
    const row: string[] = [];
    const columns = cells.map(({ texts, isHeading, columns: width, rows }) => {
      while ((this.#taken[row.length] ?? 0) > 0) row.push('');
      const column = row.length;
      const written = texts.map(({ text }) => text).join(' ');
      const text = applyEdits(written, markupEscapes(written));
      // A heading names every column that it spans, but a cell that spans the whole row is a title.
      for (let at = 0; at < width && (at === 0 || row.length < WIDEST); at++) {
        this.#taken[row.push(at === 0 || (isHeading && cells.length > 1) ? text : '') - 1] = rows;
      }
      return column;
    });
    for (let column = 0; column < Math.min(this.#taken.length, WIDEST); column++)
      this.#taken[column] = (this.#taken[column] ?? 0) - 1;
    this.#taken.length = Math.min(this.#taken.length, WIDEST);

    const followsHead = this.#headings.wasHeadings;
    const isPair = cells.length === 2 && cells[0]?.isHeading && !cells[1]?.isHeading && !followsHead;
    const labels = isPair ? [] : this.#headings.next(row);
    const isHead = followsHead || this.#headings.wasHeadings || this.freeEnd < this.headEnd;
    if (isHead && end - this.start < LONGEST_HEAD) this.headEnd = end;
    this.reachesDown = this.#taken.some((rows) => rows > 0);
    if (!this.reachesDown) this.freeEnd = end;
    let heading: string | undefined;
    for (const [at, { texts, isHeading }] of cells.entries()) {
      const column = columns[at] ?? 0;
      if (isHeading) heading = row[column];
      const beside = isHeading || !heading ? [] : [heading];
      const all = [...new Set([...(labels[column] ?? []), ...beside])];
      for (const { text, start } of texts) yield { text, start, labels: all };
    }
  }
}

export function* htmlCells(text: string): Generator<InnerText, OpenTable | undefined> {
  if (!text.includes('<') || !new Seeker(text, '<:', HAS_ROWS).from(0)) return undefined;
  const tables: Table[] = [];
  let after = 0;
  const addText = (end: number) => {
    const written = text.slice(after, end);
    const start = after + written.length - written.trimStart().length;
    if (start < end) tables.at(-1)?.cells.at(-1)?.texts.push({ text: written.trim(), start });
  };
  for (const { 0: tag, 1: closes, 2: tagName = '', 3: attributes = '', index } of text.matchAll(TAG)) {
    addText(index);
    after = index + tag.length;
    const local = tagName.slice(tagName.indexOf(':') + 1).toLowerCase();
    const name = IN_HTML.get(local) ?? local;
    if (!closes && (name === 'table' || (name === 'tr' && tables.length === 0)))
      tables.push(new Table(index, name === 'table' ? after : index));
    const table = tables.at(-1);
    if (!table) continue;
    if (name === 'tr' || (name === 'table' && closes)) yield* table.endRow(closes ? after : index);
    if (name === 'table' && closes) tables.pop();
    if (closes || !/^t[rdh]$/.test(name)) continue;
    table.rowStart ??= index;
    if (name === 'tr') continue;
    const span = (pattern: RegExp) => Math.max(1, Number(pattern.exec(attributes)?.[1] ?? 1));
    const [columns, rows] = [span(/colspan=["']?(\d{1,2})/i), span(/rowspan=["']?(\d{1,4})/i)];
    table.cells.push({ texts: [], isHeading: name === 'th', columns, rows });
  }
  addText(text.length);
  const last = tables.at(-1);
  const ending = last && {
    start: last.start,
    head: text.slice(last.start, last.headEnd),
    end: Math.max(last.headEnd, last.freeEnd),
    goesOn: last.reachesDown || last.cells.length > 0,
    openRow: last.cells.length > 0 ? last.rowStart : undefined,
  };
  for (const table of tables.reverse()) yield* table.endRow(text.length);
  return ending;
}
