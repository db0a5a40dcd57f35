// Tells which labels go with each cell of a table, whatever its format. It looks only at the rows above, so it says
// the same of a stream.
import { colourCodes } from './escapes.js';
import { applyEdits } from './offsets.js';

const LONGEST_NAME = 64;
/** An address, a long number, a date, or letters and digits in turns. */
const DATA_LIKE = /@|\d{5}|\d[-/.:]\d+[-/.:]\d|\d\p{L}+\d/u;
/** A column under such a heading holds values that the cell to their left names. */
const VALUE_HEADING = /^(?:values?|details?|data|answer|entry|wert|valeur|valor)$/i;
/** Reports count things in rows that are called `Phone` or `Passport`. */
const AMOUNT = /^[-\p{Sc}]?\d{1,8}(?:[.,]\d+)?$/u;
const NONE: readonly string[] = [];

/** Whether a cell could be a heading. */
export function isName(cell: string): boolean {
  return cell.length <= LONGEST_NAME && /\p{L}/u.test(cell) && !DATA_LIKE.test(cell);
}

/** Whether a cell beside a name is its value, and not one more name in a list, as in `["password", "address2"]`. */
export function isValue(cell: string): boolean {
  return !isName(cell) || /\d\d|[!#$%&*+=^~]/.test(cell);
}

/** For where a name may as well stand beside a type, a rule or a caption, as in code: `('password', 'varchar(255)')`. */
export function isData(cell: string): boolean {
  return DATA_LIKE.test(cell) || /^\p{Lu}\p{Ll}+\d{2,}[!#$%&*]*$/u.test(cell);
}

/** One for each table or sheet. Give it every row in order, with `''` for an empty cell. */
export class Headings {
  #labels: (readonly string[])[] = [];
  #width = 0;
  /** The headings are all names, so a wider row of other cells does not take their place. */
  #areNames = false;
  /** The last row was headings, or empty, so the next may be headings too. */
  #mayFollow = false;
  #wasHeadings = false;
  #wasStacked = false;
  #valuesAt = -1;

  /** Whether the row that was given last became the headings. */
  get wasHeadings(): boolean {
    return this.#wasHeadings;
  }

  /** Whether it was added to them instead. */
  get wasStacked(): boolean {
    return this.#wasStacked;
  }

  get mayFollow(): boolean {
    return this.#mayFollow;
  }

  /** The labels of each cell of the next row. */
  next(row: readonly string[]): (readonly string[])[] {
    const cells = row.map((cell) => applyEdits(cell, colourCodes(cell)).trim());
    const filled = cells.filter((cell) => cell !== '');
    const isWider = filled.length > this.#width;
    const areNames = (isWider || this.#mayFollow) && filled.length > 1 && filled.every(isName);
    const labels = cells.map((_, column) => this.#labels[column] ?? NONE);
    // What stood above the first row of full width was a title.
    this.#wasHeadings = isWider && (areNames || !this.#areNames) && (this.#width === 0 || filled.some(isName));
    // A first row that is mostly data, or a name and its value, names nothing below it.
    if (this.#wasHeadings && !areNames && filled.length > 1) {
      const names = filled.filter((cell) => isName(cell)).length;
      this.#wasHeadings = filled.length > 2 && (names * 2 >= filled.length || filled.every(isNameOrPeriod));
    }
    if (this.#wasHeadings) {
      // After a row of names, a wider one may still be data.
      const former = this.#areNames && this.#width * 2 > filled.length ? labels : [];
      this.#labels = cells.map((cell, column) => stacked(former[column], cell));
      [this.#width, this.#areNames] = [filled.length, areNames];
      this.#valuesAt = cells.findIndex((cell) => VALUE_HEADING.test(cell));
      if (former.length === 0) labels.fill(NONE);
    } else if (areNames) {
      // A second row of headings, another table's, or data that is all words: both rows count.
      for (const [column, cell] of cells.entries()) this.#labels[column] = stacked(labels[column], cell);
    }
    this.#wasStacked = areNames && !this.#wasHeadings;
    this.#mayFollow = this.#wasHeadings || filled.length < 2;

    // In a list of pairs, as on a form, the cell to the left names the value.
    const at = filled.length === 2 ? cells.findLastIndex((cell) => cell !== '') : this.#valuesAt;
    const left = cells.slice(0, Math.max(0, at)).findLast((cell) => cell !== '');
    const isPair = at === this.#valuesAt || (this.#width <= 2 && isValue(cells[at] ?? ''));
    if (left && isPair && isName(left) && !VALUE_HEADING.test(cells[at] ?? ''))
      labels[at] = [...(labels[at] ?? []), left];
    else if (filled.length > 2 && isTransposed(cells, filled, this.#labels[0] === NONE))
      return labels.map((own, column) =>
        isData(cells[column] ?? '') && !AMOUNT.test(cells[column] ?? '') ? [...own, cells[0] ?? ''] : own,
      );
    return labels;
  }
}

/** Whether a row is one field of several records, named by its first cell: that has no heading, or the rest are alike. */
function isTransposed([first = '']: readonly string[], filled: readonly string[], hasEmptyCorner: boolean): boolean {
  if (!isName(first)) return false;
  const isAlike = (cell: string, at: number) =>
    at === 0 || (DATA_LIKE.test(cell) && shapeOf(cell) === shapeOf(filled[1]));
  return hasEmptyCorner || filled.every(isAlike);
}

function shapeOf(cell = ''): string {
  return /\p{L}/u.test(cell) ? String(cell.includes('@')) : cell.replace(/\d/g, '0');
}

/** Reports have a column for each year or month. */
function isNameOrPeriod(cell: string): boolean {
  return isName(cell) || /^(?:19|20)\d\d(?:[-/.]\d\d?){0,2}$/.test(cell);
}

function stacked(above: readonly string[] = NONE, cell: string): readonly string[] {
  return cell === '' ? above : [...new Set([...above.slice(0, 1), cell.slice(-4 * LONGEST_NAME)])];
}
