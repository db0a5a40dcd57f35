import { createLogger } from '../../src/log.js';
import { embeddedStore } from '../../src/store/embedded.js';
import { memoryStore } from '../../src/store/memory.js';
import { folder } from './command.js';

export const silent = createLogger('silent');

/** A store on a clock that only `pass` moves. */
export async function onTestClock(open) {
  let now = 1_800_000_000_000;
  const clock = () => now;
  const store = await open(clock);
  const pass = async (milliseconds) => {
    now += milliseconds;
  };
  return { store, clock, pass, stop: () => store.close() };
}

/** Every kind of store that can run here. `open` gives `{ store, clock, pass(milliseconds), stop() }`. */
export const STORES = [
  { name: 'memory', open: () => onTestClock(memoryStore) },
  { name: 'embedded', open: () => onTestClock((clock) => embeddedStore(folder(), clock, silent)) },
];
