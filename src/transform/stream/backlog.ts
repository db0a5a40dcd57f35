// All that one stream holds back. An event waits whole until later text shows what its tail is, and the events behind it
// wait with it, so none is dropped, split or moved.

import type { Json } from '../../a2a/json.js';
import { type Place, subjectOf } from '../../a2a/place.js';
import type { Slot } from '../../a2a/walk.js';
import type { FlowPlan } from '../../policy/decision.js';
import { wrap } from '../carriers/files.js';
import { type Group, groupsOf, partIndex } from '../carriers/groups.js';
import { chunksOf, fileNameOf, isDocument } from '../carriers/runs.js';
import { Draft } from '../draft.js';
import { Counts } from '../redact/counts.js';
import { thoughtMarksOf } from '../thoughts.js';
import { type Address, addressOf, eventFor, goesOn, isLast, keyOf, LANES, laneOf, mayBeChunk } from './address.js';
import { decodeChunks, encodeChunk } from './file-chunks.js';
import { Queue, type Waiting } from './queue.js';
import {
  type Editors,
  extend,
  isCutShort,
  letOut,
  moveTail,
  newThread,
  type Piece,
  type Thread,
  takeFinished,
} from './thread.js';

/** How long an event waits that ends in an ordinary word, in milliseconds. It leaves within half a second. */
export const ORDINARY_WAIT = 480;
/** After so many chunks of other texts, one that was not declared to come in chunks is taken to be over. */
const TURNS_PAST = 8;
/** Beyond this, the thread that has been quiet for longest is ended. */
const MAX_THREADS = 512;
const MOST_IDS = 8;
/** What may wait, in characters. Notifications wait in the store, in a record that each one writes anew. */
const MAX_SIZE = { stream: 8 * 1024 * 1024, push: 512 * 1024 };
/** A chunk that replaces its artifact and starts with the same characters, so many of them, is a copy of its text. */
const OPENING = 8;

interface Addition {
  readonly key: string;
  readonly address: Address;
  readonly event: Waiting;
  readonly editors: Editors;
  readonly final: boolean;
  readonly isAppended: boolean;
  readonly now: number;
}

/** The part of a plan that acts on text. */
export type TextRules = Pick<FlowPlan, 'redactKinds' | 'opaque' | 'stripInvisible'>;

export class Backlog {
  readonly queue = new Queue();
  readonly counts = new Counts();
  readonly threads = new Map<string, Thread>();
  /** How many times any thread has been added to. */
  turn = 0;
  /** The rules under which its text came. They still hold for that text if a condition has changed since. */
  rules: TextRules = { redactKinds: [] };
  /** Those of the last event, as they leave. */
  sentIds: readonly Json[] = [];
  readonly #isPush: boolean;

  constructor(isPush: boolean) {
    this.#isPush = isPush;
  }

  get isHolding(): boolean {
    return this.queue.all.size > 0;
  }

