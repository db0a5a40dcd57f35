import { afterAll, beforeAll, expect, test } from 'vitest';
import { startAgent } from '../support/agents.js';
import { collect } from '../support/clients.js';
import { keyOf, OPEN_POLICY, startGateway } from '../support/gateway.js';
import { latch } from '../support/latch.js';

let gateway;
let agents;
let lead;
let clerk;
let acme;

beforeAll(async () => {
  [lead, clerk, acme] = await Promise.all([startAgent(), startAgent(), startAgent()]);
  agents = {
    planner: { side: 'internal' },
    lead: { side: 'internal', ...lead.config },
    clerk: { side: 'internal', ...clerk.config },
    acme: { side: 'external', ...acme.config },
  };
  const flows = [
    { id: 'remember', from: 'own', to: 'any', episodes: { ttl: '1h' } },
    { id: 'no-cards', from: 'own', to: 'own', redact: [{ detect: 'credit-card', with: 'mask' }] },
    {
      id: 'tokens',
      from: 'own',
      to: { side: 'external' },
      redact: [{ detect: 'email', with: 'token', restore: true }],
    },
  ];
  gateway = await startGateway({ agents, policy: { ...OPEN_POLICY, flows } });
});

afterAll(() => Promise.all([gateway.stop(), lead.close(), clerk.close(), acme.close()]));

async function ask(name, path, body) {
  const init = { method: body ? 'POST' : 'GET', headers: { 'x-api-key': keyOf(name) }, body: JSON.stringify(body) };
  const response = await fetch(`${gateway[agents[name].side]}/episodes${path}`, init);
  return { status: response.status, ...(await response.json()) };
}

const found = async (name, q) => (await ask(name, `?q=${q}`)).episodes;

test('a finished task is kept redacted, with its parent and children, for its two agents alone', async () => {
  clerk.execute = ({ status, chunks }) => {
    status('working', 'Opened the ledger');
    chunks(['Refund to 4111 1111 ', '1111 1111 is due']);
    return 'Reconciled';
  };
  lead.execute = async () =>
    `${(await collect((await gateway.client('lead', 'clerk')).stream('Check invoices'))).length}`;
  await (await gateway.client('planner', 'lead')).send('Close the books');

  const [parent] = await found('planner', 'books');
  const [child] = await found('lead', 'invoice');
  expect(child).toMatchObject({
    caller: 'lead',
    agent: 'clerk',
    request: ['Check invoices'],
    steps: ['Opened the ledger', 'Reconciled'],
    outcome: { state: 'completed', message: ['Reconciled'] },
    artifacts: [{ content: ['Refund to [CREDIT_CARD] is due'] }],
    parent: parent.id,
  });
  expect(parent.children).toEqual([child.id]);
  expect(JSON.stringify(await ask('clerk', `/${child.id}`))).toContain('[CREDIT_CARD]');
  expect(await found('planner', 'invoice')).toEqual([]);
  expect((await ask('planner', `/${child.id}`)).status).toBe(404);
});

test('a task that is answered at once and finished later is kept when its end is read', async () => {
  const { promise, resolve } = latch();
  clerk.execute = async ({ status }) => {
    status('working');
    await promise;
    return 'Archived';
  };
  const client = await gateway.client('planner', 'clerk');
  const { task } = await client.send('Archive the minutes', { configuration: { returnImmediately: true } });
  expect(await found('planner', 'minutes')).toEqual([]);
  resolve();
  await expect.poll(async () => (await client.getTask(task.id)).status.state).toBe('TASK_STATE_COMPLETED');
  expect(await found('planner', 'minutes')).toMatchObject([{ outcome: { message: ['Archived'] } }]);
});

test('an outsider never finds in an episode what was restored for its caller', async () => {
  expect(await (await gateway.client('planner', 'acme')).ask('Greet bo@example.com')).toContain('bo@example.com');
  expect(JSON.stringify(await found('acme', 'greet'))).toMatch(/Greet \W*EMAIL/);
  expect(JSON.stringify(await ask('acme', ''))).not.toContain('bo@');
});

test("a packet holds the chosen fields under its recipient's rules, and the answer names its sources", async () => {
  clerk.execute = () => 'The supplier is cy@example.com';
  await (await gateway.client('planner', 'clerk')).send('Who supplies paper?');
  const [source] = await found('planner', 'paper');
  const packet = await ask('planner', '/packets', { to: 'acme', episodes: [source.id], fields: ['outcome'] });

  let read;
  acme.execute = async ({ message }) => {
    read = await (await fetch(message.parts.at(-1).url)).json();
    return 'Ordered';
  };
  await (await gateway.client('planner', 'acme')).send([{ text: 'Order toner' }, ...packet.parts]);
  const message = [expect.stringMatching(/^The supplier is \W*EMAIL/)];
  expect(read).toEqual({ episodes: [{ id: source.id, outcome: { state: 'completed', message } }] });
  expect(await found('planner', 'toner')).toMatchObject([{ sources: [source.id] }]);
  expect((await ask('lead', '/packets', { to: 'acme', episodes: [source.id] })).status).toBe(404);
});

test('an episode shows its caller nothing that the answer could not', async () => {
  const flows = [
    { id: 'remember', from: 'own', to: 'any', episodes: { ttl: '1h' } },
    {
      id: 'words',
      from: { agent: 'clerk' },
      to: 'any',
      downscope: { parts: ['text', 'data'], mediaTypes: 'text/plain' },
    },
    { id: 'sealed', from: { agent: 'clerk' }, to: 'any', when: 'has(metadata.sealed)', deny: true },
  ];
  await gateway.change({ 'policies/policy.yaml': { ...OPEN_POLICY, flows } });
  const client = await gateway.client('planner', 'clerk');
  clerk.execute = () => [
    { text: 'See the deeds' },
    { url: 'https://files.example/deeds' },
    { raw: 'AAAA', filename: 'deeds.png' },
    { text: 'deeds,1', mediaType: 'text/csv' },
  ];
  await client.send('Find the title');
  expect((await found('planner', 'title'))[0].outcome.message).toEqual(['See the deeds']);
  expect((await found('clerk', 'title'))[0].outcome.message).toEqual([
    'See the deeds',
    'https://files.example/deeds',
    '[file: deeds.png]',
    'deeds,1',
  ]);

  clerk.execute = () => ({ parts: [{ text: 'The verdict' }], metadata: { sealed: true } });
  await expect(client.send('Open the envelope')).rejects.toThrow('CONTENT_BLOCKED');
  expect(await found('planner', 'verdict')).toEqual([]);
});
