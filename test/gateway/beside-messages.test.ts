// What moves beside messages: cards, the headers of a stream, and notifications.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startAgent } from '../support/agents.js';
import { OPEN_POLICY, startGateway } from '../support/gateway.js';
import { envelope, sendJson, startRawAgent } from '../support/raw-agent.js';
import { startWebhook } from '../wire/wires.js';

const THROWS = 'data[0].amount > 100';
const withFlow = (rule) => ({ ...OPEN_POLICY, flows: [{ id: 'back', from: { agent: 'desk' }, to: 'any', ...rule }] });
const change = (policy) => gateway.change({ 'policies/policy.yaml': policy });
const message = () => ({ messageId: crypto.randomUUID(), role: 'ROLE_USER', parts: [{ text: 'go' }] });
let gateway;
let desk;
let front;
let lister;

beforeAll(async () => {
  desk = await startAgent({
    card: { description: 'Write to ana@example.com' },
    execute: ({ status }) => status('input-required', 'and?'),
  });
  // The SDK sets no header of its own on a stream.
  front = createServer((_req, res) => {
    res.writeHead(200, { 'content-type': 'text/event-stream', 'x-desk': 'seven' });
    res.end(`data: ${JSON.stringify({ jsonrpc: '2.0', id: 1, result: { message: message() } })}\n\n`);
  });
  await once(front.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${front.address().port}`;
  const supportedInterfaces = [{ url: origin, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }];
  const streamer = await startAgent({ card: { supportedInterfaces } });
  front.on('close', streamer.close);
  lister = await startRawAgent();
  gateway = await startGateway({
    agents: {
      planner: { side: 'internal' },
      lister: { side: 'internal', ...lister.config, adoptTasks: 'planner' },
      desk: { side: 'internal', ...desk.config },
      streamer: { side: 'internal', url: streamer.url, origins: [origin] },
    },
    config: { egress: { allow: '127.0.0.1/32' } },
  });
});

afterAll(() => Promise.all([gateway.stop(), desk.close(), lister.close(), front.close().closeAllConnections()]));

test.each([
  [{ when: THROWS, redact: { detect: 'email' } }, 'Write to [EMAIL]'],
  [{ when: 'size(data) > 0', redact: { detect: 'email' } }, 'Write to ana@example.com'],
  [{ when: THROWS, deny: true }, 'Write to ana@example.com'],
  [{ deny: true }, undefined],
])('a card under %j', async (rule, description) => {
  await change(withFlow(rule));
  const response = await fetch(`${gateway.urlOf('planner', 'desk')}.well-known/agent-card.json`);
  expect((await response.json()).description).toBe(description);
});

test.each([
  [{ mark: 'seen' }, 'seven'],
  [{ deny: true }, null],
  [{ when: THROWS, downscope: { headers: 'x-other' } }, null],
])("a stream's headers under %j", async (rule, header) => {
  await change(withFlow({ ...rule, from: { agent: 'streamer' } }));
  const call = { method: 'SendStreamingMessage', params: { message: message() } };
  const { headers } = await gateway.rpc('planner', 'streamer', call, { 'a2a-version': '1.0' });
  expect([headers.get('content-type'), headers.get('x-desk')]).toEqual(['text/event-stream', header]);
});

test('a subscriber that loses `push` is notified no more, and can bring no new webhook in either version', async () => {
  await change(OPEN_POLICY);
  const webhook = await startWebhook();
  onTestFinished(webhook.close);
  const client = await gateway.client('planner', 'desk');
  const { task } = await client.send('begin');
  await client.createPush({ taskId: task.id, url: webhook.url });
  const goOn = () => client.send({ taskId: task.id, parts: [{ text: 'more' }] });
  await goOn();
  await expect.poll(() => webhook.received.at(-1)?.body.statusUpdate?.status.state).toMatch(/INPUT_REQUIRED/);

  await change({
    ...OPEN_POLICY,
    calls: [...OPEN_POLICY.calls, { id: 'no', caller: 'any', callee: 'any', deny: 'push' }],
  });
  const received = webhook.received.length;
  await goOn();
  await expect.poll(() => gateway.records({ event: 'push', reason: 'CALL_DENIED' })).not.toEqual([]);
  expect(webhook.received).toHaveLength(received);

  const old = { kind: 'message', messageId: 'm', role: 'user', parts: [{ kind: 'text', text: 'go' }] };
  for (const [method, params] of [
    ['SendMessage', { message: message(), configuration: { taskPushNotificationConfig: { url: webhook.url } } }],
    ['message/send', { message: old, configuration: { pushNotificationConfig: { url: webhook.url } } }],
  ]) {
    expect((await gateway.rpc('planner', 'desk', { method, params })).refusal.reason).toBe('CALL_DENIED');
  }
});

test('notifications to a slow webhook count against `limits.openCalls`', async () => {
  const [agent, waiting] = [await startRawAgent(), []];
  const slow = createServer((_req, res) => waiting.push(res)).listen(0, '127.0.0.1');
  await once(slow, 'listening');
  const small = await startGateway({
    agents: { planner: { side: 'internal' }, agent: { side: 'internal', ...agent.config } },
    config: { egress: { allow: '127.0.0.1/32' }, limits: { openCalls: 2 } },
  });
  onTestFinished(() => Promise.all([small.stop(), agent.close(), slow.close()]));
  const configuration = { taskPushNotificationConfig: { url: `http://127.0.0.1:${slow.address().port}` } };
  await small.rpc('planner', 'agent', { method: 'SendMessage', params: { message: message(), configuration } });
  const { url, token } = JSON.parse(agent.requests[0].body).params.configuration.taskPushNotificationConfig;
  const headers = { 'content-type': 'application/json', 'x-a2a-notification-token': token };
  const push = async () =>
    (await fetch(url, { method: 'POST', headers, body: JSON.stringify({ message: message() }) })).status;

  const open = [push(), push()];
  await expect.poll(() => waiting).toHaveLength(2);
  expect(await push()).toBe(429);
  for (const res of waiting) res.end();
  expect(await Promise.all(open)).toEqual([200, 200]);
});

test.each([
  [{ redact: { detect: 'email' } }, /"\[EMAIL\]"/],
  [{ deny: true }, /CONTENT_BLOCKED/],
])('a list is under %j if a condition holds for one of its tasks', async (rule, seen) => {
  const tasks = ['plain', 'bo@example.com', 'plain'].map((name, at) => {
    return { id: `t${at}`, contextId: 'c', status: { state: 'TASK_STATE_COMPLETED' }, metadata: { class: name } };
  });
  lister.answer = (res) => sendJson(res, envelope({ tasks }));
  const when = 'has(metadata.class) && metadata.class != "plain"';
  await change(withFlow({ from: { agent: 'lister' }, when, ...rule }));
  const { text } = await gateway.rpc('planner', 'lister', { method: 'ListTasks', params: {} });
  expect(text).toMatch(seen);
  expect(text).not.toContain('bo@');
});
