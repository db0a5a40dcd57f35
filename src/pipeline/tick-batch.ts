// Calls that become ready in one turn of the event loop go on together. Each `await` then passes from one call to the
// next, so a step's code runs for all of them while it is still in the processor's cache. A turn starts only so many calls
// of each caller, and fewer after a long turn or a large body, so that a busy caller waits behind its own calls alone.
import { LARGE } from '../a2a/large/slices.js';
import { Refusal } from '../refusal.js';
import { endOfTurn, slicesWaiting } from '../yield-to-event-loop.js';

const MOST_STARTS = 16;
/** In milliseconds. A call takes about four turns. */
const LONG_TURN = 12;
/** What a caller's bodies may come to in a turn. Long work that is waiting shares it, so no more is taken on than is done. */
const BYTES_A_TURN = 32 * 1024;
/** A caller that has been the only one for so many milliseconds holds nobody up, so its bodies may go on together too. */
const ALONE = { after: 1000, bytesATurn: 512 * 1024 };

interface Queue {
  readonly waiting: (() => void)[];
  /** Calls that have read a body, and wait to have it parsed and inspected. */
  readonly bodies: { readonly bytes: number; readonly start: () => void }[];
  /** A refusal takes time too, so these also wait for a turn. */
  readonly shed: ((refusal: Refusal) => void)[];
  /** Since when it has not been empty. */
  readonly since: number;
  started: number;
  /** The bytes of earlier bodies that it must still wait out. */
  owed: number;
}

/** In milliseconds. */
interface Clocks {
  readonly elapsed: number;
  readonly cpu: number;
}

function clocks(): Clocks {
  const { user, system } = process.cpuUsage();
  return { elapsed: performance.now(), cpu: (user + system) / 1000 };
}

function overloaded(): Refusal {
  const options = { detail: 'limits.queue', headers: { 'retry-after': '1' } };
  return new Refusal('UNAVAILABLE', 'the gateway is overloaded', options);
}

export class TickBatch {
  readonly #queues = new Map<string, Queue>();
  #isDue = false;
  #starts = MOST_STARTS;
  #timed: Clocks | undefined;
  #lastCaller: string | undefined;
  #aloneSince = 0;

  /** Resolves when a new call may start. It sheds the call if its caller's queue has stood for `patience`, and is as long. */
  turnOf(caller: string, patience: number): Promise<void> {
    const queue = this.#queueOf(caller);
    const stood = queue.started > 0 ? performance.now() - queue.since : 0;
    if (stood > patience && ((queue.waiting.length + queue.bodies.length) * stood) / queue.started > patience) {
      return new Promise((_, reject) => queue.shed.push(reject));
    }
    return new Promise((resolve) => queue.waiting.push(resolve));
  }

  /** Resolves when a body may be inspected. A small one need not wait, unless long work is piling up. */
  turnOfBody(caller: string, bytes = 0): Promise<void> | undefined {
    if (bytes < BYTES_A_TURN / 2 && slicesWaiting() < 2) return undefined;
    // Of a large body, most is a worker's to do.
    return new Promise((start) => this.#queueOf(caller).bodies.push({ bytes: Math.min(bytes, LARGE), start }));
  }

  #queueOf(caller: string): Queue {
    if (caller !== this.#lastCaller) [this.#lastCaller, this.#aloneSince] = [caller, performance.now()];
    const queue = this.#queues.get(caller) ?? {
      waiting: [],
      bodies: [],
      shed: [],
      since: performance.now(),
      started: 0,
      owed: 0,
    };
    this.#queues.set(caller, queue);
    this.#startAtEndOfTurn();
    return queue;
  }

  #startAtEndOfTurn(): void {
    if (!this.#isDue) void endOfTurn().then(() => this.#start());
    this.#isDue = true;
  }

  #start(): void {
    this.#isDue = false;
    const now = this.#timed && this.#adapt(this.#timed);
    this.#timed = undefined;
    const bytes = this.#bytesThisTurn();
    let started = 0;
    for (const [caller, queue] of this.#queues) {
      const { waiting, bodies, shed } = queue;
      for (const refuse of shed.splice(0, MOST_STARTS / 2)) refuse(overloaded());
      let inspected = 0;
      for (queue.owed = Math.max(0, queue.owed - bytes); queue.owed < bytes && bodies[0]; inspected++) {
        queue.owed += bodies[0].bytes;
        bodies.shift()?.start();
      }
      // While bodies wait, a call starts only in the place of one, so that the rest can be shed unread.
      const starting = waiting.splice(0, bodies.length > 0 ? inspected : this.#starts);
      queue.started += starting.length;
      started += starting.length;
      for (const start of starting) start();
      if (waiting.length + bodies.length + shed.length === 0 && queue.owed <= bytes) this.#queues.delete(caller);
    }
    // A call that comes alone is not timed, and so costs nothing more.
    const isCrowded = started > 1 || this.#queues.size > 0;
    if (isCrowded && started > 0) this.#timed = now ?? clocks();
    if (isCrowded) this.#startAtEndOfTurn();
  }

  #bytesThisTurn(): number {
    if (slicesWaiting() > 0) return BYTES_A_TURN / slicesWaiting();
    return performance.now() - this.#aloneSince > ALONE.after ? ALONE.bytesATurn : BYTES_A_TURN;
  }

  /** The clock also counts other processes' time, and the CPU time that of other threads, so the lesser is taken. */
  #adapt(before: Clocks): Clocks {
    const now = clocks();
    const took = Math.min(now.elapsed - before.elapsed, now.cpu - before.cpu);
    const fitting = took > LONG_TURN ? Math.floor((this.#starts * LONG_TURN) / took) : this.#starts + 1;
    this.#starts = Math.max(1, Math.min(fitting, MOST_STARTS));
    return now;
  }
}
