// V8 collects late, and not at all in a thread that waits, so the copies that large bodies leave behind in a worker would
// add up. A pause there holds up no other call.
import { getHeapSpaceStatistics, getHeapStatistics } from 'node:v8';
import { measureMemory } from 'node:vm';

const MIB = 2 ** 20;
/** A forced collection also discards compiled code, which would double the time of a job that takes less than this. */
const LARGE_JOB = 56 * MIB;
const SLACK = 8 * MIB;
/** What a thread may hold while it waits. */
const IDLE_HEAP = 64 * MIB;

/** For a worker's module. It needs `--expose-gc`, which `customs serve` sets. */
export function collectingGarbage<Job, Outcome>(work: (job: Job) => Promise<Outcome>): typeof work {
  return async (job) => {
    let most = inUse() + LARGE_JOB;
    let isLarge = false;
    const timer = setInterval(() => {
      if (inUse() < most) return;
      isLarge = true;
      globalThis.gc?.();
      // A collection takes as long as there are small objects, so those put the next one off.
      most = inUse() + SLACK + usedIn('old_space') / 2;
    }, 2);
    try {
      return await work(job);
    } finally {
      clearInterval(timer);
      if (isLarge || inUse() >= most) globalThis.gc?.();
      else if (inUse() > IDLE_HEAP) await collectUnforced();
    }
  };
}

/** To measure memory, V8 first collects in its ordinary way. Node has no other call for that. */
const collectUnforced = () => measureMemory({ execution: 'eager' });

function inUse(): number {
  const { used_heap_size: heap, external_memory: external } = getHeapStatistics();
  return heap + external - usedIn('new_space');
}

function usedIn(name: string): number {
  return getHeapSpaceStatistics().find((space) => space.space_name === name)?.space_used_size ?? 0;
}
