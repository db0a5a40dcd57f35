/**
 * Reads a text once, and says where each recognizer could match. It is an Aho-Corasick automaton over their prefixes,
 * laid out as one table so that a character costs two look-ups however many recognizers there are.
 */
import { endianness } from 'node:os';
import { symbolOf } from './prefixes.js';

/** A digit after a digit is a symbol of its own here, so that a prefix can ask for the start of a number. */
const [FIRST_DIGIT, LATER_DIGIT] = ['0', '1'];

/** The symbols in the order of the table's columns. Latin-1 has them all. */
const SYMBOLS =
  String.fromCharCode(...new Set(Array.from({ length: 0x100 }, (_, code) => symbolOf(code)))) + LATER_DIGIT;
const columnOf = (symbol: string) => SYMBOLS.indexOf(symbol);
const COLUMN_OF_SYMBOL = new Uint8Array(0x100).map((_, symbol) => columnOf(String.fromCharCode(symbol)));
/** By UTF-16 code unit. */
const COLUMNS = new Uint8Array(0x10000).map((_, code) => COLUMN_OF_SYMBOL[symbolOf(code)] ?? 0);

/** Each look-up waits for the one before it, so four stretches of a text that are read abreast take half the time. */
const LANES = 4;
const LANE = { shortest: 32, longest: 2048 };
const lanesText = new Uint16Array((LANES + 1) * LANE.longest);
const lanesBytes = Buffer.from(lanesText.buffer);
const IS_BIG_ENDIAN = endianness() === 'BE';
/** Wherever a prefix ends in some lane: the entry of each lane, and then the offset into the lanes. */
const stops = new Int32Array((LANES + 1) * 2 * LANE.longest);

/** The lowest bit of an entry of the table says that a prefix ends there. The others give the row. */
const ENDS = 1;

export interface Prefixes {
  readonly prefixes: readonly string[];
  /** No digit stands before them. Without this, a prefix such as `00` is found at every digit of a number. */
  readonly notMidNumber: boolean;
}

interface State {
  readonly children: Map<number, State>;
  /** The prefixes that end here: which list each is from, and its length. */
  readonly ends: { readonly list: number; readonly length: number }[];
  /** The lists with a prefix that is under way here. */
  readonly begun: number[];
  /** The state of the longest proper suffix. */
  fallback?: State;
  readonly afterDigit: boolean;
  row: number;
}

type Found = (number[] | undefined)[];

export interface Places {
  /** By list: the places, in order, at which one of its prefixes starts. */
  readonly starts: readonly (readonly number[] | undefined)[];
  /** The lists with a prefix that the end of the text may have cut off. */
  readonly begun: readonly number[];
}

export class Prefilter {
  /** A row for each state, with an entry for each column. */
  readonly #table: Int32Array;
  readonly #states: readonly Pick<State, 'ends' | 'begun'>[];
  readonly #longest: number;

  constructor(wanted: readonly Prefixes[]) {
    const lists = wanted.map(withLaterDigits);
    this.#longest = lists.flat().reduce((longest, { length }) => Math.max(longest, length), 0);
    const states = trieOf(lists);
    this.#table = new Int32Array(states.length * SYMBOLS.length);
    for (const state of states) this.#link(state);
    // The text has one column for all digits. It leads where a later digit does if the state was reached by a digit.
    for (const { row } of states.filter(({ afterDigit }) => afterDigit))
      this.#table[row + columnOf(FIRST_DIGIT)] = this.#table[row + columnOf(LATER_DIGIT)] ?? 0;
    this.#states = states.map(({ ends, begun }) => ({ ends, begun }));
  }

