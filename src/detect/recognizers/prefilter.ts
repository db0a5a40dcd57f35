/**
 * Reads a text once, and says where each recognizer could match. It is an Aho-Corasick automaton over their prefixes,
 * laid out as one table so that a character costs two look-ups however many recognizers there are.
 */
import { SYMBOLS, symbolOf } from './prefixes.js';

/** A digit after a digit is a symbol of its own here, so that a prefix can ask for the start of a number. */
const [FIRST_DIGIT, LATER_DIGIT] = ['0', '1'];

/** Each look-up waits for the one before it, so four stretches of a text that are read abreast take half the time. */
const LANES = 4;
const LANE = { shortest: 32, longest: 2048 };
const lanesBytes = Buffer.alloc(2 * (LANES + 1) * LANE.longest);
const lanesText = new DataView(lanesBytes.buffer);
/** For each lane, wherever a prefix ends in it: the entry of the table, and then the offset into the lane. */
const STOPS_A_LANE = 4 * LANE.longest;
const stops = new Int32Array(LANES * STOPS_A_LANE);
/** Where each lane's stops end. */
const stopsEnds = new Int32Array(LANES);
const SYMBOL_OF_CODE = Uint8Array.from({ length: 0x10000 }, (_, code) => symbolOf(code));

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
  /** By UTF-16 code unit. Those whose symbol no prefix has share column 0. */
  readonly #columns: Uint8Array;
  /** A row for each state, with an entry for each column. */
  readonly #table: Int32Array;
  /** The `ends` of all states as pairs, each state's followed by -1. The last column of its row says where they start. */
  readonly #ends: Int32Array;
  readonly #begun: readonly (readonly number[])[];
  readonly #width: number;
  readonly #longest: number;
  readonly #noPlaces: readonly undefined[];

  constructor(wanted: readonly Prefixes[]) {
    const lists = wanted.map(withLaterDigits);
    const used = [...new Set(FIRST_DIGIT + LATER_DIGIT + lists.flat().join(''))];
    const columnOf = (symbol: string) => used.indexOf(symbol) + 1;
    const bySymbol = Array.from({ length: SYMBOLS }, (_, symbol) => columnOf(String.fromCharCode(symbol)));
    this.#columns = SYMBOL_OF_CODE.map((symbol) => bySymbol[symbol] ?? 0);
    this.#noPlaces = lists.map(() => undefined);
    this.#width = used.length + 2;
    this.#longest = lists.flat().reduce((longest, { length }) => Math.max(longest, length), 0);
    const states = this.#trieOf(lists, columnOf);
    this.#table = new Int32Array(states.length * this.#width);
    for (const state of states) this.#link(state);
    // The text has one column for all digits. It leads where a later digit does if the state was reached by a digit.
    for (const { row } of states.filter(({ afterDigit }) => afterDigit))
      this.#table[row + columnOf(FIRST_DIGIT)] = this.#table[row + columnOf(LATER_DIGIT)] ?? 0;
    const allEnds: number[] = [];
    for (const { row, ends } of states.filter(({ ends }) => ends.length > 0)) {
      this.#table[row + this.#width - 1] = allEnds.length;
      allEnds.push(...ends.flatMap(({ list, length }) => [list, length]), -1);
    }
    this.#ends = Int32Array.from(allEnds);
    this.#begun = states.map(({ begun }) => begun);
  }

  /** Finds the prefixes that start in `from..to`. */
  search(text: string, from: number, to: number): Places {
    const columns = this.#columns;
    const table = this.#table;
    const last = Math.min(text.length, to + this.#longest);
    const found: Found = this.#noPlaces.slice();
    let at = from;
    while (last - this.#longest - at >= LANES * LANE.shortest) {
      const lane = Math.min(LANE.longest, Math.floor((last - this.#longest - at) / LANES));
      this.#searchLanes(found, text, at, lane);
      at += LANES * lane;
    }
    let row = 0;
    while (at < last) {
      const entry = table[row + (columns[text.charCodeAt(at++)] ?? 0)] ?? 0;
      row = entry >> 1;
      if (entry & ENDS) this.#note(found, row, at, to);
    }
    return { starts: found, begun: this.#begun[row / this.#width] ?? [] };
  }

  /** Finds the prefixes that start in the lanes from `from` on. Each lane reads on into the next, to finish those. */
  #searchLanes(found: Found, text: string, from: number, lane: number): void {
    const steps = lane + this.#longest;
    lanesBytes.write(text.slice(from, from + (LANES - 1) * lane + steps), 'utf16le');
    readLanes(this.#table, this.#columns, lane, steps);
    for (let one = 0, start = from; one < LANES; one++, start += lane) {
      for (let stop = one * STOPS_A_LANE; stop < (stopsEnds[one] ?? 0); stop += 2)
        this.#note(found, (stops[stop] ?? 0) >> 1, start + (stops[stop + 1] ?? 0) + 1, start + lane);
    }
  }

  /** Adds the start of each prefix that ends here, and starts before `to`. */
  #note(found: Found, row: number, end: number, to: number): void {
    const ends = this.#ends;
    for (let at = this.#table[row + this.#width - 1] ?? 0; (ends[at] ?? -1) >= 0; at += 2) {
      const list = ends[at] ?? 0;
      const start = end - (ends[at + 1] ?? 0);
      if (start >= to) continue;
      const starts = found[list];
      if (starts) insert(starts, start);
      else found[list] = [start];
    }
  }

  /** The states, nearest to the root first. */
  #trieOf(lists: readonly (readonly string[])[], columnOf: (symbol: string) => number): State[] {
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
        child.row = (states.push(child) - 1) * this.#width;
      }
    }
    return states;
  }

  #link({ row, fallback, children }: State): void {
    if (fallback) this.#table.copyWithin(row, fallback.row, fallback.row + this.#width);
    for (const [column, child] of children)
      this.#table[row + column] = (child.row << 1) | (child.ends.length > 0 ? ENDS : 0);
  }
}

