// What policy is told about an agent: the configuration's word, and what its card has proved.
import type { AgentConfig } from '../../config/agents.js';
import type { Evidence } from '../../party.js';
import type { Appraisal } from './appraise.js';

/** An agent's evidence with no card. An unlisted agent's name is its base URL. */
export function bareEvidence(name: string, agent?: AgentConfig, url = agent?.url): Evidence {
  return {
    name,
    side: agent?.side ?? 'external',
    labels: agent?.labels ?? {},
    origin: url === undefined ? undefined : new URL(url).origin,
    authenticated: agent !== undefined,
    pinned: false,
    signedBy: [],
  };
}

export function evidenceOf(
  bare: Evidence,
  { pinned, signatures }: Appraisal,
  servedFrom: string | undefined,
): Evidence {
  // An open redirect on a trusted origin must not lend that origin to a stranger's card.
  const origin = bare.authenticated || servedFrom === bare.origin ? bare.origin : undefined;
  return { ...bare, origin, pinned, signedBy: signatures.map(({ signer }) => signer) };
}
