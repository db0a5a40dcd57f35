// The steps of a call, in order. Each returns what it has found. One that throws refuses the call, and nothing after it
// runs. Three steps can answer the call without the agent; like the agent's own answer, theirs pass `release`.

import { prepareHandoff } from '../features/handoffs/prepare-handoff.js';
import { findTask } from '../features/holds/find-task.js';
import { answerFromHold } from '../features/holds/held-task.js';
import { holdCall } from '../features/holds/hold-call.js';
import { answerRepeat } from '../features/idempotency/answer-repeat.js';
import type { Gateway } from '../server/services.js';
import type { Inbound } from '../transport/transport.js';
import { Call } from './call.js';
import type { Allowed, Decided, Identified, Parsed, Prepared } from './findings.js';
import { checkChain } from './steps/check-chain.js';
import { checkTarget } from './steps/check-target.js';
import { classifyBoth } from './steps/classify-both.js';
import { decide } from './steps/decide.js';
import { findParent } from './steps/find-parent.js';
import { forward } from './steps/forward.js';
import { identifyCaller } from './steps/identify-caller.js';
import { parse } from './steps/parse.js';
import { receive } from './steps/receive.js';
import { refuse } from './steps/refuse.js';
import { releaseRequest } from './steps/release-request.js';
import { returnAnswer } from './steps/return-answer.js';

const add = Object.assign;

export async function carry(gateway: Gateway, inbound: Inbound): Promise<Call> {
  const call = new Call(gateway, inbound);
  try {
    const identified = add(call, await identifyCaller(gateway, call));
    await receive(gateway, identified);
    await takeSteps(gateway, identified);
  } catch (error) {
    await refuse(gateway, call, error);
  } finally {
    call.end();
    inbound.letGo?.();
  }
  return call;
}

/** It starts after the waiting. A function that has waited is in V8's old generation, and would take the payload there. */
async function takeSteps(gateway: Gateway, call: Identified): Promise<void> {
  const parsed = add(call, await parse(gateway, call));
  const located = add(parsed, await findTask(gateway, parsed));
  const decided = await authorizeCall(gateway, located);
  if (decided.held) return answerFromHold(gateway, decided, decided.held);
  const allowed = add(decided, await checkTarget(gateway, decided));
  if (await answerRepeat(gateway, allowed)) return;
  const prepared =
    gateway.setup.handoffs && !call.recorder.observing ? await prepareOrRoute(gateway, allowed) : allowed;
  const admitted = add(prepared, await checkChain(gateway, prepared));
  if (await holdCall(gateway, admitted)) return;
  const released = add(admitted, await releaseRequest(gateway, admitted));
  const forwarded = add(released, await forward(gateway, released, released.sent));
  await returnAnswer(gateway, forwarded);
}

async function authorizeCall(gateway: Gateway, call: Parsed): Promise<Decided> {
  const classified = add(call, await classifyBoth(gateway, call));
  const placed = add(classified, await findParent(gateway, classified));
  return add(placed, decide(gateway, placed));
}

/** A call whose handoff fails may go to a fallback agent, whose own rules then decide. */
async function prepareOrRoute(gateway: Gateway, call: Allowed): Promise<Prepared> {
  const { fallback, ...preparation } = await prepareHandoff(gateway, call);
  if (fallback === undefined) return add(call, preparation);
  const decided = await authorizeCall(gateway, add(call, { target: { agent: fallback }, routed: true }));
  return prepareOrRoute(gateway, add(decided, await checkTarget(gateway, decided)));
}
