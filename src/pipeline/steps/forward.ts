// The call is sent once. Whatever becomes of it, it is not sent again.

import { isSend } from '../../a2a/exchange.js';
import { rootOf } from '../../a2a/place.js';
import { NO_CONTENTS } from '../../a2a/walk.js';
import { accountOf } from '../../features/tasks/owners.js';
import { Refusal } from '../../refusal.js';
import type { Cleared } from '../../release/release.js';
import type { Gateway } from '../../server/services.js';
import { isOutage, OutcomeUnknown } from '../../transport/outbound/failure.js';
import type { Forwarding } from '../../transport/transport.js';
import { endOfTurn } from '../../yield-to-event-loop.js';
import type { Forwarded, Released } from '../findings.js';
import { pairOf } from './check-target.js';
import { delegationOf } from './release-request.js';

const UNAUTHORIZED = 401;

export async function forward(
  { services, setup }: Gateway<'upstream' | 'tickBatch' | 'openCalls' | 'breaker'>,
  call: Released,
  sent: Cleared<Forwarding>,
): Promise<Pick<Forwarded, 'answer'>> {
  const { callee, endpoint } = call;
  const { dialer, config, credentials } = setup;
  const outbound = services.upstream.callAgent({
    sent,
    interface: endpoint,
    agent: callee.agent,
    callee: callee.party,
    dialer,
    limits: config.limits,
  });
  const noticeRejection = (status: number | undefined) => {
    if (status === UNAUTHORIZED) credentials.rejected(callee.agent, delegationOf(call));
  };
  services.openCalls.forwarding(call);
  call.atEnd(() => outbound.abort());
  // A caller that gives up waiting will try again, and must then find the first answer, or a stream's first event.
  if (!call.lease) call.endWithCaller();
  try {
    const answer = await outbound.answer;
    call.forwarded = true;
    services.breaker.answered(pairOf(call));
    const reply = 'reply' in answer ? answer.reply : undefined;
    noticeRejection(reply?.status);
    if (!reply || isSend(call.request)) Object.assign(call, withoutRequest(call));
    await ((reply && services.tickBatch.turnOfBody(accountOf(call.caller), reply.bytes)) ?? endOfTurn());
    return { answer };
  } catch (error) {
    call.forwarded = error instanceof OutcomeUnknown;
    if (error instanceof Refusal) noticeRejection(error.status);
    if (error instanceof Refusal && isOutage(error)) services.breaker.failed(pairOf(call));
    throw error;
  }
}

/** A request may be large, and its call outlives it: a stream by hours, any other until the next full collection. */
function withoutRequest({ request }: Released): Partial<Released> {
  const payload = { type: request.payload.type, dialect: request.payload.dialect, body: {} };
  return { request: { ...request, payload }, contents: NO_CONTENTS, subject: rootOf(payload), sent: undefined };
}
