// How `customs serve` has V8 collect garbage. An embedding program's flags are left alone.
import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const GROWTH = '--heap-growing-percent';
const SMALL_HEAP = 110e6;

export function tuneHeap(): void {
  // For the worker threads, which start later.
  setFlagsFromString('--expose-gc');
  // Amid a large payload V8 takes short-lived objects for long-lived ones, and then spends a third of its time on them.
  process.once('worker', () => setFlagsFromString('--no-allocation-site-pretenuring'));
  if (!process.execArgv.some((flag) => flag.startsWith(GROWTH))) boundGrowth();
}

/**
 * By itself V8 lets a heap grow to as much as four times what is in use, which counts when many streams are open. But a
 * full collection takes some 50 ms however little has died, so a small heap may still more than double.
 */
function boundGrowth(): void {
  let percent = 0;
  const adjust = () => {
    const wanted = getHeapStatistics().used_heap_size < SMALL_HEAP ? 120 : 50;
    if (wanted !== percent) setFlagsFromString(`${GROWTH}=${wanted}`);
    percent = wanted;
  };
  new PerformanceObserver(adjust).observe({ type: 'gc' });
  adjust();
}
