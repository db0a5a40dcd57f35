// The way of a call. A step that throws refuses the call, and nothing after it runs.
import { Call } from './call.js';
import type { Inbound } from './ends.js';
import type { Gateway } from './services.js';
import { auditRequest } from './steps/audit-request.js';
import { checkChain } from './steps/check-chain.js';
import { classifyBoth } from './steps/classify-both.js';
import { decide } from './steps/decide.js';
import { findParent } from './steps/find-parent.js';
import { forward } from './steps/forward.js';
import { identifyCaller } from './steps/identify-caller.js';
import { parse } from './steps/parse.js';
import { refuse } from './steps/refuse.js';
import { returnAnswer } from './steps/return-answer.js';
import { shapeRequest } from './steps/shape-request.js';

export async function carry(gateway: Gateway, inbound: Inbound): Promise<void> {
  const call = new Call(gateway, inbound);
  try {
    const identified = await identifyCaller(call);
    const parsed = await parse(identified);
    const classified = await classifyBoth(parsed);
    const placed = await findParent(classified);
    const decided = await decide(placed);
    const admitted = await checkChain(decided);
    const shaped = await shapeRequest(admitted);
    await auditRequest(shaped);
    const forwarded = await forward(shaped);
    await returnAnswer(forwarded);
  } catch (error) {
    await refuse(call, error);
  } finally {
    call.end();
  }
}
