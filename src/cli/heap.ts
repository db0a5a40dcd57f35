// How `customs serve` has V8 collect garbage. An embedding program's flags are left alone.
import { getHeapStatistics, setFlagsFromString } from 'node:v8';

/** By itself V8 lets a heap grow to as much as four times what is in use, which counts when many streams are open. */
const GROWTH = { flag: '--heap-growing-percent', percent: 50 };
/** In bytes. A full collection takes some 50 ms however little has died, so a small heap may grow by this much. */
const LEAST_GROWTH = 80e6;

export function tuneHeap(): void {
  // For the worker threads, which start later.
  setFlagsFromString('--expose-gc');
  // Amid a large payload V8 takes short-lived objects for long-lived ones, and then spends a third of its time on them.
  process.once('worker', () => setFlagsFromString('--no-allocation-site-pretenuring'));
  if (!process.execArgv.some((flag) => flag.startsWith(GROWTH.flag))) boundGrowth();
}

/** The flag holds for all threads, and a worker's heap may grow a hundredfold in a second, so it is low while one lives. */
function boundGrowth(): void {
  let workers = 0;
  const adjust = () => {
    const least = workers > 0 ? 0 : Math.round((100 * LEAST_GROWTH) / getHeapStatistics().used_heap_size);
    setFlagsFromString(`${GROWTH.flag}=${Math.min(Math.max(GROWTH.percent, least), 200)}`);
  };
  process.on('worker', (worker) => {
    workers++;
    worker.once('exit', () => workers--);
    adjust();
  });
  adjust();
  setInterval(adjust, 500).unref();
}
