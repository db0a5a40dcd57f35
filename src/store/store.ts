import { randomBytes } from 'node:crypto';
import { Refusal } from '../refusal.js';

/** The layout of stored data. A release refuses a store that was written in another. */
export const STORE_FORMAT = 1;

/** A family of keys with one owner in the code, such as `owners` or `refs`. */
export interface Space {
  readonly name: string;
  /** Nothing here need outlive the process, so the embedded store keeps it in memory. */
  readonly volatile?: boolean;
}

export interface Key {
  readonly space: Space;
  /** Of any length. Ids can be read by whoever reads the store, so they hold no content. */
  readonly id: string;
}

export interface Entry {
  readonly value: Buffer;
  /** Differs after every write; pass it as `if` to write only over what was read. */
  readonly version: string;
}

/** `absent`, or the version that the entry must still have. */
export type Condition = 'absent' | { readonly version: string };

/** Every `ttl` is in milliseconds, and required: everything expires. */
export type Write =
  | { readonly put: Key; readonly value: Buffer; readonly ttl: number; readonly if?: Condition }
  /** Removes the entry, the counter and the set of that key. `if` is about the entry. */
  | { readonly delete: Key; readonly if?: Condition }
  /** Adds to a counter, and fails if the sum would pass `max`. The ttl starts with the counter. */
  | { readonly add: Key; readonly amount: number; readonly ttl: number; readonly max?: number }
  /** Adds or renews a member, which lapses by its own ttl. Fails if a new member would make more than `max`. */
  | { readonly join: Key; readonly member: string; readonly value: string; readonly ttl: number; readonly max?: number }
  | { readonly leave: Key; readonly member: string };

export type Committed =
  | { readonly ok: true }
  /** Nothing was written. `failed` is the index of the first write whose `if` or `max` did not hold. */
  | { readonly ok: false; readonly failed: number };

/**
 * The gateway's state: entries, counters and sets, embedded or in Redis.
 * Reads begun in the same tick share one round trip. A store that is down rejects with `UNAVAILABLE`.
 */
export interface Store {
  get(key: Key): Promise<Entry | undefined>;
  /** A counter's value; 0 if there is none. */
  count(key: Key): Promise<number>;
  /** A set's live members with their values. */
  members(key: Key): Promise<ReadonlyMap<string, string>>;
  /** The entries of a space whose ids start with `prefix`, in no promised order. Not for the way of a call. */
  scan(space: Space, prefix?: string): AsyncIterable<[id: string, entry: Entry]>;
  /**
   * Makes all the writes or none. Once it has resolved, they survive a crash of this process.
   * An `if` is judged on what was there before the commit; a `max` also counts the commit's earlier adds and joins.
   */
  commit(writes: readonly Write[]): Promise<Committed>;
  /** Commits behind the caller's back; this process's later reads see it. For writes whose loss can only refuse. */
  defer(writes: readonly Write[]): void;
  /** Resolves if the store can be used. */
  ping(): Promise<void>;
  close(): Promise<void>;
}

export function keyOf(write: Write): Key {
  if ('put' in write) return write.put;
  if ('add' in write) return write.add;
  if ('join' in write) return write.join;
  return 'leave' in write ? write.leave : write.delete;
}

export const VERSION_LENGTH = 20;

/** Gives entry versions that no other process gives, and none twice. */
export function versions(): () => string {
  const writer = randomBytes(6).toString('base64url');
  let written = 0;
  return () => writer + (written++).toString(36).padStart(VERSION_LENGTH - writer.length, '0');
}

export function unavailable(detail: string, cause?: unknown): Refusal {
  return new Refusal('UNAVAILABLE', 'the gateway cannot use its store', { detail, cause });
}