  /** When something may leave though no event comes. */
  get due(): number | undefined {
    const [first] = this.queue.order;
    if (!first || first.unfinished === 0) return first && 0;
    let due = Number.POSITIVE_INFINITY;
    for (const thread of this.threads.values()) due = Math.min(due, this.#dueOf(thread));
    return Number.isFinite(due) ? due : undefined;
  }

  /** Takes in an event's chunks. It gives the groups that are complete in themselves, and are left to the caller. */
  async add(event: Waiting, editors: Editors, now: number): Promise<Group[]> {
    const subject = subjectOf(event.draft.payload);
    const ends = !goesOn(subject, this.#isPush);
    const final = ends || subject.get('lastChunk') === true;
    const isAppended = subject.get('append') === true;
    const groups = groupsOf(event.draft);
    const artifact = subject.child('artifact');
    const address = artifact && addressOf(artifact);
    const fileKey = address && keyOf(address, 'bytes');
    if (fileKey && this.threads.has(fileKey) && !this.#continuesFile(fileKey, isAppended, groups[0], artifact))
      await this.#end(fileKey, editors);

    const complete: Group[] = [];
    const chunks = groups.filter((group) => mayBeChunk(subject, group, this.#isPush));
    for (const group of groups) {
      if (group.copyOf && chunks.includes(group.copyOf)) continue;
      if (!chunks.includes(group)) {
        complete.push(group);
        continue;
      }
      const lane = laneOf(group);
      const owner = address ?? addressOf(group.owner);
      const key = keyOf(owner, lane);
      if (lane === 'text') await this.#end(keyOf(owner, 'thought'), editors);
      if (subject.type === 'task') await this.#end(key, editors);
      const copy = groups.find(({ copyOf }) => copyOf === group);
      const step = { key, address: owner, event, editors, final, isAppended, now };
      complete.push(...(await (group.role === 'text' ? this.#addText(group, copy, step) : this.#addFile(group, step))));
    }
    if (address && final) for (const lane of LANES) await this.#end(keyOf(address, lane), editors);
    if (ends || this.threads.size > MAX_THREADS) await this.endThreads(editors, ends ? 0 : MAX_THREADS);
    return complete;
  }

  noteIds({ contents }: Draft): void {
    const ids = contents.slots.filter(({ role }) => role === 'id');
    this.sentIds = ids.length > MOST_IDS ? [] : ids.map(({ value }) => value);
  }

  /** The event is refused. What it continued is not sent either, for that may be the start of the refused value. */
  refuse(event: Waiting): void {
    for (const [key, { pieces }] of this.threads)
      if (pieces.some((piece) => piece.event === event.id)) this.#cutOff(key);
    this.queue.all.delete(event.id);
  }

  /** Judges the tails of the oldest threads as they stand, until only `leaving` are left. */
  async endThreads(editors: Editors, leaving = 0): Promise<void> {
    for (const key of this.threads.keys()) {
      if (this.threads.size <= leaving) break;
      await this.#end(key, editors);
    }
  }

  /** Lets out the tails that have waited long enough. */
  async expire(editors: Editors, now: number): Promise<void> {
    for (const [key, thread] of this.threads) {
      if (this.#dueOf(thread) > now) continue;
      const isOver = this.#isOver(thread);
      await letOut(thread, editors, isOver);
      this.#write(thread);
      thread.isSuspect = thread.pieces.length > 0;
      if (isOver && thread.isSuspect) await this.#end(key, editors);
    }
  }

  /** For a stream that has failed: what may be half a value is never sent. */
  async abandon(editors: Editors): Promise<void> {
    for (const [key, thread] of this.threads) {
      if (thread.pieces.length > 0) await letOut(thread, editors, false);
      this.#cutOff(key);
    }
  }

  /** The events that may leave. If too much waits, they leave without their tails, which follow in events of their own. */
  takeReady(): Waiting[] {
    const ready = this.queue.takeReady();
    if (this.queue.size <= MAX_SIZE[this.#isPush ? 'push' : 'stream']) return ready;
    for (const thread of this.threads.values()) if (this.#isInOrder(thread)) this.setAside(thread);
    return [...ready, ...this.queue.takeReady()];
  }

  /** Moves a thread's tail to an event of the gateway's own, which takes its place when the thread goes on or ends. */
  setAside(thread: Thread): void {
    const { address, file, pieces } = thread;
    const last = pieces.at(-1);
    const source = last && this.queue.all.get(last.event);
    const metadata = thoughtMarksOf(last && source?.parts[last.part]?.[0]?.place);
    const { filename, mediaType } = file ?? {};
    const part = file
      ? ({ kind: 'bytes', bytes: '', filename, mediaType } as const)
      : ({ kind: 'text', text: '' } as const);
    const event = this.queue.open(new Draft(eventFor(address, { ...part, metadata })), source?.linking);
    event.isAside = true;
    this.#write(thread, true);
    moveTail(thread, this.#pieceOf(event, groupsOf(event.draft)[0]?.slots ?? []));
  }

  async #addText(group: Group, copy: Group | undefined, step: Addition): Promise<Group[]> {
    const { key, address, event, editors, final, isAppended } = step;
    const replaces = address.artifactId !== undefined && !isAppended;
    if (replaces) await this.#endIfCopied(key, group.slots.map(({ value }) => value).join(''), editors);
    const known = this.threads.get(key);
    if (!known && final) return copy ? [group, copy] : [group];
    // A part that is JSON by itself is better read as JSON, unless it is known to continue other text.
    const continues = isAppended && known && (known.pieces.length > 0 || known.redact.memo?.nesting?.depth);
    const documents = continues ? [] : group.slots.filter(({ value }) => isDocument(String(value)));
    const withTwin = (slot: Slot) => {
      const twin = copy?.slots[group.slots.indexOf(slot) - group.slots.length + copy.slots.length];
      return twin ? [slot, twin] : [slot];
    };
    const alone = documents.flatMap(withTwin);
    const slots = documents.length > 0 ? group.slots.filter((slot) => !documents.includes(slot)) : group.slots;

    const thread = known ?? newThread(address, undefined, group.lead);
    this.#resume(thread, step);
    if (replaces) [thread.opening, thread.length] = ['', 0];
    const shares = slots.map((slot, at) => {
      const text = String(slot.value);
      if (thread.opening.length < OPENING) thread.opening = (thread.opening + text).slice(0, OPENING);
      thread.length += text.length;
      const piece = thread.finished + thread.pieces.push(this.#pieceOf(event, withTwin(slot))) - 1;
      return { piece, text, apart: at > 0 || !isAppended };
    });
    thread.address = address;
    await extend(thread, editors, shares, final);
    this.#write(thread);
    return alone.map((slot) => ({ ...group, slots: [slot], lead: undefined }));
  }

  async #addFile(group: Group, step: Addition): Promise<Group[]> {
    const { key, address, event, editors } = step;
    const { slots } = group;
    const final = step.final || !isLast(group);
    const known = this.threads.get(key);
    if (!known && final) return [group];
    const { chunks, twice } = chunksOf(slots, known?.file?.twice);
    const file = known?.file ?? { ...fileNameOf(slots), twice, undecoded: [], taken: 0, owed: '' };
    const thread = known ?? newThread(address, file);
    const [pieces, undecoded] = [thread.pieces.length, file.undecoded.length];
    file.twice = twice;
    for (const [at, bytes] of chunks.entries())
      file.undecoded.push({ piece: thread.finished + pieces + at, bytes: bytes.toString('base64') });
    const shares = decodeChunks(file, final);
    if (!shares || (!known && isDocument(shares.map(({ text }) => text).join('')))) {
      file.undecoded.length = Math.min(file.undecoded.length, undecoded);
      await this.#end(key, editors);
      return [group];
    }
    this.#resume(thread, step);
    for (const slot of slots) thread.pieces.push(this.#pieceOf(event, [slot]));
    const parted = shares.map((share) => ({ ...share, apart: share.piece > thread.finished + pieces }));
    await extend(thread, editors, parted, final);
    this.#write(thread);
    if (final) await this.#end(key, editors);
    return [];
  }

  /** An event with no parts only adds metadata, and leaves the file open. */
  #continuesFile(key: string, isAppended: boolean, first: Group | undefined, artifact: Place): boolean {
    const slot = first?.role === 'bytes' ? first.slots[0] : undefined;
    if (!isAppended || partIndex(slot) !== 0) return isAppended && artifact.children('parts').length === 0;
    return [undefined, this.threads.get(key)?.file?.filename].includes(slot?.place.string('filename'));
  }

  /**
   * A chunk that is not appended replaces its artifact, but some frameworks send their last chunk so, and mean it to be
   * read on. It is read on unless it starts as the artifact did.
   */
  async #endIfCopied(key: string, text: string, editors: Editors): Promise<void> {
    const thread = this.threads.get(key);
    if (!thread || thread.opening.length < OPENING || !text.startsWith(thread.opening)) return;
    if (await isCutShort(thread, editors, text)) this.#cutOff(key);
    else await this.#end(key, editors);
  }

  #resume(thread: Thread, { key, isAppended, now }: Addition): void {
    this.#place(thread);
    thread.time = now;
    thread.turn = ++this.turn;
    thread.isAppended ||= isAppended;
    thread.isSuspect = false;
    this.threads.delete(key);
    this.threads.set(key, thread);
  }

  async #end(key: string, editors: Editors): Promise<void> {
    const thread = this.threads.get(key);
    if (!thread) return;
    this.#place(thread);
    try {
      const shares = thread.file?.undecoded.length ? decodeChunks(thread.file, true) : [];
      if (thread.pieces.length > 0) await extend(thread, editors, shares ?? [], true);
    } finally {
      this.#cutOff(key);
    }
  }

  /** Finishes a thread's pieces without the text that its stages still hold. */
  #cutOff(key: string): void {
    const thread = this.threads.get(key);
    if (!thread) return;
    this.#place(thread);
    this.#write(thread, true);
    this.threads.delete(key);
  }

  #write(thread: Thread, all = false): void {
    const { file } = thread;
    for (const { event: id, part, text, chunk } of takeFinished(thread, all)) {
      const bytes = file && encodeChunk(file, text, chunk);
      const event = this.queue.all.get(id);
      if (!event) continue;
      const value = bytes ? wrap(bytes, file.twice) : text;
      // Base64 has several spellings, and an untouched chunk keeps its own.
      const isSame = ({ value: sent }: Slot) =>
        bytes && Buffer.from(String(sent), 'base64').toString('base64') === value;
      for (const slot of event.parts[part] ?? []) if (!isSame(slot)) slot.value = value;
      event.unfinished--;
    }
  }

  #pieceOf(event: Waiting, slots: Slot[]): Piece {
    event.unfinished++;
    return { event: event.id, part: event.parts.push(slots) - 1, path: slots[0]?.path ?? '', text: '' };
  }

  /** The event that holds the start of a thread's tail. */
  #holderOf({ pieces: [first] }: Thread): Waiting | undefined {
    return first && this.queue.all.get(first.event);
  }

  #isInOrder(thread: Thread): boolean {
    return this.#holderOf(thread)?.isAside === false;
  }

  #place(thread: Thread): void {
    const event = this.#holderOf(thread);
    if (event?.isAside) this.queue.push(event);
  }

  #dueOf(thread: Thread): number {
    const waits = this.#isInOrder(thread) && (!thread.isSuspect || this.#isOver(thread));
    return waits ? thread.time + ORDINARY_WAIT : Number.POSITIVE_INFINITY;
  }

  #isOver({ isAppended, turn }: Thread): boolean {
    return !isAppended && this.turn - turn >= TURNS_PAST;
  }
}
