// Every client of both SDKs calls every server of both, in every operation, while a rule masks addresses both ways.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startAgent, textOf } from '../support/agents.js';
import { collect } from '../support/clients.js';
import { startGateway } from '../support/gateway.js';
import { MASKING_POLICY, startWebhook, WIRES } from './wires.js';

const CALLERS = 'ana@example.com';
const AGENTS = 'bob@example.com';
const LATER = { configuration: { returnImmediately: true } };
const PATIENTLY = { timeout: 20_000 };

const agents = {};
let gateway;
let webhook;
let finishWork;

async function execute({ text, message, status, artifact, chunks, canceled }) {
  if (text.startsWith('echo')) return [...message.parts, { text: AGENTS }];
  if (text === 'chunks') return chunks(['mail bob@', 'example.com', ' today']);
  status('working', `asking ${AGENTS}, `);
  artifact(`draft for ${AGENTS}, `, { artifactId: 'draft', lastChunk: true });
  await Promise.race([canceled, new Promise((resolve) => (finishWork = resolve))]);
  return `done, says ${AGENTS}`;
}

beforeAll(async () => {
  const extendedCard = { description: `Write to ${AGENTS}` };
  for (const { name, version, binding } of WIRES) {
    agents[name] = await startAgent({ name, version, bindings: [binding], execute, extendedCard });
  }
  webhook = await startWebhook();
  const callees = Object.entries(agents).map(([name, { config }]) => [name, { side: 'external', ...config }]);
  gateway = await startGateway({
    agents: { planner: { side: 'internal' }, ...Object.fromEntries(callees) },
    policy: MASKING_POLICY,
    config: { egress: { allow: ['127.0.0.1/32'] } },
  });
});

afterAll(() => Promise.all([gateway.stop(), webhook.close(), ...Object.values(agents).map((agent) => agent.close())]));

const CELLS = WIRES.flatMap((from) => WIRES.map((to) => [from.name, to.name, from, to]));

describe.each(CELLS)('a %s client and a %s agent', (fromName, toName, from, to) => {
  let client;
  beforeAll(async () => {
    client = await gateway.client('planner', toName, from);
  });

  async function workingTask() {
    const { task } = await client.send(`work for ${CALLERS}`, LATER);
    await expect.poll(async () => textOf(await client.getTask(task.id)), PATIENTLY).toContain('draft');
    return task.id;
  }

  test('send every kind of part', async () => {
    // The 0.3 SDK's own gRPC codec can neither write nor read a null.
    const nested = [fromName, toName].includes('grpc-03') ? [true] : [null, true];
    const raw = Buffer.from(`to ${CALLERS}`).toString('base64');
    const { message } = await client.send([
      `echo ${CALLERS}`,
      { data: { to: CALLERS, count: 3, nested } },
      { raw, mediaType: 'text/plain' },
      { url: 'https://files.example/a.pdf', mediaType: 'application/pdf' },
    ]);
    const parts = [
      { text: 'echo [EMAIL]' },
      { data: { to: '[EMAIL]', count: 3, nested } },
      { raw: Buffer.from('to [EMAIL]').toString('base64'), mediaType: 'text/plain' },
      { url: 'https://files.example/a.pdf', mediaType: 'application/pdf' },
    ];
    expect(agents[toName].messages.at(-1).parts).toMatchObject(parts);
    expect(message).toMatchObject({ role: 'ROLE_AGENT', parts: [...parts, { text: '[EMAIL]' }] });
  });

  test('stream an artifact in pieces', async () => {
    const events = await collect(client.stream('chunks'));
    expect(textOf(events)).toBe('mail [EMAIL] today');
    expect(events.at(-1).statusUpdate.status.state).toBe('TASK_STATE_COMPLETED');
  });

  test('read a task, cancel it, and fail to cancel one that is done', async () => {
    const id = await workingTask();
    const task = await client.getTask(id, { historyLength: 10 });
    expect(textOf(task)).toBe('draft for [EMAIL], asking [EMAIL], ');
    expect(textOf(task.history[0])).toBe('work for [EMAIL]');
    const canceled = await client.cancelTask(id);
    expect(canceled.status.state).toBe('TASK_STATE_CANCELED');
    expect(textOf(canceled)).toContain('draft for [EMAIL]');

    const { task: done } = await client.send('chunks');
    await expect(client.cancelTask(done.id)).rejects.toMatchObject({ name: expect.stringMatching(/NotCancelable/) });
    await expect(client.getTask('no-such-task')).rejects.toMatchObject({ name: expect.stringMatching(/TaskNotFound/) });
  });

  test('subscribe to a task', async () => {
    const events = client.subscribe(await workingTask());
    expect(textOf((await events.next()).value)).toContain('draft for [EMAIL]');
    finishWork();
    expect(textOf(await collect(events))).toBe('done, says [EMAIL]');
  });

  // A 0.3 client has no way to ask.
  if (from.version === '1.0') {
    test('list tasks, or learn that 0.3 cannot', async () => {
      const { task } = await client.send('chunks');
      const listing = client.listTasks({ contextId: task.contextId, includeArtifacts: true });
      if (to.version === '0.3') await expect(listing).rejects.toThrow('has no ListTasks');
      else expect((await listing).tasks.map(textOf)).toEqual(['mail [EMAIL] today']);
    });
  }

  test('create, read, list and delete a push config, and get a notification', async () => {
    const taskId = await workingTask();
    const path = `/${fromName}/${toName}`;
    const config = { taskId, id: 'first', url: webhook.url + path, token: 'of-the-subscriber' };
    expect(await client.createPush(config)).toMatchObject(config);
    expect(await client.getPush(taskId, 'first')).toMatchObject(config);
    expect(await client.listPush(taskId)).toMatchObject([config]);
    expect(JSON.stringify(agents[toName].requests)).not.toMatch(/of-the-subscriber/);

    finishWork();
    await expect.poll(() => JSON.stringify(webhook.at(path)), PATIENTLY).toContain('done, says [EMAIL]');
    const { headers, body } = webhook.at(path).at(-1);
    expect(headers['x-a2a-notification-token']).toBe('of-the-subscriber');
    if (from.version === '0.3')
      expect(body).toMatchObject({ kind: 'task', id: taskId, status: { state: 'completed' } });
    else expect((body.task ?? body.statusUpdate).status.state).toBe('TASK_STATE_COMPLETED');

    await client.deletePush(taskId, 'first');
    expect(await client.listPush(taskId)).toEqual([]);
  });

  test('read the extended card', async () => {
    const card = await client.extendedCard();
    expect(card.description).toBe('Write to [EMAIL]');
    expect(JSON.stringify(card)).not.toContain(new URL(agents[toName].url).host);
  });
});

test('no address reached any agent or webhook', () => {
  const seen = [webhook.received, Object.values(agents).map(({ requests, messages }) => [requests, messages])];
  expect(JSON.stringify(seen)).not.toContain('@example.com');
});
