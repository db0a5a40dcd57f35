// Finds the tables in a text (CSV, tab-separated, markdown, and those that shells draw or line up), and gives each cell with
// its labels. A line is judged by itself and the lines above it, so a stream is read like the whole text.
import type { Span } from '../detect/finding.js';
import { alignedCells, columnsOf } from './aligned.js';
import { type Cell, cellsOf, cellText, DELIMITERS, delimiterOf, type Row, SEP } from './csv.js';
import { colourCodes } from './escapes.js';
import { Headings, isName } from './headings.js';
import { applyEdits } from './offsets.js';
import type { InnerText, Text } from './reader.js';

const LONGEST_HEADER = 16 * 1024;
/** A line under the headings or around the cells, such as `|---|:-:|` or `+----+`. */
const RULE = /^[ \t>]*[|│+:├┌└╞┏┡╭╰╔╠╚ -]*[-─━═=]{2}[-=|+:\s\u2500-\u257f]*$|^\|(?:(?: ?:?-:? ?\|)+|-)\s*$/;
const BARS = /[┃┆║]/g;
/** Wikis double the bar: Jira's between headings, MediaWiki's between all cells. */
const WIKI_HEADINGS = /^\|\|.+\|\||^!.+!!/;
/** The columns of pg_dump's `COPY`, and of a list in TOON. */
const DECLARED_COLUMNS = /^(COPY \S+ \()(.+)\) FROM stdin;\s*$|^([ -]*\w*\[\d+\]\{)(.+)\}:\s*$/;
/** The search for first rows is a second pass, so it ends here. */
const SEARCHED = 16 * 1024;
/** A heading right behind a delimiter, or the end of a rule. Prose has neither. */
const MAY_BE_PLAIN = /[,;\t|][\p{L}"]|[-─][-:|+┤]\r?\n/u;
/** Units, or more headings, may stand between the headings and the data. */
const FIRST_ROWS = 3;
/** Few words and then a delimiter. */
const MAY_START = /^ *(?:[^ \t,;|│]+ +){0,6}[^ \t,;|│]*[,;|│\t]/;
const UNSPACED = /\t|[,;|│]\S/;
const LONG_CELL = /(?:^|[,;|│]) *(?:[^ ,;|│]+ +){6}[^\s,;|│]/;
const CODE = /[{}=<>]|^[^(]*\)|\([^)]*$|^(?:\/\/|[*#-] )/;
const MANY_WORDS = /^(?:\S+\s+){6}\S/;
const EMPHASIS = /^(\*{1,2}|`)(.+)\1$/;

interface Table {
  readonly delimiter: string;
  /** Where its headings stand in their line, if only spaces part its cells. */
  readonly columns?: readonly Span[];
  readonly headings: Headings;
  readonly start: number;
  /** Its lines start with the delimiter, as markdown's do. */
  readonly isFramed: boolean;
  readonly isWiki?: boolean;
  /** It is written as prose and code are, with spaces, so each line must show that it is a row. */
  isLoose: boolean;
  width: number;
  /** The end of the rows that decide the labels. */
  headEnd: number;
  /** The last row that added to the labels further down, with the line above it. */
  later: string;
  /** The last row, if it is so empty that headings may follow it. */
  title: string;
  /** A blank line lies between its last row and this line. */
  hasGap: boolean;
  /** How many rows have come since the headings. */
  rows: number;
}

/** How a text ends, for a stream that goes on. */
export interface Ending {
  /** The rows that the rest of the text must be read behind, to get the same labels. */
  readonly head: string;
  /** Where the line or the row starts that is not complete. */
  readonly from: number;
  readonly isRow: boolean;
}

/** Where the rows start that lie just under headings. Read as prose, the last headings would name their first cells. */
export function firstRowsIn({ text, form }: Text): number[] {
  const starts: number[] = [];
  const searched = text.includes('\n') || text.includes('\r') ? text.slice(0, SEARCHED) : '';
  if (form === 'csv' || MAY_BE_PLAIN.test(searched)) Array.from(delimitedCells(searched, form === 'csv', starts));
  return starts;
}

/** With `isDeclared`, the text is known to be one table, and every line is a row. */
export function* delimitedCells(text: string, isDeclared: boolean, firstRows?: number[]): Generator<InnerText, Ending> {
  const lineEnd = text.includes('\n') ? '\n' : '\r';
  if (!text.includes(lineEnd)) return { head: '', from: 0, isRow: false };
  let table = isDeclared ? newTable(delimiterOf(text), 0, false, false) : undefined;
  let ending: { from: number; isRow: boolean; table?: Table } | undefined;
  let at = 0;
  let above = 0;
  while (at < text.length) {
    const end = text.indexOf(lineEnd, at);
    const next = end < 0 ? text.length : end + 1;
    const line = text.slice(at, end < 0 ? next : end);
    let row = table && rowIn(text, at, line, table);
    const isRow = table && row && (isDeclared || continues(table, row, line));
    if (end < 0 || (isRow && row?.isOpen)) {
      const mayBeRow = table && row && (isDeclared || mayBecomeRow(table, row, line));
      ending ??= { from: at, isRow: Boolean(mayBeRow || isRow), table };
    }
    if (table && (line.trim() === '' || RULE.test(line))) {
      if (line.trim() === '') {
        table.hasGap = true;
        table.headings.next([]);
      } else if (table.headEnd === at && end >= 0) [table.isLoose, table.headEnd] = [false, next];
      above = at;
      at = next;
      continue;
    }
    if (!isRow) {
      table = startingAt(text, at, line);
      row = table && rowIn(text, at, line, table);
    }
    if (table && row) {
      const followsHead = table.headings.wasHeadings || at === table.start;
      const labels = table.headings.next(row.cells.map(({ written }) => written));
      if (table.headings.wasHeadings || table.width === 0) table.width = row.cells.length;
      if (!ending) noteHead(table, text, { above, at, next: row.next }, followsHead);
      table.hasGap = false;
      table.rows = table.headings.wasHeadings ? 0 : table.rows + 1;
      const isPlainRow = !table.isLoose && table.width > 1 && row.cells.length === table.width && labels[0]?.length;
      if (isPlainRow && table.rows > 0 && table.rows <= FIRST_ROWS) firstRows?.push(at);
      for (const [column, cell] of row.cells.entries()) {
        if (table.columns ? isPlainlyData(cell.written) : cell.written !== '') yield cellText(cell, labels[column]);
      }
    }
    above = at;
    at = row?.next ?? next;
  }
  const { from, isRow, table: last } = ending ?? { from: text.length, isRow: false, table };
  const head = last ? text.slice(last.start, last.headEnd) + last.later + (last.hasGap ? lineEnd : last.title) : '';
  return { head, from, isRow };
}

/** Notes whether a stream must keep this row, which is complete. */
function noteHead(
  table: Table,
  text: string,
  row: Record<'above' | 'at' | 'next', number>,
  followsHead: boolean,
): void {
  const { wasHeadings, wasStacked, mayFollow } = table.headings;
  if ((followsHead || wasHeadings) && row.next - table.start < LONGEST_HEADER)
    [table.headEnd, table.later] = [row.next, ''];
  const from = (start: number) =>
    row.next - start < LONGEST_HEADER ? text.slice(Math.max(start, table.headEnd), row.next) : '';
  if (wasStacked) table.later = from(row.above);
  table.title = mayFollow ? from(row.at) : '';
}

function newTable(delimiter: string, start: number, isFramed: boolean, isLoose: boolean): Table {
  return {
    delimiter,
    headings: new Headings(),
    start,
    isFramed,
    isLoose,
    width: 0,
    headEnd: start,
    later: '',
    title: '',
    hasGap: false,
    rows: 0,
  };
}

function rowIn(text: string, at: number, line: string, { delimiter, columns, isFramed, isWiki, start }: Table): Row {
  const end = at + line.length;
  const wholeLine = { isOpen: end === text.length, next: end + 1 };
  if (columns) return { cells: alignedCells(line, at, columns), isSpaced: true, ...wholeLine };
  const [, copy, copied, before = copy, names = copied] = (at === start && DECLARED_COLUMNS.exec(line)) || [];
  if (before && names) {
    const cells = cellsOf(names, 0, ',').cells.map((cell) => plain(cell, at + before.length));
    return { cells, isSpaced: false, ...wholeLine };
  }
  if (delimiter !== '|' && delimiter !== '│') return cellsOf(text, at, delimiter);
  // In these tables a quote is no syntax, and a cell never holds a line break.
  const barred = isWiki ? line.replace(/\|\||!!/g, '| ').replace(/^!/, '|') : line.replace(BARS, '│');
  const { cells, isSpaced } = cellsOf(barred, 0, delimiter);
  if (isFramed && cells.length > 1 && /^[>\s]*$/.test(cells[0]?.written ?? '')) cells.shift();
  return { cells: cells.map((cell) => plain(cell, at)), isSpaced, ...wholeLine };
}

function plain({ written, start, quoted }: Cell, offset: number): Cell {
  const [, mark = '', inner = written] = EMPHASIS.exec(written) ?? [];
  return { written: inner, start: offset + start + mark.length, quoted };
}

function isFramed(line: string): boolean {
  return /^[\s>]*[|│┃║]/.test(line);
}

/** The table that this line would be the first row of. */
function startingAt(text: string, at: number, line: string): Table | undefined {
  const named = line.length < 64 ? SEP.exec(line)?.[1] : undefined;
  if (named) return newTable(named, at, false, false);
  if (line.length > LONGEST_HEADER) return undefined;
  if (WIKI_HEADINGS.test(line)) return { ...newTable('|', at, true, false), isWiki: true };
  if (DECLARED_COLUMNS.test(line)) return newTable(line.startsWith('COPY') ? '\t' : ',', at, false, false);
  const columns = line.includes('\t') ? undefined : columnsOf(line);
  if (columns) return { ...newTable(' ', at, false, true), columns };
  if (isFramed(line)) return RULE.test(line) ? undefined : newTable(/[│┃║]/.test(line) ? '│' : '|', at, true, false);
  const delimiters = DELIMITERS.filter((delimiter) => line.includes(delimiter));
  if (delimiters.length === 0 || isSentence(line) || !MAY_START.test(line) || RULE.test(line)) return undefined;
  let best: { table: Table; width: number } | undefined;
  for (const delimiter of delimiters) {
    const table = newTable(delimiter, at, false, false);
    const { cells, isSpaced } = rowIn(text, at, line, table);
    const filled = cells.map(({ written }) => applyEdits(written, colourCodes(written))).filter((cell) => cell !== '');
    table.isLoose = (isSpaced && delimiter !== '\t') || /^[ \t]/.test(line);
    const isHeader =
      filled.length > (best?.width ?? 1) &&
      filled.some(isName) &&
      !filled.some((cell) => CODE.test(cell) || (table.isLoose && MANY_WORDS.test(cell))) &&
      !(table.isLoose && endsAsProse(line));
    if (isHeader) best = { table, width: filled.length };
  }
  return best?.table;
}

function continues(table: Table, { cells, isSpaced }: Row, line: string): boolean {
  if (table.isFramed) return !table.hasGap && isFramed(line);
  if (table.width === 0) return true;
  if (table.columns) {
    if (table.hasGap || isFramed(line) || cells.filter(({ written }) => written !== '').length < 2) return false;
    return !table.isLoose || /[\d@]/.test(line);
  }
  const isLoose = table.isLoose || (isSpaced && /[,;]/.test(table.delimiter));
  if (!isLoose) return table.hasGap ? cells.length === table.width : cells.length > 1;
  return (
    cells.length === table.width &&
    cells.some(({ written }) => /[\d@]/.test(written)) &&
    !cells.some(({ written }) => CODE.test(written) || MANY_WORDS.test(written)) &&
    !endsAsProse(line)
  );
}

function mayBecomeRow(table: Table, { cells }: Row, line: string): boolean {
  if (table.isFramed) return !table.hasGap && (line.trim() === '' || isFramed(line));
  if (table.columns) return !table.hasGap;
  if (!table.isLoose && !table.hasGap) return cells.length > 1 || line.length < 256;
  return cells.length <= table.width && !cells.some(({ written }) => MANY_WORDS.test(written));
}

/** Code and manuals are lined up with spaces too, and there a word is no value of the word above it. */
function isPlainlyData(cell: string): boolean {
  return /[\d@]/.test(cell) && !isName(cell) && !MANY_WORDS.test(cell) && !CODE.test(cell);
}

/** Whatever its delimiter, it is no row of headings. This tells that without splitting it. */
function isSentence(line: string): boolean {
  return (endsAsProse(line) || LONG_CELL.test(line)) && !UNSPACED.test(line);
}

function endsAsProse(line: string): boolean {
  const last = line.trimEnd().at(-1) ?? ' ';
  return '.,;:?'.includes(last) || (last === '!' && !/\d/.test(line.slice(-32)));
}
