import { afterAll, beforeAll, expect, test } from 'vitest';
import { startAgent } from '../support/agents.js';
import { keyOf, OPEN_POLICY, startGateway } from '../support/gateway.js';

const REPORT = `${'The quarter went as planned. '.repeat(60)}\n\nThe vault code changes on Tuesday. Ask ana@example.com.`;
const MASKED = REPORT.replace('ana@example.com', '[EMAIL]');
let gateway;
let agents;
let acme;
let worker;

const policyWith = (flow = {}, partners = ['acme']) => ({
  ...OPEN_POLICY,
  tiers: [...OPEN_POLICY.tiers, { name: 'partner', match: { agent: partners } }],
  flows: [
    { id: 'mask', from: 'own', to: { side: 'external' }, redact: [{ detect: 'email', with: 'mask' }], ...flow },
    { id: 'link', from: 'own', to: 'any', reference: { over: '1KiB' } },
    { id: 'thrice', from: { agent: 'frugal' }, to: 'any', reference: { over: '1KiB', reads: 3 } },
    { id: 'bound', from: { agent: 'wary' }, to: 'any', reference: { over: '1KiB', bind: true } },
    { id: 'brief', from: { agent: 'hasty' }, to: 'any', reference: { over: '1KiB', ttl: '1s' } },
    { id: 'pull', from: { agent: 'terse' }, to: 'any', context: { strategy: 'pull', maxTokens: 200 } },
  ],
});

beforeAll(async () => {
  [acme, worker] = await Promise.all([startAgent(), startAgent()]);
  const callers = ['planner', 'frugal', 'wary', 'hasty', 'terse'].map((name) => [name, { side: 'internal' }]);
  agents = {
    ...Object.fromEntries(callers),
    worker: { side: 'internal', ...worker.config },
    acme: { side: 'external', ...acme.config },
    rival: { side: 'external' },
  };
  gateway = await startGateway({ agents, policy: policyWith() });
});

afterAll(() => Promise.all([gateway.stop(), acme.close(), worker.close()]));

async function linkFor(content, { from = 'planner', to = 'acme' } = {}) {
  await (await gateway.client(from, to)).send(content);
  return { acme, worker }[to].messages.at(-1).parts.find((part) => part.url).url;
}

const as = (name) => ({ headers: { authorization: `Bearer ${keyOf(name)}` } });
const reasonOf = async (response) => [response.status, (await response.json()).error.details[0].reason];

test('a large part arrives as a link, and what is read there has been redacted and is recorded', async () => {
  const url = await linkFor(REPORT);
  expect(url).toMatch(`${gateway.external}/refs/`);
  expect(await (await fetch(url)).text()).toBe(MASKED);
  expect(gateway.records({ event: 'reference' }).at(-1)).toMatchObject({
    operation: 'ReadReference',
    outcome: 'allowed',
    from: 'planner',
    to: 'acme',
    rules: ['link', 'mask'],
    root: gateway.records({ event: 'request' }).at(-1).root,
  });
  expect(JSON.stringify(gateway.records()) + gateway.log).not.toContain(url.split('/').at(-1));
});

test.each([
  ['bytes=0-2', 206, 'The'],
  ['bytes=-8', 206, '[EMAIL].'],
  [`bytes=${MASKED.length - 1}-99999`, 206, '.'],
  ['bytes=0-1,5-6', 200, MASKED],
  ['bytes=99999-', 416, expect.stringContaining('MALFORMED')],
])('the range %s gives %i', async (range, status, text) => {
  const response = await fetch(await linkFor(REPORT), { headers: { range } });
  expect([response.status, await response.text()]).toEqual([status, text]);
});

test('of fifty readers at once, as many succeed as the rule says, and HEAD is no read', async () => {
  const url = await linkFor(REPORT, { from: 'frugal' });
  expect((await fetch(url, { method: 'HEAD' })).headers.get('content-length')).toBe(String(MASKED.length));
  const statuses = await Promise.all(Array.from({ length: 50 }, async () => (await fetch(url)).status));
  expect(statuses.sort()).toEqual([...Array(3).fill(200), ...Array(47).fill(410)]);
});

test("a bound reference opens to its recipient's credential alone", async () => {
  const url = await linkFor(REPORT, { from: 'wary' });
  expect(await reasonOf(await fetch(url))).toEqual([401, 'UNAUTHENTICATED']);
  expect(await reasonOf(await fetch(url, as('rival')))).toEqual([403, 'CALL_DENIED']);
  expect(await (await fetch(url, as('acme'))).text()).toBe(MASKED);
});

test('a link for one of our agents opens nothing from outside', async () => {
  const url = await linkFor(REPORT, { to: 'worker' });
  expect(await (await fetch(url)).text()).toBe(REPORT);
  expect(await reasonOf(await fetch(url.replace(gateway.internal, gateway.external)))).toEqual([404, 'NOT_FOUND']);
});

