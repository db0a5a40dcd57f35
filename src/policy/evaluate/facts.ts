// What a rule's condition may ask about a payload, while it is live and after it has been stored.

import { z } from 'zod';
import { mediaTypeOf } from '../../a2a/bindings/headers.js';
import { isObject, plain, stringifyJson } from '../../a2a/json.js';
import type { Part } from '../../a2a/parts.js';
import { readPart } from '../../a2a/parts.js';
import type { Operation } from '../../a2a/protocol.js';
import { OPERATIONS } from '../../a2a/protocol.js';
import type { Contents } from '../../a2a/walk.js';
import { dataOf } from '../../a2a/walk.js';
import type { Taint } from '../../features/taints/taints.js';
import type { Facts, PartFacts } from '../decision.js';
import { union } from './combine.js';

/** What is known of the call that a payload belongs to. */
export interface CallFacts extends Pick<Facts, 'hops' | 'marks' | 'user' | 'scopes'> {
  readonly operation: Operation;
  /** The sender's. Their names are among the `marks`. */
  readonly taints?: readonly Taint[];
  /** Of the trace that the caller named. */
  readonly traceId?: string;
}

/** For a question that is asked with no message at hand. */
export function bareFacts(known: Pick<Facts, 'now' | 'permission' | 'operation' | 'hops'>): Facts {
  return { ...known, marks: [], data: () => [], metadata: () => ({}), parts: () => [] };
}

/** The content is read only when a condition asks for it, so decide before the payload is changed. */
export function factsOf(contents: Contents, { operation, hops, marks, user, scopes }: CallFacts, now: number): Facts {
  return {
    operation,
    permission: OPERATIONS[operation].permission,
    hops,
    marks,
    user,
    scopes,
    now,
    data: () => dataOf(contents).map(plain),
    metadata: () => metadataOf(contents),
    parts: () => contents.places.flatMap((place) => (place.type === 'part' ? factsOfPart(readPart(place)) : [])),
  };
}

/** The metadata of the request, task or event, and over it that of its own message. History and parts have no say. */
export function metadataOf({ places }: Contents): Record<string, unknown> {
  const own = places.filter(({ index, type }) => index === undefined && type !== 'part');
  const objects = own.map((place) => plain(place.get('metadata') ?? null)).filter(isObject);
  return Object.fromEntries(objects.flatMap((object) => Object.entries(object)));
}

export function factsOfPart(part: Part): PartFacts[] {
  if (part.kind === 'empty') return [];
  const kind = part.kind === 'text' || part.kind === 'data' ? part.kind : 'file';
  return [{ kind, mediaType: mediaTypeOf(part.mediaType), size: sizeOfPart(part) }];
}

/** In bytes. A link is small, unless it is a `data:` URL. */
export function sizeOfPart(part: Part): number {
  if (part.kind === 'text') return Buffer.byteLength(part.text);
  if (part.kind === 'data') return Buffer.byteLength(stringifyJson(part.data));
  if (part.kind === 'bytes') return Buffer.byteLength(part.bytes, 'base64');
  return part.kind === 'url' && /^data:/i.test(part.url) ? part.url.length : 0;
}

export const userSchema = z.object({ id: z.string(), claims: z.record(z.string(), z.unknown()) });
const partSchema = z.object({ kind: z.enum(['text', 'data', 'file']), mediaType: z.string(), size: z.number() });

/** The facts of one message, as they are stored beside it. One that is absent is not known. */
export const storedFactsSchema = z.object({
  operation: z.string().optional(),
  hops: z.number().optional(),
  marks: z.array(z.string()).readonly().optional(),
  data: z.array(z.unknown()).readonly().optional(),
  metadata: z.record(z.string(), z.unknown()).readonly().optional(),
  parts: z.array(partSchema).readonly().optional(),
  user: userSchema.optional(),
  scopes: z.array(z.string()).readonly().optional(),
  subjects: z.array(z.string()).readonly().optional(),
});
export type StoredFacts = z.infer<typeof storedFactsSchema>;
const CONDITION_FACTS = storedFactsSchema.keyof().exclude(['subjects']).options;

/** Characters of JSON for one fact. */
export const LARGEST_STORED_FACT = 64 * 1024;

/** A copy that outlasts changes to the payload. A fact that is longer than `most` is left out. */
export function storeFacts(facts: Facts, earned: readonly string[], most = LARGEST_STORED_FACT): StoredFacts[] {
  const each = facts.each?.();
  const { user = { id: '', claims: {} }, scopes = [], subjects } = facts;
  return (each?.length ? each : [facts]).map(({ operation, hops, marks, data, metadata, parts, unknown }) => {
    const all = {
      operation,
      hops,
      marks: union([marks, earned]),
      data: data(),
      metadata: metadata(),
      parts: parts(),
      user,
      scopes,
    };
    const texts = Object.entries(all).map(([name, value]) => [name, JSON.stringify(value)] as const);
    const kept = texts.filter(([name, text]) => text.length <= most && !unknown?.includes(name));
    return {
      ...Object.fromEntries(kept.map(([name, text]) => [name, JSON.parse(text)])),
      ...(subjects && { subjects }),
    };
  });
}

/** The facts of stored content, which may be several messages. */
export function restoreFacts([first = {}, ...others]: readonly StoredFacts[], now: number): Facts {
  const { operation = '', hops = 0, marks = [], data = [], metadata = {}, parts = [], user, scopes } = first;
  const lacking = CONDITION_FACTS.filter((name) => first[name] === undefined);
  const permission = Object.hasOwn(OPERATIONS, operation) ? OPERATIONS[operation as Operation].permission : 'read';
  const unknown = operation ? lacking : [...lacking, 'permission'];
  const each = others.length > 0 ? () => [first, ...others].map((one) => restoreFacts([one], now)) : undefined;
  const content = { data: () => data, metadata: () => metadata, parts: () => parts };
  return { operation, permission, hops, marks, user, scopes, now, ...content, unknown, each };
}
