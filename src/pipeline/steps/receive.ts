// The body is taken in, and waits for its turn as bytes.

import { accountOf } from '../../features/tasks/owners.js';
import { ANONYMOUS } from '../../party.js';
import type { Gateway } from '../../server/services.js';
import type { Setup } from '../../server/setup.js';
import type { Identified } from '../findings.js';

const ENOUGH_TO_REFUSE = 256 * 1024;

export async function receive({ services, setup }: Gateway<'tickBatch'>, call: Identified): Promise<void> {
  await call.inbound.receive?.(isUnwelcome(setup, call) ? ENOUGH_TO_REFUSE : undefined);
  const turn = services.tickBatch.turnOfBody(accountOf(call.caller), call.inbound.bytes);
  if (turn) await turn;
}

/** With no rule for it, the whole internet cannot make the gateway parse large bodies. */
function isUnwelcome({ policy }: Setup, { caller, recorder }: Identified): boolean {
  return (
    !caller.agent && !recorder.observing && !policy.calls.some(({ parties }) => parties[0].agent?.includes(ANONYMOUS))
  );
}
