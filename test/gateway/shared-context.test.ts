import { afterAll, beforeAll, expect, test } from 'vitest';
import { keyOf, OPEN_POLICY, startGateway } from '../support/gateway.js';

const agents = {
  planner: { side: 'internal' },
  worker: { side: 'internal' },
  acme: { side: 'external' },
  rival: { side: 'external' },
};
let gateway;

beforeAll(async () => {
  const flows = [{ id: 'mask', from: 'own', to: { side: 'external' }, redact: [{ detect: 'email', with: 'mask' }] }];
  gateway = await startGateway({
    agents,
    policy: { ...OPEN_POLICY, flows },
    config: { references: { contextSize: '1KiB' } },
  });
});

afterAll(() => gateway.stop());

async function ask(name, method, key, body, headers = {}) {
  const response = await fetch(`${gateway[agents[name]?.side ?? 'external']}/context/${key}`, {
    method,
    headers: { ...(agents[name] && { 'x-api-key': keyOf(name) }), 'content-type': 'application/json', ...headers },
    body: typeof body === 'object' ? JSON.stringify(body) : body,
  });
  const text = await response.text();
  return { status: response.status, etag: response.headers.get('etag'), headers: response.headers, text };
}

test('a value has versions, and a fixed one never changes', async () => {
  const first = await ask('planner', 'PUT', 'plans/q3', '{"n":9007199254740993}', { 'if-none-match': '*' });
  const second = await ask('planner', 'PUT', 'plans/q3', { n: 2 }, { 'if-match': first.etag });
  expect([first.status, second.status]).toEqual([201, 200]);
  expect(await ask('planner', 'GET', 'plans/q3')).toMatchObject({ text: '{"n":2}', etag: second.etag });
  expect(await ask('planner', 'GET', 'plans/q3?version=1')).toMatchObject({ text: '{"n":9007199254740993}' });
  expect((await ask('planner', 'GET', 'plans/q3', undefined, { 'if-none-match': second.etag })).status).toBe(304);
  expect((await ask('planner', 'DELETE', 'plans/q3')).status).toBe(204);
  expect((await ask('planner', 'GET', 'plans/q3?version=1')).status).toBe(404);
});

test('of twenty writers who expect one version, one wins', async () => {
  const { etag } = await ask('planner', 'PUT', 'race', { n: 0 });
  const writes = Array.from({ length: 20 }, (_, n) => ask('planner', 'PUT', 'race', { n }, { 'if-match': etag }));
  const statuses = (await Promise.all(writes)).map(({ status }) => status);
  expect(statuses.sort()).toEqual([200, ...Array(19).fill(412)]);
});

test('a key is private until it is shared, and a reader gets what the flow rules let through', async () => {
  await ask('planner', 'PUT', 'contact', { mail: 'ana@example.com' });
  expect([(await ask('worker', 'GET', 'contact')).status, (await ask('acme', 'GET', 'contact')).status]).toEqual([
    404, 404,
  ]);
  await ask('planner', 'PATCH', 'contact', { readers: ['worker', 'acme'] });
  expect((await ask('worker', 'GET', 'contact')).text).toBe('{"mail":"ana@example.com"}');
  const outside = await ask('acme', 'GET', 'contact');
  expect([outside.text, outside.headers.get('customs-readers')]).toEqual(['{"mail":"[EMAIL]"}', null]);
  expect(gateway.records({ event: 'context' }).at(-1)).toMatchObject({ from: 'planner', to: 'acme', rules: ['mask'] });
  expect(JSON.stringify(gateway.records())).not.toMatch(/contact|ana@/);
});

test('only the custodian writes, and it can hand custody over', async () => {
  await ask('planner', 'PUT', 'baton', { n: 1 }, { 'customs-readers': 'worker' });
  expect((await ask('worker', 'PUT', 'baton', { n: 2 })).status).toBe(403);
  await ask('planner', 'PATCH', 'baton', { custodian: 'worker' });
  expect((await ask('worker', 'PUT', 'baton', { n: 2 })).status).toBe(200);
  expect((await ask('planner', 'PUT', 'baton', { n: 3 })).status).toBe(403);
  expect((await ask('planner', 'GET', 'baton')).headers.get('customs-custodian')).toBe('worker');
});

test('an outsider writes under its own name, and reaches no other outsider that way', async () => {
  expect((await ask('acme', 'PUT', 'notes', {})).status).toBe(403);
  expect((await ask('acme', 'PUT', '~acme/notes', {}, { 'customs-readers': 'rival, planner' })).status).toBe(201);
  expect((await ask('planner', 'GET', '~acme/notes')).status).toBe(200);
  expect((await ask('rival', 'GET', '~acme/notes')).status).toBe(403);
  expect((await ask('anonymous', 'GET', '~acme/notes')).status).toBe(401);
});

test.each([
  ['broken JSON', 'a', '{', {}, 400],
  ['too large a value', 'a', JSON.stringify('x'.repeat(2000)), {}, 413],
  ['an unknown reader', 'a', '{}', { 'customs-readers': 'wroker' }, 400],
  ['a space in the key', 'a%20b', '{}', {}, 400],
])('%s is refused, and nothing is stored', async (_name, key, body, headers, status) => {
  expect((await ask('planner', 'PUT', key, body, headers)).status).toBe(status);
  expect((await ask('planner', 'GET', 'a')).status).toBe(404);
});
