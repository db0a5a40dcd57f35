import { brotliCompressSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { keyOf, startGateway } from '../support/gateway.js';
import { sendJson, startRawAgent } from '../support/raw-agent.js';
import { DIALECTS, post } from './dialects.js';

const RUNS = { numRuns: Number(process.env.FUZZ_RUNS ?? 150), seed: Number(process.env.FUZZ_SEED ?? 1) };

// JSON is generated as text, since no JavaScript value keeps a number's digits or the order of numeric keys.
const string = fc
  .oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('ana@example.com', '\u200b\u202e', '\0'))
  .map((text) => JSON.stringify(text));
const number = fc.oneof(
  fc.bigInt().map(String),
  fc.constantFrom('9007199254740993', '1.0', '-0', '1e400', '1E+2', '0.10000000000000000001', '1.50'),
);
const key = fc.oneof(
  fc.string(),
  fc.nat(20).map(String),
  fc.constantFrom('__proto__', 'constructor', 'text', 'toJSON'),
);
const { object, value } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, string, number, fc.constantFrom('null', 'true'), tie('list'), tie('object')),
  list: fc.array(tie('value'), { maxLength: 3 }).map((items) => `[${items}]`),
  object: fc
    .uniqueArray(fc.tuple(key, tie('value')), { selector: ([name]) => name, maxLength: 4 })
    .map((entries) => `{${entries.map(([name, item]) => `${JSON.stringify(name)}:${item}`)}}`),
}));
const fillings = fc.record({ STRING: string, DATA: object, METADATA: object, UNKNOWN: value });
const fill = (template, filling) =>
  JSON.stringify(template).replace(/"(STRING|DATA|METADATA|UNKNOWN)"/g, (_, name) => filling[name]);

let gateway;
const agents = {};

beforeAll(async () => {
  for (const dialect of DIALECTS) agents[dialect.name] = await startRawAgent(dialect);
  const listed = Object.entries(agents).map(([name, { config }]) => [name, { side: 'external', ...config }]);
  gateway = await startGateway({ agents: { planner: { side: 'internal' }, ...Object.fromEntries(listed) } });
});

afterAll(() => Promise.all([gateway.stop(), ...Object.values(agents).map((agent) => agent.close())]));

describe.each(DIALECTS)('with no flow rule, in $name', (d) => {
  const message = (role) =>
    d.message(
      role,
      [
        { ...d.text('STRING'), later: 'UNKNOWN' },
        { ...d.data('DATA'), metadata: 'METADATA' },
      ],
      { metadata: 'METADATA', later: 'UNKNOWN' },
    );

  test('what arrives is what was sent, to the letter, both ways', async () => {
    const agent = agents[d.name];
    const property = fc.asyncProperty(fillings, fillings, async (there, back) => {
      const params = fill({ later: 'UNKNOWN', message: message('user'), metadata: 'METADATA' }, there);
      const task = { id: 't', status: { state: d.state('completed'), message: message('agent') }, later: 'UNKNOWN' };
      const reply = d.reply(fill(d.wrap('task', task), back));
      agent.answer = (res) => sendJson(res, reply);
      const { text } = await post(gateway, 'planner', d.name, d, params);
      const sent = d.binding === 'rest' ? params : `{"jsonrpc":"2.0","id":1,"method":"${d.send}","params":${params}}`;
      expect([agent.requests.at(-1).body, text]).toEqual([sent, reply]);
    });
    await fc.assert(property, RUNS);
  });

  test('a request that was damaged anywhere is refused, or forwarded as JSON that says the same', async () => {
    const agent = agents[d.name];
    const whole = JSON.stringify({ message: d.message('user', [d.text('a'), d.data({ n: 1 })], { contextId: 'c' }) });
    const scraps = fc.constantFrom('', '"', '{', '}', '[', ',', ':', '\\', 'null', '"text":"b",', '\ufeff', '0', ' ');
    agent.answer = (res) =>
      sendJson(res, d.reply(JSON.stringify(d.wrap('message', d.message('agent', [d.text('ok')])))));
    const property = fc.asyncProperty(fc.nat(whole.length), fc.nat(4), scraps, async (at, cut, scrap) => {
      const damaged = whole.slice(0, at) + scrap + whole.slice(at + cut);
      agent.requests = [];
      const { status, text } = await post(gateway, 'planner', d.name, d, damaged);
      if (agent.requests.length === 0)
        return void expect([status < 500, text]).toEqual([true, expect.stringContaining('MALFORMED')]);
      const arrived = JSON.parse(agent.requests[0].body);
      expect(arrived.params ?? arrived).toEqual(JSON.parse(damaged.replace(/^\ufeff/, '')));
    });
    await fc.assert(property, RUNS);
  });
});

describe('what receivers would read in different ways is refused', () => {
  const [dialect] = DIALECTS;
  const params = (inside) => `{"message":{"messageId":"m","role":"ROLE_USER",${inside}}}`;

  test.each([
    ['a repeated key', params('"parts":[{"text":"a","text":"b"}]')],
    ['two spellings of a field', params('"contextId":"a","context_id":"b","parts":[]')],
    ['a field in another case', params('"parts":[{"Text":"a"}]')],
    ['two contents in a part', params('"parts":[{"text":"a","url":"https://b.example"}]')],
    ['text that is a list', params('"parts":[{"text":["a"]}]')],
    ['another charset', params('"parts":[{"text":"a+AEA-b"}]'), { 'content-type': 'application/json; charset=utf-7' }],
  ])('%s', async (_name, sent, headers) => {
    agents[dialect.name].requests = [];
    expect((await post(gateway, 'planner', dialect.name, dialect, sent, { headers })).text).toContain('MALFORMED');
    expect(agents[dialect.name].requests).toEqual([]);
  });

  test.each([
    ['gzip', gzipSync],
    ['br', brotliCompressSync],
  ])('but a body in %s is read', async (encoding, compress) => {
    const body = `{"jsonrpc":"2.0","id":9007199254740993,"method":"SendMessage","params":${params('"parts":[{"text":"a"}]')}}`;
    const headers = { 'content-type': 'application/json', 'content-encoding': encoding, 'x-api-key': keyOf('planner') };
    const response = await fetch(gateway.urlOf('planner', dialect.name), {
      method: 'POST',
      headers,
      body: compress(body),
    });
    expect([agents[dialect.name].requests.at(-1).body, await response.text()]).toEqual([
      body,
      expect.stringContaining('"id":9007199254740993'),
    ]);
  });
});