test('a reference ends with its time, or when it is revoked', async () => {
  const [brief, other] = [await linkFor(REPORT, { from: 'hasty' }), await linkFor(REPORT)];
  await expect.poll(async () => (await fetch(brief)).status, { timeout: 5000 }).toBe(410);
  expect((await gateway.run('refs', 'revoke', other)).code).toBe(0);
  expect(await reasonOf(await fetch(other))).toEqual([410, 'GONE']);
});

test.each([
  ['text/html', 'text/plain; charset=utf-8'],
  ['image/svg+xml', 'application/octet-stream'],
  ['application/javascript', 'application/octet-stream'],
  ['text/csv\r\nset-cookie: a=b', 'text/plain; charset=utf-8'],
  ['text/csv', 'text/csv; charset=utf-8'],
])('a file of the type %j is served so that no browser runs it', async (mediaType, served) => {
  const raw = Buffer.from(`<script>alert(1)</script>${REPORT}`).toString('base64');
  const { headers } = await fetch(await linkFor([{ raw, mediaType, filename: 'a"\r\nb é.html' }], { to: 'worker' }));
  expect(Object.fromEntries(headers)).toMatchObject({
    'content-type': served,
    'content-disposition': "attachment; filename*=UTF-8''a%22%0D%0Ab%20%C3%A9.html",
    'content-security-policy': "sandbox; default-src 'none'",
    'x-content-type-options': 'nosniff',
  });
});

test('a receiver that pulls asks the reference, and gets redacted passages', async () => {
  const url = await linkFor(`Find the date.\n\n${REPORT}`, { from: 'terse' });
  const question = `${url}?q=${encodeURIComponent('When does the vault code change?')}`;
  const text = await (await fetch(question)).text();
  expect(text).toContain('The vault code changes on Tuesday. Ask [EMAIL].');
  expect(text.length).toBeLessThan(REPORT.length / 2);
  const { passages } = await (await fetch(question, { headers: { accept: 'application/json' } })).json();
  expect(passages[0].text).toContain('Tuesday');
  expect(await reasonOf(await fetch(`${url}?q=vault&limit=none`))).toEqual([400, 'MALFORMED']);
  expect(JSON.stringify(gateway.records())).not.toContain('vault');
});

test('each read passes the rules as they are then', async () => {
  const hashing = { redact: [{ path: '$.owner', with: 'hash' }] };
  await gateway.change({ 'policies/policy.yaml': policyWith(hashing) });
  const url = await linkFor([{ data: { owner: 'Ana', salary: 1, report: REPORT } }]);
  const first = await (await fetch(url)).json();
  expect(first).toEqual({ owner: expect.not.stringContaining('Ana'), salary: 1, report: REPORT });

  const more = [
    { path: '$.salary', with: 'remove' },
    { detect: 'email', with: 'mask' },
  ];
  await gateway.change({ 'policies/policy.yaml': policyWith({ redact: [...hashing.redact, ...more] }) });
  expect(await (await fetch(url)).json()).toEqual({ owner: first.owner, report: MASKED });

  await gateway.change({ 'policies/policy.yaml': policyWith({ redact: undefined, deny: true }) });
  expect(await reasonOf(await fetch(url))).toEqual([403, 'CONTENT_BLOCKED']);

  await gateway.change({ 'policies/policy.yaml': policyWith(hashing, ['rival']) });
  expect(await reasonOf(await fetch(url))).toEqual([403, 'CALL_DENIED']);
  await gateway.change({ 'policies/policy.yaml': policyWith() });
});

test('a reference that was handed out survives kill -9, with the reads that it has had', async () => {
  const url = await linkFor(REPORT, { from: 'frugal' });
  await fetch(url);
  await gateway.stop('SIGKILL');
  await gateway.restart();
  expect(await (await fetch(url)).text()).toBe(MASKED);
  expect([(await fetch(url)).status, (await fetch(url)).status]).toEqual([200, 410]);
});

test('an attachment goes by link beside an extract', async () => {
  const picture = { raw: Buffer.alloc(2048).toString('base64'), mediaType: 'image/png' };
  await linkFor([{ text: REPORT }, picture], { from: 'terse', to: 'worker' });
  const { parts } = worker.messages.at(-1);
  expect(parts.map((part) => (part.url ? 'url' : Object.keys(part)[0]))).toEqual(['text', 'url', 'text', 'url']);
  expect(parts[0].text).toContain('?q=');
});

test('a condition that is newer than a reference is asked about its content', async () => {
  await gateway.change({ 'policies/policy.yaml': policyWith() });
  const [sealed, open] = [await linkFor([{ data: { sealed: true, REPORT } }]), await linkFor([{ data: { REPORT } }])];
  const policy = policyWith();
  policy.flows.push({ id: 'sealed', from: 'own', to: 'any', when: 'data.exists(d, has(d.sealed))', deny: true });
  await gateway.change({ 'policies/policy.yaml': policy });
  expect([(await fetch(sealed)).status, (await fetch(open)).status]).toEqual([403, 200]);
});
