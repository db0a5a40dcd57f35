import type { Json } from './json.js';
import type { Place } from './place.js';
import type { Dialect } from './protocol.js';

/** In the order of their protobuf numbers. */
export const STATES = [
  'unknown',
  'submitted',
  'working',
  'completed',
  'failed',
  'canceled',
  'input-required',
  'rejected',
  'auth-required',
] as const;

export type TaskState = (typeof STATES)[number];

/** A paused task waits for its caller; an ended one never changes again. */
export type Phase = 'working' | 'paused' | 'ended';

export function stateName(state: TaskState, dialect: Dialect): string {
  if (dialect === '0.3-jsonrpc') return state;
  if (state === 'unknown') return 'TASK_STATE_UNSPECIFIED';
  if (state === 'canceled' && dialect === '0.3-proto') return 'TASK_STATE_CANCELLED';
  return `TASK_STATE_${state.toUpperCase().replace('-', '_')}`;
}

const STATE_OF = new Map<Json | undefined, TaskState>(
  STATES.flatMap((state, number) =>
    [number, state, stateName(state, '1.0'), stateName(state, '0.3-proto')].map((name) => [name, state] as const),
  ),
);

export function isStateName(text: string): boolean {
  return STATE_OF.has(text);
}

/** Reads a state by its name in any dialect, or by its number. */
export function readState(value: Json | undefined): TaskState {
  return STATE_OF.get(value) ?? 'unknown';
}

/** The state of a task or a status event; `undefined` for anything else. */
export function stateOf(place: Place): TaskState | undefined {
  const status = place.child('status');
  return status && readState(status.get('state'));
}

export function phaseOf(state: TaskState): Phase {
  if (state === 'input-required' || state === 'auth-required') return 'paused';
  return state === 'submitted' || state === 'working' || state === 'unknown' ? 'working' : 'ended';
}

/** Whether a message is the caller's own words, as opposed to the agent's. */
export function isFromUser(message: Place): boolean {
  const role = message.get('role');
  return role === 'ROLE_USER' || role === 'user' || role === 1;
}
