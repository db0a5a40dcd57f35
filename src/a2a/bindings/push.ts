/** The body of a push notification: in 1.0 one wrapped event, in 0.3 a bare task, whatever the binding. */
import { Refusal } from '../../refusal.js';
import { isObject, type Json, stringifyJson } from '../json.js';
import type { Payload, Wire } from '../protocol.js';
import { SHAPES } from '../shapes.js';
import { translatePayload } from '../translate/payload.js';

export function readPushBody(body: Json): Payload {
  if (isObject(body)) {
    const bare = typeof body.kind === 'string' || isObject(body.status);
    if (bare) return { type: 'response', dialect: '0.3-jsonrpc', body };
    const wrapped = Object.keys(body).some((key) => SHAPES['1.0'].response.bySpelling.has(key));
    if (wrapped) return { type: 'response', dialect: '1.0', body };
  }
  throw new Refusal('MALFORMED', 'a push notification must be a task, a message or an event');
}

export function writePushBody(payload: Payload, subscriber: Wire): { body: string; contentType: string } {
  const current = subscriber.version === '1.0';
  const { body } = translatePayload(payload, current ? '1.0' : '0.3-jsonrpc');
  return { body: stringifyJson(body), contentType: current ? 'application/a2a+json' : 'application/json' };
}
