// A large value on its way between two threads. Copying it whole would hold up the main thread as long as parsing it,
// so it travels as patches, a slice to a message, and each side takes them from its port at its own pace.

import { on } from 'node:events';
import { types } from 'node:util';
import { MessageChannel, type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import { inTurns, SLICE } from '../../yield-to-event-loop.js';
import {
  isObject,
  type Json,
  type JsonObject,
  orderedObject,
  parseJson,
  setMember,
  stringifyJson,
  UNBOUNDED,
} from '../json.js';
import { withSlice } from './long-texts.js';
import { needsSlicing, slicesOfMembers, slicesOfText } from './slices.js';

type Path = readonly (string | number)[];

/**
 * `set` puts the JSON in `text` at the path, and `order` puts there an empty object that keeps its keys in order.
 * `add` extends what is there: a string by the characters in `text`, and a list or an object by the members.
 */
type Patch = readonly [action: 'set' | 'order' | 'add', path: Path, text: string];

/** What it costs to take up a patch at all, in characters. */
const OVERHEAD = 256;

/** `theirs` is for a worker's job. */
export function withChannel<Result>(use: (ours: MessagePort, theirs: MessagePort) => Promise<Result>): Promise<Result> {
  const { port1, port2 } = new MessageChannel();
  return use(port1, port2).finally(() => port1.close());
}

/** Sends nothing before a worker asks with `takeContent`, so a job that waits holds no second copy. */
export function offerContent(port: MessagePort, content: readonly Json[]): void {
  port.once('message', () =>
    sendPatches(port, [], content).then(
      () => port.postMessage(null),
      () => port.close(),
    ),
  );
}

export async function takeContent(port: MessagePort): Promise<Json[]> {
  const content: Json[] = [];
  port.postMessage(null);
  for await (const [batch] of on(port, 'message', { close: ['close'] })) {
    if (!batch) return content;
    for (const patch of batch) apply(content, patch);
  }
  throw new Error('the content did not reach its worker');
}

/** Sends what turns `before` into `after`. Objects that keep their keys, and lists their length, stay the same objects. */
export async function sendPatches(port: MessagePort, before: readonly Json[], after: readonly Json[]): Promise<void> {
  const batch: Patch[] = [];
  let size = 0;
  for (const index of after.keys()) {
    await inTurns(patchesAt(before[index], after, [index]), (patch) => {
      batch.push(patch);
      size += OVERHEAD + patch[2].length;
      if (size < SLICE) return;
      port.postMessage(batch.splice(0));
      size = 0;
    });
  }
  port.postMessage(batch);
}

/** Applies all that has been sent. */
export function receivePatches(port: MessagePort, root: Json[]): Promise<void> {
  return inTurns(messagesAt(port), (batch) => {
    for (const patch of batch) apply(root, patch);
  });
}

function* messagesAt(port: MessagePort): Generator<Patch[]> {
  for (let next = receiveMessageOnPort(port); next; next = receiveMessageOnPort(port)) yield next.message;
}

/** `holder` has the new value, at the path's last key. */
function* patchesAt(before: Json | undefined, holder: object, path: Path): Generator<Patch> {
  const last = path.at(-1) ?? 0;
  const after: Json = Reflect.get(holder, last);
  if (before === after) return;
  const keys = sharedKeys(before, after);
  if (keys) {
    for (const key of keys) {
      const member: Json = Reflect.get(before as object, key);
      if (member !== Reflect.get(after as object, key)) yield* patchesAt(member, after as object, [...path, key]);
    }
  } else if (needsSlicing(after)) {
    const empty = typeof after === 'string' ? '""' : Array.isArray(after) ? '[]' : '{}';
    yield [types.isProxy(after) ? 'order' : 'set', path, empty];
    for (const slice of typeof after === 'string' ? slicesOfText(holder, last) : slicesOfMembers(after)) {
      if (typeof slice === 'string') yield ['add', path, slice];
      else yield* patchesAt(undefined, after as object, [...path, slice.key]);
    }
  } else {
    const text = stringifyJson(after);
    if (before === undefined || needsSlicing(before) || text !== stringifyJson(before)) yield ['set', path, text];
  }
}

function sharedKeys(one: Json | undefined, other: Json): Iterable<string | number> | undefined {
  if (Array.isArray(one) && Array.isArray(other)) return one.length === other.length ? one.keys() : undefined;
  if (!isObject(one) || !isObject(other)) return undefined;
  const [keys, others] = [Object.keys(one), Object.keys(other)];
  return keys.length === others.length && keys.every((key, at) => key === others[at]) ? keys : undefined;
}

function apply(root: Json[], [action, path, text]: Patch): void {
  const holder = path.slice(0, -1).reduce<object>((outer, step) => Reflect.get(outer, step), root);
  const key = path.at(-1) ?? 0;
  const target: Json = Reflect.get(holder, key);
  if (action === 'order') setMember(holder, key, orderedObject());
  else if (action === 'set') setMember(holder, key, parseJson(text, UNBOUNDED));
  else if (typeof target === 'string') setMember(holder, key, withSlice(holder, key, text));
  else if (Array.isArray(target)) target.push(...(parseJson(text, UNBOUNDED) as Json[]));
  else
    for (const member of Object.entries(parseJson(text, UNBOUNDED) as JsonObject))
      setMember(target as object, ...member);
}
