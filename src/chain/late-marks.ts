// Marks that a reply puts on a chain after its calls have opened. They are kept on the root or, where the parent
// is uncertain, on the agent, for every call that was then open into it. A note on the agent says that there are
// any, so that calls among agents that mark nothing read nothing more.
import type { Clock } from '../clock.js';
import type { Key, Store, Write } from '../store/store.js';
import { type Link, union } from './position.js';

const NOTES = { name: 'chain-mark-notes', volatile: true };
const ON_ROOTS = { name: 'chain-root-marks' };
const ON_AGENTS = { name: 'chain-agent-marks' };

/** As long as a header names its call. */
const NOTE_LIFE = 24 * 3_600_000;
/** How far the clocks of replicas may differ before a mark can be missed. */
const SKEW = 60_000;

/** For each mark, the stamp of the last time that it was put. Stamps are times, raised so that they always grow. */
export type Stamps = ReadonlyMap<string, string>;

/** Where a reply's marks go: to the calls open into an agent, or only to the one that is known to be the parent. */
export interface Upstream {
  readonly agent: string;
  readonly parent: Link | undefined;
}

export class LateMarks {
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #ttl: number;

  constructor(store: Store, clock: Clock, ttl: number) {
    this.#store = store;
    this.#clock = clock;
    this.#ttl = ttl;
  }

  notes(agent: string): Promise<Stamps> {
    return this.#store.members({ space: NOTES, id: agent });
  }

  /** A stamp that every mark in these notes has reached, and that every later one will pass. */
  now(notes: Stamps): number {
    return Math.max(latest(notes), (Math.floor(this.#clock() / SKEW) - 1) * SKEW);
  }

  /** The marks put on one call into `agent`. */
  async on(agent: string, { root, since }: Link): Promise<readonly string[]> {
    const [onRoot, onAgent] = await Promise.all([
      this.#store.members({ space: ON_ROOTS, id: root }),
      this.#store.members({ space: ON_AGENTS, id: agent }),
    ]);
    return union([...onRoot.keys()], marksAfter(onAgent, since));
  }

  async put(marks: readonly string[], root: string | undefined, upstream: Upstream | undefined): Promise<void> {
    const stamp = upstream ? Math.max(this.#clock(), latest(await this.notes(upstream.agent)) + 1) : this.#clock();
    const on = (key: Key, ttl = this.#ttl): Write[] =>
      marks.map((member) => ({ join: key, member, value: String(Math.floor(stamp)), ttl }));
    const writes = root === undefined ? [] : on({ space: ON_ROOTS, id: root });
    if (upstream) {
      const { agent, parent } = upstream;
      writes.push(...on({ space: NOTES, id: agent }, NOTE_LIFE));
      if (!parent) writes.push(...on({ space: ON_AGENTS, id: agent }));
      else if (parent.root !== root) writes.push(...on({ space: ON_ROOTS, id: parent.root }));
    }
    await this.#store.commit(writes);
  }
}

export function marksAfter(stamps: Stamps, since: number): string[] {
  return [...stamps].filter(([, stamp]) => Number(stamp) > since).map(([mark]) => mark);
}

function latest(stamps: Stamps): number {
  let highest = 0;
  for (const stamp of stamps.values()) highest = Math.max(highest, Number(stamp));
  return highest;
}
