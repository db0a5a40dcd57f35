// A roster in memory. Only `roll` looks at every member.
import type { Clock } from '../clock.js';
import type { Draw, Drawn, Seat } from './store.js';

interface Member {
  readonly id: string;
  readonly seat: Seat;
  readonly ttl: number;
  readonly expires: number;
  draws: number;
}

export class Roster {
  readonly #clock: Clock;
  readonly #members = new Map<string, Member>();
  /** Members with the same ttl lapse in the order in which they came. */
  readonly #byTtl = new Map<number, Set<Member>>();
  #nextLapse = Number.POSITIVE_INFINITY;
  /** Built by the first draw: most rosters are only ever written. */
  #index: RosterIndex | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get size(): number {
    return this.#members.size;
  }

  enrol(id: string, seat: Seat, ttl: number): void {
    const member = { id, seat, ttl, expires: this.#clock() + ttl, draws: this.#members.get(id)?.draws ?? 0 };
    this.dismiss(id);
    this.#members.set(id, member);
    addTo(this.#byTtl, ttl, member);
    this.#nextLapse = Math.min(this.#nextLapse, member.expires);
    this.#index?.add(member);
  }

  dismiss(id: string): void {
    const member = this.#members.get(id);
    if (!member) return;
    this.#members.delete(id);
    removeFrom(this.#byTtl, member.ttl, member);
    this.#index?.remove(member);
  }

  draw(tags: readonly string[]): Draw {
    this.prune();
    this.#index ??= new RosterIndex(this.#members.values());
    return this.#index.draw(tags);
  }

  roll(tag: string): Seat[] {
    this.prune();
    return [...this.#members.values()].map(({ seat }) => seat).filter(({ tags }) => tags.includes(tag));
  }

  /** Dismisses the members that have lapsed, and says how many they were. */
  prune(): number {
    const now = this.#clock();
    if (now < this.#nextLapse) return 0;
    const before = this.size;
    this.#nextLapse = Number.POSITIVE_INFINITY;
    for (const queue of this.#byTtl.values()) {
      for (const { id, expires } of queue) {
        if (expires > now) {
          this.#nextLapse = Math.min(this.#nextLapse, expires);
          break;
        }
        this.dismiss(id);
      }
    }
    return before - this.size;
  }
}

/** The members of one group that have one tag, by how often they have been drawn. */
type Alike = Map<number, Set<Member>>;

class RosterIndex {
  readonly #byTag = new Map<string, Map<string, Alike>>();
  readonly #byRank = new Map<number, Set<Member>>();
  /** The keys of `#byRank`, lowest first. */
  readonly #ranks: number[] = [];

  constructor(members: Iterable<Member>) {
    for (const member of members) this.add(member);
  }

  add(member: Member): void {
    const { group, tags, rank } = member.seat;
    for (const tag of tags) {
      const groups = this.#byTag.get(tag) ?? new Map<string, Alike>();
      const alike: Alike = groups.get(group) ?? new Map();
      addTo(alike, member.draws, member);
      this.#byTag.set(tag, groups.set(group, alike));
    }
    if (!this.#byRank.has(rank)) this.#ranks.splice(this.#ranks.findLastIndex((it) => it < rank) + 1, 0, rank);
    addTo(this.#byRank, rank, member);
  }

  remove(member: Member): void {
    const { group, tags, rank } = member.seat;
    for (const tag of tags) {
      const groups = this.#byTag.get(tag);
      const alike = groups?.get(group);
      if (!groups || !alike) continue;
      removeFrom(alike, member.draws, member);
      if (alike.size === 0) groups.delete(group);
      if (groups.size === 0) this.#byTag.delete(tag);
    }
    removeFrom(this.#byRank, rank, member);
    if (!this.#byRank.has(rank)) this.#ranks.splice(this.#ranks.indexOf(rank), 1);
  }

  draw(tags: readonly string[]): Draw {
    const drawn = new Set<Member>();
    const byTag = tags.map((tag) => [...(this.#byTag.get(tag)?.values() ?? [])].flatMap((it) => drawFrom(it, drawn)));
    for (const member of drawn) this.#countDraw(member);
    return { lowestRank: this.#ranks[0], byTag };
  }

  #countDraw(member: Member): void {
    for (const tag of member.seat.tags) {
      const alike = this.#byTag.get(tag)?.get(member.seat.group);
      if (!alike) continue;
      removeFrom(alike, member.draws, member);
      addTo(alike, member.draws + 1, member);
    }
    member.draws++;
  }
}

function drawFrom(alike: Alike, drawn: Set<Member>): Drawn[] {
  const draws = Math.min(...alike.keys());
  const [member] = alike.get(draws) ?? [];
  if (!member) return [];
  drawn.add(member);
  let size = 0;
  for (const members of alike.values()) size += members.size;
  return [{ group: member.seat.group, size, value: member.seat.value, draws }];
}

function addTo(sets: Map<number, Set<Member>>, key: number, member: Member): void {
  sets.set(key, (sets.get(key) ?? new Set<Member>()).add(member));
}

function removeFrom(sets: Map<number, Set<Member>>, key: number, member: Member): void {
  const set = sets.get(key);
  if (set?.delete(member) && set.size === 0) sets.delete(key);
}
