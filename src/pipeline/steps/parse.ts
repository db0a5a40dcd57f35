// From here on there is only what was parsed: the bytes that came are never sent on.

import { ambiguous } from '../../a2a/ambiguity.js';
import type { Request } from '../../a2a/exchange.js';
import { isSend } from '../../a2a/exchange.js';
import { LARGE } from '../../a2a/large/slices.js';
import { type Place, rootOf } from '../../a2a/place.js';
import { OPERATIONS } from '../../a2a/protocol.js';
import { walk, walkInTurns } from '../../a2a/walk.js';
import { accountOf } from '../../features/tasks/owners.js';
import type { Gateway } from '../../server/services.js';
import type { Identified, ParsedRequest } from '../findings.js';

export async function parse({ services, setup }: Gateway<'openCalls'>, call: Identified): Promise<ParsedRequest> {
  const { target, request } = await call.inbound.read();
  call.recorder.notes.operation = request.operation;
  call.recorder.notes.bytes = call.inbound.bytes;
  const { streams } = OPERATIONS[request.operation];
  if (streams) {
    call.atEnd(services.openCalls.enter(accountOf(call.caller), 'openStreams', setup.config.limits));
  }
  // From here on the call counts for its pair, so that calls which hang at one agent keep nobody from the others.
  const pair = `${accountOf(call.caller)} ${'agent' in target ? target.agent : '/via'}`;
  call.leaveCalls();
  const leaveCalls = services.openCalls.enter(pair, 'openCalls', setup.config.limits);
  call.atEnd(leaveCalls);
  const contents = (call.inbound.bytes ?? 0) > LARGE ? await walkInTurns(request.payload) : walk(request.payload);
  return { leaveCalls, asked: target, target, streams, request, contents, subject: subjectOf(request) };
}

/** A call about a task must name it, or no owner could be checked. */
function subjectOf(request: Request): Place {
  const params = rootOf(request.payload);
  if (isSend(request)) {
    const message = params.child('message');
    if (!message) throw ambiguous('message', 'is missing');
    return message;
  }
  if (params.shape.byName.has('taskId') && params.get('taskId') === undefined)
    throw ambiguous("the task's id", 'is missing');
  return params;
}
