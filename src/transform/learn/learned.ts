// Learned values, shared through the store as a log of numbered batches of fingerprints. A replica reads the log's head
// before it scans, and fetches what it has not seen; after a restart that is everything that has not expired.

import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { LearnedIndex } from '../../detect/learned/learned-index.js';
import type { Erasures, Subject } from '../../features/erasure/subject.js';
import { Table } from '../../store/table.js';
import { Pace } from '../../yield-to-event-loop.js';
import type { TransformServices } from '../call.js';
import { OutsiderWords } from './outsider-words.js';

const recordSchema = z.object({
  kind: z.string(),
  entries: z.array(z.string()),
  expires: z.number(),
  /** The `stamp` of the head that its batch was added to. */
  after: z.string().optional(),
  subjects: z.array(z.string()).optional(),
});
export type LearnedRecord = z.infer<typeof recordSchema>;

/**
 * The head lives as long as its last batch. A new one starts a new `epoch`, and counts from 1 again. A failover can
 * lose the end of the log, whose numbers are then used again; each write has a `stamp` of its own, which shows that.
 */
const headSchema = z.object({
  epoch: z.string(),
  last: z.number(),
  expires: z.number(),
  stamp: z.string().optional(),
  /** How often entries have been taken out. A replica that sees this change builds its index anew. */
  erasures: z.number().optional(),
});
type Head = z.infer<typeof headSchema>;
type Progress = Omit<Head, 'expires'>;

const NOTHING_SEEN: Progress = { epoch: '', last: 0 };

const HEAD = 'head';
/** A replica that is further behind reads the whole log. */
const MAX_FETCHED = 512;
const REMEMBERED_ENTRIES = 20_000;
/** A value that keeps coming is stored with this much to spare, so that it is not written again each time. */
const SPARE = 0.1;

export class Learned {
  readonly index: LearnedIndex;
  readonly outsiderWords: OutsiderWords;
  readonly #services: TransformServices;
  readonly #heads: Table<Head>;
  readonly #batches: Table<LearnedRecord[]>;
  /** Until when the store is known to hold an entry. */
  readonly #stored = new LRUCache<string, number>({ max: REMEMBERED_ENTRIES });
  #seen = NOTHING_SEEN;
  #rebuiltFor = '';
  #reading: Promise<unknown> = Promise.resolve();
  #writing: Promise<unknown> = Promise.resolve();
  #next: { records: LearnedRecord[]; written: Promise<void> } | undefined;

  constructor(services: TransformServices) {
    const { store, keyring, clock, config } = services;
    this.#services = services;
    this.index = new LearnedIndex({ keyring, clock, maxValues: config.learning.maxValues });
    this.outsiderWords = new OutsiderWords(services);
    this.#heads = new Table(store, { name: 'learned-head' }, headSchema);
    this.#batches = new Table(store, { name: 'learned' }, z.array(recordSchema));
  }

