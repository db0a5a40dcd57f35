/**
 * A policy can only hold if the recipient reads what the gateway read. The SDKs disagree about two spellings
 * of one field, keys in another case, two contents in one part, wrong types and loose base64, so all are refused.
 */

import { Refusal } from '../refusal.js';
import { isObject, type Json } from './json.js';
import { NOT_BASE64 } from './large/long-texts.js';
import type { Place } from './place.js';
import type { Field, ObjectType, Role } from './shapes.js';
import { isStateName } from './states.js';

const AT_MOST_ONE_OF: Partial<Record<ObjectType, readonly string[]>> = {
  part: ['text', 'bytes', 'url', 'data', 'file'],
  file: ['bytes', 'url'],
  pushConfig: ['url', 'webhook'],
  CreateTaskPushNotificationConfig: ['url', 'webhook'],
  response: ['task', 'message', 'statusUpdate', 'artifactUpdate'],
};

const TAGS = new Set([
  ...['task', 'message', 'status-update', 'artifact-update', 'text', 'file', 'data'],
  ...['user', 'agent', 'ROLE_USER', 'ROLE_AGENT', 'ROLE_UNSPECIFIED'],
]);
const TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d)?$/;
const LARGEST_HARMLESS_NUMBER = 99_999;

export function ambiguous(where: string, fault: string): Refusal {
  return new Refusal('MALFORMED', `${where} ${fault}`, { protocol: 'InvalidParams' });
}

export function checkExclusive(place: Place): void {
  const names = AT_MOST_ONE_OF[place.type];
  if (!names) return;
  // Most have one key, and to look up each name would make the walk over an event half as slow again.
  const hasSeveral =
    Object.keys(place.node).length > 1 && names.filter((name) => place.get(name) !== undefined).length > 1;
  if (hasSeveral) throw ambiguous(place.path || 'the body', 'has more than one content');
  if (place.type === 'part' && (place.dialect === '1.0' ? isObject(place.node.file) : place.node.raw)) {
    throw ambiguous(place.path, 'holds a file in the form of another version of A2A');
  }
}

export function checkSpelling(place: Place, key: string, field: Field | undefined): void {
  if (!field) {
    const lookalike = place.shape.byLowerCase.get(key.normalize('NFKC').toLowerCase());
    if (lookalike) throw ambiguous(place.pathOf(lookalike.name), 'is spelled in the wrong case');
  } else if (field.spellings.some((other) => other !== key && place.node[other] !== undefined)) {
    throw ambiguous(place.pathOf(field.name), 'is given in two spellings');
  }
}

export function checkValue(place: Place, name: string, role: Role, value: Json): void {
  if (role === 'data' || role === 'unknown') return;
  if (role === 'metadata') {
    if (!isObject(value)) throw ambiguous(place.pathOf(name), 'must be an object');
  } else if (typeof value !== 'string') {
    throw ambiguous(place.pathOf(name), 'must be a string');
  } else if (role === 'bytes' && !isBase64(value)) {
    throw ambiguous(place.pathOf(name), 'must be base64');
  }
}

/** Whether a tag, enum, flag, count or timestamp is really one, and so can carry nothing. */
export function isHarmlessCode(value: Json): boolean {
  if (typeof value === 'string') return TAGS.has(value) || isStateName(value) || TIMESTAMP.test(value);
  return typeof value === 'boolean' || (Number.isInteger(value) && Math.abs(Number(value)) <= LARGEST_HARMLESS_NUMBER);
}

/** Either alphabet, padded or not, perhaps in lines. Decoders differ on anything else, and on what follows padding. */
function isBase64(text: string): boolean {
  const end = text.search(NOT_BASE64);
  return end < 0 || /^={1,2}\r?\n?$/.test(text.slice(end));
}
