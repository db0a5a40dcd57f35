import { onTestFinished } from 'vitest';
import { say } from '../support/fleet.js';
import { startGateway } from '../support/gateway.js';
import { startRawAgent } from '../support/raw-agent.js';

/** A gateway for one test, before an `agent` that the test makes misbehave and a `sound` one. */
export async function setUp(options = {}) {
  const [agent, sound] = await Promise.all([startRawAgent(), startRawAgent()]);
  const agents = {
    planner: { side: 'internal' },
    other: { side: 'internal' },
    acme: { side: 'external' },
    agent: { side: 'internal', ...agent.config },
    sound: { side: 'internal', ...sound.config },
  };
  const gateway = await startGateway({ agents, ...options });
  onTestFinished(() => Promise.all([gateway.stop(), agent.close(), sound.close()]));
  return {
    gateway,
    agent,
    ask: (text = 'go', callee = 'agent', caller = 'planner') => say(gateway, caller, callee, text),
  };
}
