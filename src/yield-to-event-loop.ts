// Long work stops now and then, so that one large message does not stall the other calls.
import { setImmediate } from 'node:timers/promises';

/** A call takes several turns of the event loop, and would otherwise wait for a slice of the work in each. */
const TURNS = 4;

let lastSlice: Promise<void> = Promise.resolve();
let slices = 0;

/** All long work stands in one line, so a turn has one slice of it, however many messages are being worked on. */
export function yieldToEventLoop(): Promise<void> {
  const turns = slices++ === 0 ? TURNS : 1;
  lastSlice = lastSlice.then(async () => {
    for (let turn = 0; turn < turns; turn++) await setImmediate();
    slices--;
  });
  return lastSlice;
}

export function slicesWaiting(): number {
  return slices;
}

let ending: Promise<void> | undefined;

/** All who ask in one turn get the same promise. */
export function endOfTurn(): Promise<void> {
  ending ??= setImmediate().then(() => {
    ending = undefined;
  });
  return ending;
}

/** The most text that is read in one go, in characters. */
export const SLICE = 64 * 1024;
/** What it costs to take up a text at all, in characters. */
export const OVERHEAD = 128;
/** A character of a table can cost fifty times one of prose, so the clock is read after so many. */
const STRIDE = 4 * 1024;
const LONGEST_TURN_MS = 2;

/** Times one piece of long work. */
export class Pace {
  #spent = 0;
  #rested = performance.now();

  /** Counts work that is done, and says whether the turn is over. Kept apart from `rest` so that short work awaits nothing. */
  due(characters = STRIDE): boolean {
    this.#spent += characters + OVERHEAD;
    if (this.#spent < STRIDE) return false;
    this.#spent = 0;
    return performance.now() - this.#rested >= LONGEST_TURN_MS;
  }

  async rest(): Promise<void> {
    await yieldToEventLoop();
    this.#rested = performance.now();
  }
}

/** Uses each item, and lets other calls run whenever making and using them has taken a turn's time. */
export async function inTurns<Item>(items: Iterable<Item>, use: (item: Item) => void): Promise<void> {
  const pace = new Pace();
  for (const item of items) {
    use(item);
    if (pace.due()) await pace.rest();
  }
}

/** Runs a generator to its end with no pause, and gives what it returns. */
export function resultOf<Result>(generator: Generator<unknown, Result>): Result {
  for (;;) {
    const step = generator.next();
    if (step.done) return step.value;
  }
}
