// Tables whose columns are lined up with spaces, as pandas, tabulate, PowerShell and kubectl print them. A cell belongs to
// the heading that it stands under, so an index column or an empty cell shifts nothing.
import type { Span } from '../detect/finding.js';
import type { Cell } from './csv.js';
import { isName } from './headings.js';

/** A few words, and then a gap. */
const MAY_START = /^ *\S+(?: \S+){0,3} {2,}\S/;
/** Words with single spaces between them. */
const RUN = /\S+(?: \S+)*/g;
const HEADING = /^[\p{L}#][\p{L}\d_.#/()%'-]*(?<!\.)(?: [\p{L}\d_.#/()%'-]+){0,3}$/u;
const WIDEST = 256;

/** Where each heading stands, if the line is a row of them. */
export function columnsOf(line: string): Span[] | undefined {
  if (!line.trimStart().includes('  ') || !MAY_START.test(line)) return undefined;
  const runs = [...line.matchAll(RUN)];
  if (runs.length > WIDEST || !runs.every(([run]) => (run === '#' || isName(run)) && HEADING.test(run)))
    return undefined;
  return runs.map(({ 0: run, index }) => ({ start: index, end: index + run.length }));
}

/** One cell for each column, of a line that starts at `offset`. What stands under no heading is in none. */
export function alignedCells(line: string, offset: number, columns: readonly Span[]): Cell[] {
  const spans: Span[] = [];
  let [column, from, isPlaced] = [0, 0, false];
  let previousEnd = -2;
  for (const { 0: word, index: start } of line.matchAll(/\S+/g)) {
    const end = start + word.length;
    if (start > previousEnd + 1) [from, isPlaced] = [start, false];
    previousEnd = end;
    let under = column;
    while ((columns[under]?.end ?? Number.POSITIVE_INFINITY) <= start) under++;
    if ((columns[under]?.start ?? end) < end) {
      // Where the columns are as narrow as they can be, a single space parts two cells.
      if (isPlaced && under !== column) from = start;
      [column, isPlaced] = [under, true];
    }
    if (isPlaced) spans[column] = { start: spans[column]?.start ?? from, end };
  }
  return columns.map((_, at) => {
    const { start, end } = spans[at] ?? { start: 0, end: 0 };
    return { written: line.slice(start, end), start: offset + start, quoted: false };
  });
}
