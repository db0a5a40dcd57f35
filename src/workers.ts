// A pool of worker threads, for documents or for large bodies. They start with the first job and end when they have been
// idle, so a gateway that sees neither pays nothing for them.

import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import type { Transferable } from 'node:worker_threads';
import type { Tinypool } from 'tinypool';
import { holdsTooMuch, Refusal } from './refusal.js';
import { type Payer, ThreadQueue } from './thread-queue.js';

const IDLE_TIME = 30_000;
/** With two, an outsider's slow job does not hold up our own agents'. */
const THREADS = Math.max(2, Math.min(4, availableParallelism() - 1));
/** A thread's code and its young generation. */
const THREAD_MEMORY = 80e6;

/** `imports` in package.json names each, so it is found from the bundle, from dist/ and from src/. */
type WorkerModule = '#document-worker' | '#body-worker' | '#edit-worker';

export interface WorkerLimits {
  /** Of each thread's heap, in bytes. Absent, it is as large as the main thread's. */
  readonly heap?: number;
  /** How far the process's resident memory may grow while a job runs, besides what the threads themselves take. */
  readonly growth?: () => number;
}

export type Runner = Pick<Workers, 'run'>;

export class Workers {
  readonly #queue = new ThreadQueue(THREADS);
  readonly #limits: WorkerLimits;
  /** Those that are running, the oldest first. */
  readonly #jobs = new Set<AbortController>();
  #pool: Promise<Tinypool> | undefined;
  #idle: NodeJS.Timeout | undefined;

  constructor(limits: WorkerLimits = {}) {
    this.#limits = limits;
  }

  /** The threads, in this party's turn. */
  for(payer: Payer): Runner {
    return { run: (...job) => this.#queue.inTurn(payer, () => this.run(...job)) };
  }

  /** What the module's default export gives for the job. Call it through `for`. */
  async run<Outcome>(module: WorkerModule, job: unknown, transferList?: Transferable[]): Promise<Outcome> {
    clearTimeout(this.#idle);
    const stop = new AbortController();
    const { signal } = stop;
    this.#jobs.add(stop);
    const watch = this.#watch(stop);
    try {
      this.#pool ??= startPool(this.#limits.heap);
      const filename = createRequire(import.meta.url).resolve(module);
      return await (await this.#pool).run(job, { filename, transferList, signal });
    } catch (error) {
      throw signal.reason ?? (this.#pool ? error : new Refusal('UNAVAILABLE', 'the gateway is stopping'));
    } finally {
      clearInterval(watch);
      this.#jobs.delete(stop);
      if (this.#jobs.size === 0) this.#idle = setTimeout(() => void this.close(), IDLE_TIME).unref();
    }
  }

  /**
   * What a text holds, such as a million tiny files, shows only when it is read, so no admission can count it. A limit on
   * the thread's heap would not do: one large allocation past it ends the process.
   */
  #watch(job: AbortController): NodeJS.Timeout | undefined {
    if (!this.#limits.growth) return undefined;
    const most = process.memoryUsage.rss() + THREADS * THREAD_MEMORY + this.#limits.growth();
    return setInterval(() => {
      const [oldest] = this.#jobs;
      if (job !== oldest || process.memoryUsage.rss() <= most) return;
      const detail = 'limits.bytesInFlight';
      job.abort(
        this.#jobs.size > 1
          ? holdsTooMuch()
          : new Refusal('TOO_LARGE', 'the content takes too much memory to be inspected', { detail }),
      );
    }, 20);
  }

  async close(): Promise<void> {
    const pool = this.#pool;
    this.#pool = undefined;
    clearTimeout(this.#idle);
    await (await pool)?.destroy();
  }
}

async function startPool(memory: number | undefined): Promise<Tinypool> {
  const { Tinypool } = await import('tinypool');
  return new Tinypool({
    minThreads: 1,
    maxThreads: THREADS,
    idleTimeout: IDLE_TIME,
    // A document's tree lives until it is written, and a small young generation would copy it more often.
    resourceLimits: { maxOldGenerationSizeMb: memory && memory / 2 ** 20, maxYoungGenerationSizeMb: memory ? 96 : 24 },
    // `measureMemory` would write a warning into the log.
    execArgv: ['--disable-warning=ExperimentalWarning'],
  });
}

/** An error loses its class and its fields between two threads, so a refusal travels as data. */
export type SentRefusal = Pick<Refusal, 'reason' | 'message' | 'status' | 'detail' | 'rules' | 'protocol'>;

export function sendRefusal(error: unknown): SentRefusal {
  if (!(error instanceof Refusal)) throw error;
  return { ...error, message: error.message };
}

export function receiveRefusal(sent: SentRefusal): Refusal {
  return new Refusal(sent.reason, sent.message, sent);
}