/** A short prefix inside a long one ends first, and starts later. */
function insert(starts: number[], start: number): void {
  let place = starts.push(start) - 1;
  for (; place > 0 && (starts[place - 1] ?? 0) > start; place--) starts[place] = starts[place - 1] ?? 0;
  starts[place] = start;
}

/** Fills `stops`. */
function readLanes(table: Int32Array, columns: Uint8Array, lane: number, steps: number): void {
  const text = lanesText;
  for (let one = 0; one < LANES; one++) stopsEnds[one] = one * STOPS_A_LANE;
  for (let at = 0, a = 0, b = 0, c = 0, d = 0; at < steps; at++) {
    a = table[(a >> 1) + (columns[text.getUint16(2 * at, true)] ?? 0)] ?? 0;
    b = table[(b >> 1) + (columns[text.getUint16(2 * (at + lane), true)] ?? 0)] ?? 0;
    c = table[(c >> 1) + (columns[text.getUint16(2 * (at + 2 * lane), true)] ?? 0)] ?? 0;
    d = table[(d >> 1) + (columns[text.getUint16(2 * (at + 3 * lane), true)] ?? 0)] ?? 0;
    if (((a | b | c | d) & ENDS) === 0) continue;
    stopAt(0, a, at);
    stopAt(1, b, at);
    stopAt(2, c, at);
    stopAt(3, d, at);
  }
}

/** Writes the stop in any case, and keeps it only if a prefix ends there: a branch would be mispredicted. */
function stopAt(lane: number, entry: number, at: number): void {
  const stop = stopsEnds[lane] ?? 0;
  stops[stop] = entry;
  stops[stop + 1] = at;
  stopsEnds[lane] = stop + 2 * (entry & ENDS);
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
