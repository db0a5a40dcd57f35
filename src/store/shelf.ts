// What the two halves of the embedded store, memory and disk, have in common: the rules of a commit.
import { type Committed, type Entry, type Key, keyOf, type Write } from './store.js';

/** A place that keeps entries, counters and sets, and answers at once. What has expired is never seen. */
export interface Shelf {
  entry(key: Key): Entry | undefined;
  count(key: Key): number;
  members(key: Key): Map<string, string>;
  hasMember(key: Key, member: string): boolean;
  /** Whether the set has `size` live members or more. */
  hasAtLeast(key: Key, size: number): boolean;
  /** Makes a write without judging its `if` or `max`. */
  apply(write: Write): void;
}

/** How often, in milliseconds, a shelf's expired cells are deleted. */
export const SWEEP_EVERY = 10_000;

const COMMITTED: Committed = { ok: true };

export function commitTo(shelfOf: (key: Key) => Shelf, writes: readonly Write[]): Committed {
  const failed = writes.findIndex((write, index) => !holds(shelfOf(keyOf(write)), write, writes, index));
  if (failed >= 0) return { ok: false, failed };
  for (const write of writes) shelfOf(keyOf(write)).apply(write);
  return COMMITTED;
}

function holds(shelf: Shelf, write: Write, writes: readonly Write[], index: number): boolean {
  if ('leave' in write) return true;
  if ('add' in write) {
    if (write.max === undefined) return true;
    return shelf.count(write.add) + added(write.add, writes.slice(0, index + 1)) <= write.max;
  }
  if ('join' in write) {
    if (write.max === undefined || shelf.hasMember(write.join, write.member)) return true;
    const newcomers = joined(write.join, writes.slice(0, index + 1)).filter((it) => !shelf.hasMember(write.join, it));
    return !shelf.hasAtLeast(write.join, write.max - new Set(newcomers).size + 1);
  }
  if (write.if === undefined) return true;
  return shelf.entry(keyOf(write))?.version === (write.if === 'absent' ? undefined : write.if.version);
}

function added(key: Key, writes: readonly Write[]): number {
  return writes.reduce((sum, write) => ('add' in write && same(write.add, key) ? sum + write.amount : sum), 0);
}

function joined(key: Key, writes: readonly Write[]): string[] {
  return writes.flatMap((write) => ('join' in write && same(write.join, key) ? [write.member] : []));
}

function same(one: Key, other: Key): boolean {
  return one.id === other.id && one.space.name === other.space.name;
}
