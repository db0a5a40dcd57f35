// What the A2A TCK expects of an agent, and so of the gateway in front of one.
import { expect, onTestFinished, test } from 'vitest';
import { startAgent } from '../support/agents.js';
import { startGateway } from '../support/gateway.js';

const V1 = { 'a2a-version': '1.0' };

async function start({ agent: options = {}, settings = {} }) {
  const agent = await startAgent(options);
  onTestFinished(() => agent.close());
  const gateway = await startGateway({
    agents: {
      planner: { side: 'internal' },
      other: { side: 'internal' },
      sut: { side: 'internal', ...agent.config, ...settings },
    },
  });
  onTestFinished(() => gateway.stop());
  return { agent, gateway };
}

test.each([
  { pushNotifications: false, code: -32003 },
  { pushNotifications: true, code: -32001 },
])(
  "with pushNotifications $pushNotifications, a webhook on a missing task or another's is $code",
  async ({ pushNotifications, code }) => {
    const { agent, gateway } = await start({
      agent: { card: { capabilities: { pushNotifications } }, execute: ({ status }) => status('working') },
    });
    const message = { messageId: 'first', role: 'ROLE_USER', parts: [{ text: 'hello' }] };
    const { result } = await gateway.rpc('other', 'sut', { method: 'SendMessage', params: { message } }, V1);

    for (const taskId of ['missing', result.task.id]) {
      const call = (method, params) => gateway.rpc('planner', 'sut', { method, params }, V1);
      expect((await call('CreateTaskPushNotificationConfig', { taskId, url: agent.url })).error.code).toBe(code);
      expect((await call('GetTask', { id: taskId })).error.code).toBe(-32001);
    }
    expect(agent.requests).toHaveLength(1);
  },
);

async function cardOf(gateway, headers = {}) {
  const response = await fetch(`${gateway.urlOf('planner', 'sut')}.well-known/agent-card.json`, { headers });
  return response.json();
}

test('cardVersion gives a plain 1.0 card to a reader that names no version', async () => {
  const { gateway } = await start({ settings: { cardVersion: '1.0' } });
  const card = await cardOf(gateway);
  expect(card).toEqual(await cardOf(gateway, V1));
  expect(card).not.toHaveProperty('url');
  expect(await cardOf(gateway, { 'a2a-version': '0.3' })).toHaveProperty('protocolVersion', '0.3.0');
});

test.each([
  { scheme: '', isAlone: true, url: /^127\.0\.0\.1:[1-9]\d*$/ },
  { scheme: 'http://', isAlone: true, url: /^http:\/\/127\.0\.0\.1:[1-9]\d*$/ },
  { scheme: 'http://', isAlone: false, url: /^127\.0\.0\.1:0\d+$/ },
])('where the agent writes $scheme, alone $isAlone, 0.3 gRPC is at $url', async ({ scheme, isAlone, url }) => {
  const agent = await startAgent({ version: '0.3', bindings: ['jsonrpc', 'grpc'] });
  agent.card.additionalInterfaces[1].url = scheme + agent.urls.grpc;
  onTestFinished(() => agent.close());
  const sut = { side: 'internal', ...agent.config };
  const gateway = await startGateway({
    agents: {
      planner: { side: 'internal' },
      sut,
      ...(!isAlone && { second: { side: 'internal', url: `${agent.url}/second` } }),
    },
  });
  onTestFinished(() => gateway.stop());
  const { additionalInterfaces } = await cardOf(gateway);
  expect(additionalInterfaces.find(({ transport }) => transport === 'GRPC').url).toMatch(url);
});