  /** Finds the prefixes that start in `from..to`. */
  search(text: string, from: number, to: number): Places {
    const table = this.#table;
    const last = Math.min(text.length, to + this.#longest);
    const found: Found = [];
    let at = from;
    while (last - this.#longest - at >= LANES * LANE.shortest) {
      const lane = Math.min(LANE.longest, Math.floor((last - this.#longest - at) / LANES));
      this.#searchLanes(found, text, at, lane);
      at += LANES * lane;
    }
    let entry = 0;
    while (at < last) {
      entry = next(table, entry, text.charCodeAt(at++));
      if (entry & ENDS) this.#note(found, entry, at, to);
    }
    return { starts: found, begun: this.#stateAt(entry)?.begun ?? [] };
  }

  /** Finds the prefixes that start in the lanes from `from` on. Each lane reads on into the next, to finish those. */
  #searchLanes(found: Found, text: string, from: number, lane: number): void {
    const steps = lane + this.#longest;
    lanesBytes.write(text.slice(from, from + (LANES - 1) * lane + steps), 'utf16le');
    if (IS_BIG_ENDIAN) lanesBytes.swap16();
    const count = readLanes(this.#table, lane, steps);
    for (let one = 0, start = from; one < LANES; one++, start += lane) {
      for (let stop = 0; stop < count; stop += LANES + 1) {
        const entry = stops[stop + one] ?? 0;
        if (entry & ENDS) this.#note(found, entry, start + (stops[stop + LANES] ?? 0) + 1, start + lane);
      }
    }
  }

  /** Adds the start of each prefix that ends here, and starts before `to`. */
  #note(found: Found, entry: number, end: number, to: number): void {
    for (const { list, length } of this.#stateAt(entry)?.ends ?? []) {
      if (end - length >= to) continue;
      const starts = found[list];
      if (starts) insert(starts, end - length);
      else found[list] = [end - length];
    }
  }

  #stateAt(entry: number): Pick<State, 'ends' | 'begun'> | undefined {
    return this.#states[(entry >> 1) / SYMBOLS.length];
  }

  #link({ row, fallback, children }: State): void {
    if (fallback) this.#table.copyWithin(row, fallback.row, fallback.row + SYMBOLS.length);
    for (const [column, child] of children)
      this.#table[row + column] = (child.row << 1) | (child.ends.length > 0 ? ENDS : 0);
  }
}

/** The states, nearest to the root first. */
function trieOf(lists: readonly (readonly string[])[]): State[] {
  const root = stateAfter('');
  for (const digit of [FIRST_DIGIT, LATER_DIGIT]) root.children.set(columnOf(digit), stateAfter(digit));
  for (const [list, prefixes] of lists.entries()) {
    for (const prefix of prefixes) {
      let state = root;
      for (const symbol of prefix) {
        const column = columnOf(symbol);
        const child = state.children.get(column) ?? stateAfter(symbol);
        if (child.begun.at(-1) !== list) child.begun.push(list);
        state.children.set(column, child);
        state = child;
      }
      state.ends.push({ list, length: prefix.length });
    }
  }
  const states = [root];
  for (const state of states) {
    for (const [column, child] of state.children) {
      let { fallback } = state;
      while (fallback && !fallback.children.has(column)) fallback = fallback.fallback;
      child.fallback = fallback?.children.get(column) ?? root;
      child.ends.push(...child.fallback.ends);
      for (const list of child.fallback.begun) if (!child.begun.includes(list)) child.begun.push(list);
      child.row = (states.push(child) - 1) * SYMBOLS.length;
    }
  }
  return states;
}

/** A short prefix inside a long one ends first, and starts later. */
function insert(starts: number[], start: number): void {
  let place = starts.push(start) - 1;
  for (; place > 0 && (starts[place - 1] ?? 0) > start; place--) starts[place] = starts[place - 1] ?? 0;
  starts[place] = start;
}

function next(table: Int32Array, entry: number, code = 0): number {
  return table[(entry >> 1) + (COLUMNS[code] ?? 0)] ?? 0;
}

/** Fills `stops`, and says how far. */
function readLanes(table: Int32Array, lane: number, steps: number): number {
  let count = 0;
  for (let at = 0, a = 0, b = 0, c = 0, d = 0; at < steps; at++) {
    a = next(table, a, lanesText[at]);
    b = next(table, b, lanesText[at + lane]);
    c = next(table, c, lanesText[at + 2 * lane]);
    d = next(table, d, lanesText[at + 3 * lane]);
    if (((a | b | c | d) & ENDS) === 0) continue;
    stops[count++] = a;
    stops[count++] = b;
    stops[count++] = c;
    stops[count++] = d;
    stops[count++] = at;
  }
  return count;
}

function stateAfter(symbol: string): State {
  const afterDigit = symbol === FIRST_DIGIT || symbol === LATER_DIGIT;
  return { children: new Map(), ends: [], begun: [], afterDigit, row: 0 };
}

function withLaterDigits({ prefixes, notMidNumber }: Prefixes): string[] {
  return prefixes.flatMap((prefix) => {
    const spelled = prefix.replace(/(?<=0)0/g, LATER_DIGIT);
    return notMidNumber || !prefix.startsWith(FIRST_DIGIT) ? spelled : [spelled, LATER_DIGIT + spelled.slice(1)];
  });
}
