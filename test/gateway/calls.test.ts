import { afterAll, beforeAll, expect, test } from 'vitest';
import { startAgent, textOf } from '../support/agents.js';
import { collect } from '../support/clients.js';
import { OPEN_POLICY, startGateway } from '../support/gateway.js';

let gateway;
let support;
let stranger;

beforeAll(async () => {
  [support, stranger] = await Promise.all([startAgent({ name: 'support' }), startAgent({ name: 'stranger' })]);
  gateway = await startGateway({
    agents: {
      planner: { side: 'internal' },
      support: { side: 'internal', ...support.config },
      stranger: { side: 'external', ...stranger.config },
    },
    policy: {
      ...OPEN_POLICY,
      flows: [{ id: 'mask', from: 'own', to: { side: 'external' }, redact: [{ detect: 'pii', with: 'mask' }] }],
    },
  });
});

afterAll(() => Promise.all([gateway.stop(), support.close(), stranger.close()]));

test('a request to a stranger is masked, and recorded before it is sent', async () => {
  stranger.execute = ({ text }) => `${text}, after ${gateway.records({ event: 'request', to: 'stranger' }).length}`;
  const client = await gateway.client('planner', 'stranger');
  expect(await client.ask('mail ana@example.com')).toBe('mail [EMAIL], after 1');
  expect(gateway.records({ event: 'request', to: 'stranger' })).toMatchObject([
    { from: 'planner', fromTier: 'own', toTier: 'untrusted', rules: ['all', 'mask'], changes: [{ kind: 'email' }] },
  ]);
});

test('our reply to a stranger is masked in a stream, and when the task is read again', async () => {
  support.execute = ({ chunks }) => chunks(['mail ana.', 'ruiz@example.com', ' today']);
  const client = await gateway.client('stranger', 'support');
  const events = await collect(client.stream('whom do I write to?'));
  const chunks = events.filter((event) => event.artifactUpdate).map((event) => textOf(event.artifactUpdate.artifact));
  expect(chunks.join('')).toBe('mail [EMAIL] today');
  expect(JSON.stringify(await client.getTask(events[0].task.id))).not.toContain('ruiz');
});
