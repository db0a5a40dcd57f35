import type { Hold } from '../../handoff/holds/hold.js';
import type { Gateway } from '../services.js';

export function recordHold({ services, setup }: Gateway, hold: Hold, operation: string, by?: string): Promise<void> {
  const { id, state, call, root, from, to, terms } = hold;
  const facts = { hold: id, state, by };
  const about = { call, root, from, to, rules: terms.rules, revision: setup.policy.revision };
  return services.audit.append({ event: 'hold', outcome: 'recorded', operation, ...about, facts });
}
