/**
 * Runs an author's pattern with RE2's rules (leftmost, first alternative). re2js's own matcher can say neither where a
 * match is still under way when the text ends, nor how much work it has done; and finding all matches of a pattern
 * such as `a*b|a` is quadratic. So its automaton is run here, on a budget.
 */
import { Refusal } from '../../refusal.js';
import type { Detector } from '../detector.js';
import type { Span } from '../finding.js';
import { assertionsAt, compilePattern, consumes, firstCharacters, OP, type Program } from './program.js';

const STEPS_PER_CHARACTER = 200;

/** The places in the program that are live at one place in the text, best first, and where each one's match began. */
class Threads {
  readonly places: Int32Array;
  readonly starts: Int32Array;
  readonly #order: Int32Array;
  size = 0;

  constructor(capacity: number) {
    this.places = new Int32Array(capacity);
    this.starts = new Int32Array(capacity);
    this.#order = new Int32Array(capacity);
  }

  add(place: number, start: number): boolean {
    const order = this.#order[place] ?? 0;
    if (order < this.size && this.places[order] === place) return false;
    this.#order[place] = this.size;
    this.places[this.size] = place;
    this.starts[this.size++] = start;
    return true;
  }
}

export class PatternDetector implements Detector {
  readonly #kind: string;
  readonly #program: Program;
  readonly #firstCharacters: readonly boolean[];
  #live: Threads;
  #next: Threads;
  #stepsLeft = 0;
  #undecided = 0;

  constructor(kind: string, source: string) {
    this.#kind = kind;
    this.#program = compilePattern(source).re2().prog;
    this.#firstCharacters = firstCharacters(this.#program);
    this.#live = new Threads(this.#program.inst.length);
    this.#next = new Threads(this.#program.inst.length);
  }

  find(text: string, from: number): Span[] {
    this.#stepsLeft = (text.length - from + this.#program.inst.length) * STEPS_PER_CHARACTER;
    this.#undecided = text.length;
    const found: Span[] = [];
    for (let match = this.#search(text, from); match; match = this.#search(text, match.end)) found.push(match);
    return found;
  }

  undecidedFrom(text: string, from: number): number {
    this.find(text, from);
    return this.#undecided;
  }

  #search(text: string, from: number): Span | undefined {
    let best: Span | undefined;
    this.#live.size = 0;
    for (let at = from; !best || this.#live.size > 0; ) {
      if (this.#live.size === 0) at = this.#nextStart(text, at);
      if (!best) this.#spread(this.#live, this.#program.start, at, text, at);
      const codePoint = text.codePointAt(at) ?? -1;
      const after = at + (codePoint > 0xffff ? 2 : 1);
      best = this.#step(text, at, codePoint, after) ?? best;
      if (codePoint < 0) break;
      at = after;
    }
    return best;
  }

  #nextStart(text: string, from: number): number {
    let at = from;
    while (at < text.length) {
      const code = text.charCodeAt(at);
      if (code >= 0x80 || this.#firstCharacters[code]) break;
      at++;
    }
    return at;
  }

  /** Moves every thread over one character. A thread that has matched ends those that rank below it. */
  #step(text: string, at: number, codePoint: number, after: number): Span | undefined {
    const live = this.#live;
    const next = this.#next;
    let match: Span | undefined;
    next.size = 0;
    this.#spend(live.size);
    for (let thread = 0; thread < live.size && !match; thread++) {
      const instruction = this.#program.inst[live.places[thread] ?? 0];
      const start = live.starts[thread] ?? 0;
      if (!instruction) continue;
      if (instruction.op === OP.match) {
        if (at > start) match = { start, end: at };
      } else if (codePoint < 0) {
        const waits = instruction.op > OP.nop || instruction.op === OP.assert;
        if (waits) this.#undecided = Math.min(this.#undecided, start);
      } else if (instruction.op > OP.nop && consumes(instruction, codePoint)) {
        this.#spread(next, instruction.out, start, text, after);
      }
    }
    this.#live = next;
    this.#next = live;
    return match;
  }

  /** Adds a thread, and all that it reaches without reading a character. */
  #spread(threads: Threads, place: number, start: number, text: string, at: number): void {
    const instruction = this.#program.inst[place];
    if (!instruction || !threads.add(place, start)) return;
    const { op, out, arg } = instruction;
    if (op > OP.nop || op === OP.match || op === OP.fail) return;
    if (op === OP.assert && (arg & ~assertionsAt(text, at)) !== 0) return;
    this.#spread(threads, out, start, text, at);
    if (op <= OP.altMatch) this.#spread(threads, arg, start, text, at);
  }

  #spend(steps: number): void {
    this.#stepsLeft -= steps;
    if (this.#stepsLeft >= 0) return;
    throw new Refusal('TOO_LARGE', 'the message takes too much work to inspect', {
      detail: `the pattern of detector ${this.#kind} ran out of steps; bound its repetitions, or use terms for a list`,
    });
  }
}
