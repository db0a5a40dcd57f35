// A task's marks go with it, by whichever way its caller comes to see it.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startAgent } from '../support/agents.js';
import { keyOf, OPEN_POLICY, startGateway } from '../support/gateway.js';
import { latch } from '../support/latch.js';
import { startWebhook } from '../wire/wires.js';

const redact = { detect: 'email', with: 'mask' };
const flows = [
  { id: 'by-request', from: 'any', to: { agent: 'desk' }, when: 'size(data) > 0', mark: 'private' },
  { id: 'kept', from: 'any', to: { agent: 'desk' }, episodes: { ttl: '1h' } },
  { id: 'by-records', from: { agent: 'records' }, to: 'any', mark: 'private' },
  { id: 'mask', from: 'own', to: { side: 'external' }, when: '"private" in marks', redact },
];
let gateway;
let desk;
let records;
let webhook;
let client;

beforeAll(async () => {
  [desk, records, webhook] = await Promise.all([startAgent(), startAgent(), startWebhook()]);
  gateway = await startGateway({
    agents: {
      acme: { side: 'external' },
      desk: { side: 'internal', ...desk.config },
      records: { side: 'internal', ...records.config },
    },
    policy: { ...OPEN_POLICY, flows },
    config: { egress: { allow: '127.0.0.1/32' } },
  });
  client = await gateway.client('acme', 'desk');
});

afterAll(() => Promise.all([gateway.stop(), desk.close(), records.close(), webhook.close()]));

test('a mark that the agent met on its way holds in a list, and in the episode', async () => {
  desk.execute = async ({ status }) => {
    await (await gateway.client('desk', 'records')).ask('look it up');
    status('completed', 'It is ana@example.com');
  };
  await client.send('Who is it?');
  const episodes = await fetch(`${gateway.external}/episodes`, { headers: { 'x-api-key': keyOf('acme') } });
  for (const seen of [JSON.stringify(await client.listTasks()), await episodes.text()]) {
    expect(seen).toContain('It is [EMAIL]');
    expect(seen).not.toContain('ana@');
  }
});

test('a notification that comes before the first reply has the marks of its call', async () => {
  const { promise, resolve } = latch();
  desk.execute = ({ status }) => {
    status('working', 'Asking bo@example.com now');
    return promise;
  };
  const configuration = { taskPushNotificationConfig: { url: webhook.url } };
  const sending = client.send([{ data: { case: 7 } }], { configuration });
  await expect.poll(() => JSON.stringify(webhook.received)).toContain('Asking');
  resolve('done');
  await sending;
  expect(JSON.stringify(webhook.received)).toContain('Asking [EMAIL]');
  expect(JSON.stringify(webhook.received)).not.toContain('bo@');
});