  async catchUp(): Promise<void> {
    const { epoch, last, stamp } = this.#seen;
    const head = await this.#heads.get(HEAD);
    if (head?.erasures && `${head.epoch} ${head.erasures}` !== this.#rebuiltFor) return this.#rebuild(head);
    if (head?.epoch === epoch && head.last <= last && head.stamp !== stamp) this.#startOver();
    if (!head || !this.#isBehind(head)) return;
    const read = this.#reading.then(() => this.#readUpTo(head));
    this.#reading = read.catch(() => {});
    await read;
  }

  /** Resolves once every replica would find these values. Refuses if there is no room for them. */
  async learn(kind: string, entries: readonly string[], ttl: number, subjects?: string[]): Promise<void> {
    const needed = this.#services.clock() + ttl;
    const keyOf = (entry: string) => `${kind} ${entry}`;
    const due = entries.filter((entry) => (this.#stored.get(keyOf(entry)) ?? 0) < needed);
    const records = [
      { kind, entries: due.filter((entry) => !this.#stored.has(keyOf(entry))), expires: needed },
      {
        kind,
        entries: due.filter((entry) => this.#stored.has(keyOf(entry))),
        expires: needed + Math.floor(ttl * SPARE),
      },
    ].filter((record) => record.entries.length > 0);
    if (records.length === 0) return;
    for (const record of records) this.index.add(kind, record.entries, record.expires);
    await this.#append(records.map((record) => ({ ...record, subjects })));
    for (const record of records) for (const entry of record.entries) this.#stored.set(keyOf(entry), record.expires);
  }

  /** The value itself, and what was learned from messages about the subject. */
  async *concerning({ value, isAmong }: Subject): Erasures {
    const theirs = new Set<string>();
    for await (const [, records] of this.#batches.scan()) {
      for (const { entries, subjects } of records)
        for (const entry of entries) if (isAmong(subjects) || this.index.isEntryOf(entry, value)) theirs.add(entry);
    }
    let removal: Promise<void> | undefined;
    const remove = () => (removal ??= this.#remove(theirs));
    for (const _ of theirs) yield remove;
  }

  async #remove(gone: ReadonlySet<string>): Promise<void> {
    const { store, clock } = this.#services;
    for await (const [id, records] of this.#batches.scan()) {
      if (!records.some(({ entries }) => entries.some((entry) => gone.has(entry)))) continue;
      const left = records.map((record) => ({
        ...record,
        entries: record.entries.filter((entry) => !gone.has(entry)),
      }));
      await store.commit([
        this.#batches.put(id, left, Math.max(clock() + 1, ...left.map(({ expires }) => expires)) - clock()),
      ]);
    }
    await this.#heads.update(
      HEAD,
      (head) =>
        head && { value: { ...head, erasures: (head.erasures ?? 0) + 1 }, ttl: Math.max(head.expires - clock(), 1) },
    );
  }

  /** No write ends meanwhile, and the index is filled in the turn in which it is emptied, so no scan misses a value. */
  #rebuild({ epoch, erasures }: Head): Promise<void> {
    const rebuilt = Promise.all([this.#writing, this.#reading]).then(async () => {
      if (this.#rebuiltFor === `${epoch} ${erasures}`) return;
      const head = await this.#heads.get(HEAD);
      const records: LearnedRecord[] = [];
      for await (const [, batch] of this.#batches.scan()) records.push(...batch);
      this.index.clear();
      for (const { kind, entries, expires } of records.concat(this.#next?.records ?? []))
        this.index.restore(kind, entries, expires);
      this.#stored.clear();
      [this.#seen, this.#rebuiltFor] = [head ?? NOTHING_SEEN, `${epoch} ${erasures}`];
    });
    this.#writing = this.#reading = rebuilt.catch(() => {});
    return rebuilt;
  }

  /** What this replica has learned stays in its index, and is stored again when it next comes by. */
  #startOver(): void {
    this.#seen = NOTHING_SEEN;
    this.#stored.clear();
  }

  #isBehind({ epoch, last }: Head): boolean {
    return epoch !== this.#seen.epoch || last > this.#seen.last;
  }

  async #readUpTo(head: Head): Promise<void> {
    if (!this.#isBehind(head)) return;
    const pace = new Pace();
    for await (const records of this.#batchesUpTo(head)) {
      for (const { kind, entries, expires } of records) {
        this.index.restore(kind, entries, expires);
        if (pace.due(entries.length * 512)) await pace.rest();
      }
    }
    this.#seen = head;
  }

  async *#batchesUpTo({ epoch, last }: Head): AsyncIterable<LearnedRecord[]> {
    const { last: from, stamp } = epoch === this.#seen.epoch ? this.#seen : NOTHING_SEEN;
    if (last - from <= MAX_FETCHED) {
      const ids = Array.from({ length: last - from }, (_, index) => `${epoch} ${from + index + 1}`);
      const batches = await Promise.all(ids.map((id) => this.#batches.get(id)));
      const followsOn = (batches[0] ?? []).every(({ after }) => after === stamp);
      if (followsOn) return yield* batches.map((records) => records ?? []);
      this.#startOver();
    }
    for await (const [, records] of this.#batches.scan(epoch)) yield records;
  }

  /** What is learned while one batch is being written goes into the next together. */
  #append(records: readonly LearnedRecord[]): Promise<void> {
    if (!this.#next) {
      const batch: LearnedRecord[] = [];
      const written = this.#writing.then(() => {
        this.#next = undefined;
        return this.#write(batch);
      });
      this.#writing = written.catch(() => {});
      this.#next = { records: batch, written };
    }
    this.#next.records.push(...records);
    return this.#next.written;
  }

  async #write(records: LearnedRecord[]): Promise<void> {
    const now = this.#services.clock();
    const expires = records.reduce((latest, record) => Math.max(latest, record.expires), now + 1);
    let after: string | undefined;
    const written = await this.#heads.update(HEAD, (head = { epoch: randomUUID(), last: 0, expires }) => {
      after = head.stamp;
      const value = { ...head, last: head.last + 1, expires: Math.max(head.expires, expires), stamp: randomUUID() };
      const following = records.map((record) => ({ ...record, after }));
      const batch = this.#batches.put(`${value.epoch} ${value.last}`, following, expires - now);
      return { value, ttl: value.expires - now, also: [batch] };
    });
    const seen = written?.epoch === this.#seen.epoch ? this.#seen : NOTHING_SEEN;
    if (written?.last === seen.last + 1 && after === seen.stamp) this.#seen = written;
  }
}
