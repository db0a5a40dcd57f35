import { afterAll, beforeAll, expect, test } from 'vitest';
import { startAgent } from '../support/agents.js';
import { collect, connect } from '../support/clients.js';
import { startGateway } from '../support/gateway.js';
import { startWebhook } from '../wire/wires.js';

let gateway;
let desk;
let old;
let webhook;
const clients = {};

beforeAll(async () => {
  const execute = ({ status }) => status('input-required', 'and?');
  [desk, old, webhook] = await Promise.all([startAgent({ execute }), startAgent({ execute }), startWebhook()]);
  const callers = { planner: 'internal', colleague: 'internal', acme: 'external', rival: 'external' };
  gateway = await startGateway({
    agents: {
      ...Object.fromEntries(Object.entries(callers).map(([name, side]) => [name, { side }])),
      desk: { side: 'internal', ...desk.config },
      old: { side: 'internal', ...old.config, adoptTasks: 'planner' },
    },
    config: { egress: { allow: '127.0.0.1/32' } },
  });
  for (const name of Object.keys(callers)) clients[name] = await gateway.client(name, 'desk');
});

afterAll(() => Promise.all([gateway.stop(), desk.close(), old.close(), webhook.close()]));

const saying = (ids) => ({ parts: [{ text: 'more' }], ...ids });

test("another caller's task does not exist, whatever is asked of it, also after a restart", async () => {
  const { task } = await clients.acme.send('mine');
  const { id } = await clients.acme.createPush({ taskId: task.id, url: webhook.url });
  await gateway.stop();
  await gateway.restart();
  const asked = desk.requests.length;
  for (const other of [clients.rival, clients.planner]) {
    for (const attempt of [
      () => other.getTask(task.id),
      () => other.cancelTask(task.id),
      () => collect(other.subscribe(task.id)),
      () => other.send(saying({ taskId: task.id })),
      () => other.send(saying({ referenceTaskIds: [task.id] })),
      () => other.createPush({ taskId: task.id, url: webhook.url }),
      () => other.getPush(task.id, id),
      () => other.listPush(task.id),
      () => other.deletePush(task.id, id),
    ]) {
      await expect(attempt()).rejects.toThrow(/not found/i);
    }
  }
  expect(desk.requests).toHaveLength(asked);
  expect((await clients.acme.getPush(task.id, id)).url).toBe(webhook.url);
});

test("a list shows its caller's tasks, and counts no others", async () => {
  const { task } = await clients.colleague.send('mine');
  await clients.rival.send('theirs');
  expect(await clients.colleague.listTasks()).toMatchObject({ tasks: [{ id: task.id }], totalSize: 1 });
});

test('our own agents may share a context, and an outsider joins none', async () => {
  const [ours, theirs] = [(await clients.planner.send('a')).task, (await clients.acme.send('b')).task];
  expect((await clients.colleague.send(saying({ contextId: ours.contextId }))).task.contextId).toBe(ours.contextId);
  for (const { contextId } of [ours, theirs])
    await expect(clients.rival.send(saying({ contextId }))).rejects.toThrow('CALL_DENIED');
});

test("a task that is older than the gateway is nobody's, unless `adoptTasks` names someone", async () => {
  const [atDesk, atOld] = await Promise.all(
    [desk, old].map(async ({ url }) => (await (await connect(url)).send('early')).task),
  );
  await expect(clients.planner.getTask(atDesk.id)).rejects.toThrow(/not found/i);
  await expect((await gateway.client('colleague', 'old')).getTask(atOld.id)).rejects.toThrow(/not found/i);
  expect((await (await gateway.client('planner', 'old')).getTask(atOld.id)).id).toBe(atOld.id);
});

test.each([
  [undefined, 'made-up'],
  ['one', undefined],
  ['one', 'two'],
])("an agent may ignore tenants, so what is made for %s is no one else's for %s", async (made, tried) => {
  const send = (caller, tenant, ids) => {
    const message = { messageId: crypto.randomUUID(), role: 'ROLE_USER', ...saying(ids) };
    return gateway.rpc(
      caller,
      'desk',
      { method: 'SendMessage', params: { tenant, message } },
      { 'a2a-version': '1.0' },
    );
  };
  const { id, contextId } = (await send('acme', made)).result.task;
  expect((await send('rival', tried, { contextId })).refusal.reason).toBe('CALL_DENIED');
  expect((await send('rival', tried, { referenceTaskIds: [id] })).error.message).toBe('Task not found');
  expect((await send('acme', tried, { contextId })).result.task.contextId).toBe(contextId);
});
