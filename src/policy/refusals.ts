// The refusals that policy makes. Their messages tell an outsider nothing of the policy; the details are for our own.
import type { Party } from '../party.js';
import { Refusal } from '../refusal.js';

export function callDenied(detail: string, rules: readonly string[] = []): Refusal {
  return new Refusal('CALL_DENIED', 'this call is not allowed', { detail, rules });
}

export function flowDenied(from: Party, to: Party, rules: readonly string[]): Refusal {
  const detail = `this content may not go from ${describe(from)} to ${describe(to)}`;
  return new Refusal('CONTENT_BLOCKED', 'this content may not pass', { detail, rules });
}

export function noWayOut(from: Party, to: Party): Refusal {
  return callDenied(
    `no flow rule covers content from ${describe(from)} to ${describe(to)}; \`unmatchedFlows\` is deny`,
  );
}

export function conditionsFailed(failures: readonly { rule: string; failure: string }[]): Refusal {
  return callDenied(
    failures.map(({ rule, failure }) => `the condition of ${rule} failed: ${failure}`).join('; '),
    failures.map(({ rule }) => rule),
  );
}

export function describe({ name, tier }: Party): string {
  return `${name} (${tier})`;
}
