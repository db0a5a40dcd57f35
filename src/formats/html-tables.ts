// Gives the text in each cell of an HTML or XML table with its labels. Tags are left as they are, and end tags may be missing.

import { resultOf } from '../yield-to-event-loop.js';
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
/** Of rows of headings, and of tables in each other. */
const MOST_OUTLINED = 8;
/** A longer text is prose: its column names no value that far into it, and it is too long for a heading. */
const LONGEST_VALUE = 256;
const UNFINISHED_TAG = /<\/?([a-z][\w:-]*)(?:\s[^<>]{0,2048})?$/iy;

interface Cell {
  readonly texts: { readonly text: string; readonly start: number }[];
  readonly isHeading: boolean;
  readonly columns: number;
  readonly rows: number;
}

/** The tables in which a text ends. */
interface OpenTables {
  /** The end of their last tag. */
  readonly end: number;
  /** Where the row starts that a stream must wait for. */
  readonly openRow: number | undefined;
  /** Short markup behind which the rest of the text gets the same labels. */
  outline(): string;
}

class Table {
  /** Where the row starts that is being read. */
  rowStart: number | undefined;
  cells: Cell[] = [];
  readonly #headings = new Headings();
  /** The rows that have become the headings, and the last that was added to them. */
  readonly #head: string[][] = [];
  #added: string[] | undefined;
  /** For each column, how many more rows a cell from above takes up. */
  readonly #taken: number[] = [];

  /** The headings, a row that stands for all since, and the cells of the open row. */
  get outline(): string {
    const { wasHeadings, mayFollow } = this.#headings;
    const since = Array<string>(Math.max(2, this.#taken.length)).fill(mayFollow ? '' : '0');
    const rows = [...this.#head, ...(this.#added ? [[''], this.#added] : []), ...(wasHeadings ? [] : [since])];
    const closed = rows.map((row) => {
      const taken = row === rows.at(-1) ? this.#taken : [];
      const span = (below = 0) => (below > 0 ? ` rowspan=${below + 1}` : '');
      return `<tr>${row.map((text, column) => `<td${span(taken[column])}>${shortened(text)}`).join('')}</tr>`;
    });
    const open = this.cells.map(({ texts, isHeading, columns, rows }) => {
      const content = texts.slice(-2).map(({ text }) => shortened(text));
      return `<${isHeading ? 'th' : 'td'} colspan=${columns} rowspan=${rows}>${content.join('<br>')}`;
    });
    return `<table>${closed.join('')}${open.join('')}`;
  }

  *endRow(): Generator<InnerText> {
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
    if (this.#headings.wasHeadings && this.#head.push(row) > MOST_OUTLINED) this.#head.splice(1, 1);
    if (!isPair && this.#headings.wasStacked) this.#added = row;
    else if (this.#headings.wasHeadings) this.#added = undefined;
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

const hasRows = (text: string) => text.includes('<') && new Seeker(text, '<:', HAS_ROWS).from(0) !== undefined;
const shortened = (text: string) => text.slice(0, LONGEST_VALUE).replaceAll('<', '&lt;');

/** Where the tag starts in which the text ends, or else its length. Outside a table, only one that starts a table counts. */
export function beforeUnfinishedTag(text: string, isInTable: boolean): number {
  const start = text.lastIndexOf('<');
  UNFINISHED_TAG.lastIndex = start;
  const [, name = ''] = UNFINISHED_TAG.exec(text) ?? [];
  return name !== '' && (isInTable || hasRows(`<${name}>`)) ? start : text.length;
}

export function* htmlCells(text: string): Generator<InnerText> {
  const read = yield* wholeRows(text);
  for (const table of read?.tables.reverse() ?? []) yield* table.endRow();
}

export function openTablesIn(text: string): OpenTables | undefined {
  const { tables = [], end = 0, after = 0 } = resultOf(wholeRows(text)) ?? {};
  const last = tables.at(-1);
  if (!last) return undefined;
  const { length } = text.slice(after, beforeUnfinishedTag(text, true)).trim();
  const openRow = last.cells.length > 0 && length < LONGEST_VALUE ? last.rowStart : undefined;
  const outlines = () => tables.slice(-MOST_OUTLINED).map((table) => table.outline);
  return { end, openRow, outline: () => outlines().join('') + (length > 0 ? '' : '<br>') };
}

/** Leaves the tables that are open, with the end of their last tag and of the last tag of any kind. */
function* wholeRows(text: string): Generator<InnerText, { tables: Table[]; end: number; after: number } | undefined> {
  if (!hasRows(text)) return undefined;
  const tables: Table[] = [];
  let [after, end] = [0, 0];
  const addText = (to: number) => {
    const written = text.slice(after, to);
    const start = after + written.length - written.trimStart().length;
    if (start < to) tables.at(-1)?.cells.at(-1)?.texts.push({ text: written.trim(), start });
  };
  for (const { 0: tag, 1: closes, 2: tagName = '', 3: attributes = '', index } of text.matchAll(TAG)) {
    addText(index);
    after = index + tag.length;
    const local = tagName.slice(tagName.indexOf(':') + 1).toLowerCase();
    const name = IN_HTML.get(local) ?? local;
    if (!closes && (name === 'table' || (name === 'tr' && tables.length === 0))) tables.push(new Table());
    const table = tables.at(-1);
    if (!table) continue;
    if (name === 'tr' || (name === 'table' && closes)) yield* table.endRow();
    if (/^t(?:[rdh]|able)$/.test(name)) end = after;
    if (name === 'table' && closes) tables.pop();
    if (closes || !/^t[rdh]$/.test(name)) continue;
    table.rowStart ??= index;
    if (name === 'tr') continue;
    const span = (pattern: RegExp) => Math.max(1, Number(pattern.exec(attributes)?.[1] ?? 1));
    const [columns, rows] = [span(/colspan=["']?(\d{1,2})/i), span(/rowspan=["']?(\d{1,4})/i)];
    table.cells.push({ texts: [], isHeading: name === 'th', columns, rows });
  }
  addText(text.length);
  return { tables, end, after };
}
