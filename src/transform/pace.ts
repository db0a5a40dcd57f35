// Times the work on one payload, and gives way to other calls after each turn's worth of it.
import { yieldToEventLoop } from '../yield-to-event-loop.js';

/** The most text that is read in one go, in characters. */
export const SLICE = 64 * 1024;
/** What it costs to take up a text at all, in characters. */
export const OVERHEAD = 128;
/** A character of a table can cost fifty times one of prose, so the clock is read after so many. */
const STRIDE = 4 * 1024;
const LONGEST_TURN_MS = 2;

export class Pace {
  #spent = 0;
  #rested = performance.now();

  /** Counts work that is done, and says whether the turn is over. Kept apart from `rest` so that short work awaits nothing. */
  due(characters: number): boolean {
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
