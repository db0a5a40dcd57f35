import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { startAgent } from '../support/agents.js';
import { OPEN_POLICY, startGateway } from '../support/gateway.js';
import { latch } from '../support/latch.js';

const NAMES = ['a', 'b', 'c', 'd', 'outsider'];
const policyWith = (hops) => ({ ...OPEN_POLICY, calls: [{ ...OPEN_POLICY.calls[0], hops }] });
const clients = {};
let gateway;
let agents;

beforeAll(async () => {
  agents = Object.fromEntries(await Promise.all(NAMES.map(async (name) => [name, await startAgent({ name })])));
  const listed = NAMES.map((name) => [
    name,
    { side: name === 'outsider' ? 'external' : 'internal', ...agents[name].config },
  ]);
  gateway = await startGateway({ agents: { user: { side: 'internal' }, ...Object.fromEntries(listed) } });
  for (const from of ['user', ...NAMES])
    for (const to of NAMES.filter((name) => name !== from)) clients[`${from} ${to}`] = await gateway.client(from, to);
});

beforeEach(() => {
  for (const agent of Object.values(agents)) Object.assign(agent, { messages: [], execute: () => 'done' });
});

afterAll(() => Promise.all([gateway.stop(), ...Object.values(agents).map((agent) => agent.close())]));

/** Passes nothing on. Gives the reply, or the reason of the refusal. */
const ask = (from, to, text = 'go') =>
  clients[`${from} ${to}`].ask(text).catch(({ message }) => /[A-Z_]{8,}/.exec(message)[0]);

function passOn(routes) {
  for (const [from, to] of Object.entries(routes)) {
    agents[from].execute = async () => (await Promise.all([to].flat().map((next) => ask(from, next)))).join(' ');
  }
}

test('a circle is refused where it closes, and the log draws it', async () => {
  passOn({ b: 'c', c: 'a' });
  expect([await ask('a', 'b'), agents.a.messages]).toEqual(['LOOP_DETECTED', []]);
  const refused = gateway.records({ reason: 'LOOP_DETECTED' }).at(-1);
  expect(refused).toMatchObject({ from: 'c', to: 'a', hops: 3, parentBy: 'inferred' });
  expect((await gateway.run('audit', 'trace', refused.id)).stdout).toMatch(/a.+b[\s\S]+b.+c[\s\S]+c.+a.+LOOP_DETECTED/);
});

test('a diamond is no loop', async () => {
  passOn({ a: ['b', 'c'], b: 'd', c: 'd' });
  expect(await ask('user', 'a')).toBe('done done');
});

test('a loop through an outsider that passes nothing on ends', async () => {
  passOn({ a: 'outsider', outsider: 'a' });
  expect(await ask('user', 'a')).toMatch(/LOOP_DETECTED|HOP_LIMIT|CALL_BUDGET/);
  expect(agents.a.messages.length).toBeLessThanOrEqual(257);
});

test('a loop among busy agents ends, though it has honest calls to hide behind', async () => {
  const { promise, resolve } = latch();
  for (const [from, to] of [
    ['a', 'b'],
    ['b', 'a'],
  ]) {
    agents[from].execute = ({ text }) => (text === 'honest' ? promise : ask(from, to));
  }
  const honest = ['a', 'b'].map((name) => ask('user', name, 'honest'));
  await expect.poll(() => agents.a.messages.length + agents.b.messages.length).toBe(2);
  expect(await ask('user', 'a')).toMatch(/LOOP_DETECTED|CALL_BUDGET/);
  resolve('done');
  expect(await Promise.all(honest)).toEqual(['done', 'done']);
});

test('hundreds of honest calls in opposite directions see no refusal', async () => {
  for (const [from, to] of [
    ['a', 'b'],
    ['b', 'a'],
  ]) {
    agents[from].execute = ({ text }) => (text === 'first' ? ask(from, to, 'second') : 'done');
  }
  const answers = await Promise.all(Array.from({ length: 400 }, (_, n) => ask('user', n % 2 ? 'a' : 'b', 'first')));
  expect(new Set(answers)).toEqual(new Set(['done']));
});

test.each([
  ['header', ({ headers }) => [{ 'customs-chain': headers['customs-chain'] }]],
  ['header', ({ headers }) => [{ baggage: headers.baggage }]],
  ['id', ({ contextId }) => [{}, { contextId }]],
])('a parent is found by its %s, also among other calls', async (parentBy, passed) => {
  const { promise, resolve } = latch();
  agents.a.execute = async (call) => {
    if (call.text === 'other') return promise;
    const [headers, ids] = passed(call);
    return (await gateway.client('a', 'b', { headers })).ask({ parts: [{ text: 'go' }], ...ids });
  };
  const other = ask('c', 'a', 'other');
  await expect.poll(() => agents.a.messages).toHaveLength(1);
  await ask('user', 'a', { parts: [{ text: 'go' }], contextId: crypto.randomUUID() });
  resolve('done');
  await other;
  expect(gateway.records({ event: 'request', to: 'b' }).at(-1)).toMatchObject({
    parentBy,
    visited: ['user', 'a', 'b'],
  });
});

test('`max` bounds the depth of a chain, and `budget` all its messages', async () => {
  await gateway.change({ 'policies/policy.yaml': policyWith({ max: 2, budget: 4 }) });
  passOn({ b: 'c', c: 'd' });
  expect(await ask('a', 'b')).toBe('HOP_LIMIT');
  passOn({ a: Array(5).fill('d') });
  expect((await ask('user', 'a')).split(' ').sort()).toEqual(['CALL_BUDGET', 'CALL_BUDGET', 'done', 'done', 'done']);
});
