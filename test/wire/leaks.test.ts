// One value, planted in every carrier of every dialect, going out in our request and in our reply.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { OPEN_POLICY, startGateway } from '../support/gateway.js';
import { openStream, sendJson, startRawAgent } from '../support/raw-agent.js';
import { DIALECTS, post } from './dialects.js';

const VALUE = 'zed.quixote@example.com';
const CARD = 4111111111111111;
const base64 = (text, encoding = 'utf8') => Buffer.from(text, encoding).toString('base64');
const fullWidth = VALUE.replace(/./g, (letter) => String.fromCharCode(letter.charCodeAt(0) + 0xfee0));

/** Parts, which go into every place where parts can sit. */
const PARTS = {
  text: (d) => [d.text(`mail ${VALUE} today`)],
  'text over two parts': (d) => [d.text('mail zed.quixote@exa'), d.text('mple.com today')],
  'full-width text': (d) => [d.text(fullWidth)],
  'text with zero-width characters': (d) => [d.text(VALUE.replace('@', '\u200b@\u200d'))],
  'JSON in a string': (d) => [d.text(JSON.stringify({ to: VALUE }).replace('@', '\\u0040'))],
  'nested data': (d) => [d.data({ a: [{ b: [VALUE] }] })],
  'a key': (d) => [d.data({ [VALUE]: 1 })],
  'a number': (d) => [d.data({ card: CARD })],
  "a part's metadata": (d) => [{ ...d.text('x'), metadata: { [VALUE]: VALUE } }],
  "a part's unknown field": (d) => [{ ...d.text('x'), later: VALUE }],
  'a file name': (d) => [d.bytes(base64('x'), 'text/plain', `${VALUE}.txt`)],
  'a media type': (d) => [d.bytes(base64('x'), `text/plain; for="${VALUE}"`)],
  'a text file': (d) => [d.bytes(base64(`to ${VALUE}`), 'text/plain')],
  'a CSV file in Latin-1': (d) => [d.bytes(base64(`né;mail\r\né;${VALUE}`, 'latin1'), 'text/csv')],
  'a JSON file in UTF-16': (d) => [d.bytes(base64(`\ufeff{"to":"${VALUE}"}`, 'utf16le'), 'application/json')],
  'a file that cannot be read': (d) => [
    d.text('x'),
    d.bytes(base64(`\x89PNG\r\n\x1a\n\0\0${VALUE}`, 'latin1'), 'image/png'),
  ],
  'a PDF that could pass for UTF-16': (d) => [
    d.text('x'),
    d.bytes(base64(`%PDF-1.4 ${VALUE}\0x\0x\0x`), 'application/pdf'),
  ],
  'a URL': (d) => [d.link(`https://files.example/a?to=${encodeURIComponent(VALUE)}`)],
  'a data: URL': (d) => [d.link(`data:text/plain;base64,${base64(`to ${VALUE}`)}`)],
};

const IN_A_MESSAGE = {
  metadata: { metadata: { to: VALUE } },
  extensions: { extensions: [`https://ext.example/${VALUE}`] },
  messageId: { messageId: VALUE },
  contextId: { contextId: VALUE },
  referenceTaskIds: { referenceTaskIds: [VALUE] },
  'unknown field': { later: { [VALUE]: [VALUE] } },
};

const each = (table, name, build) =>
  Object.entries(table).map(([carrier, what]) => [`${carrier}${name}`, (d) => build(d, what)]);
const plain = (d, role, more) => d.message(role, [d.text('x')], more);
const task = (d, more) =>
  d.wrap('task', { id: crypto.randomUUID(), contextId: 'c', status: { state: d.state('completed') }, ...more });
const status = (d, message, state = 'completed') => ({ status: { state: d.state(state), message } });
const event = (d, kind, more) => d.wrap(kind, { taskId: 'streamed', contextId: 'c', ...more });

/** The parameters of a send, and the options of `post`. */
const REQUESTS = [
  ...each(PARTS, '', (d, parts) => [{ message: d.message('user', parts(d)) }]),
  ...each(IN_A_MESSAGE, ' of the message', (d, more) => [{ message: plain(d, 'user', more) }]),
  ...each(
    {
      metadata: { metadata: { to: VALUE } },
      'unknown field': { later: VALUE },
      'output modes': { configuration: { acceptedOutputModes: [VALUE] } },
    },
    ' of the send',
    (d, more) => [{ message: plain(d, 'user'), ...more }],
  ),
  ...each(
    {
      'the JSON-RPC id': { id: VALUE },
      'the query': { query: `?to=${encodeURIComponent(VALUE)}` },
      headers: {
        headers: {
          'x-to': VALUE,
          'user-agent': VALUE,
          tracestate: `a=${VALUE}`,
          baggage: `to=${VALUE}`,
          cookie: VALUE,
          'a2a-extensions': VALUE,
        },
      },
    },
    '',
    (d, options) => [{ message: plain(d, 'user') }, options],
  ),
];

const result = (build) => (d, what) => (res) => sendJson(res, d.reply(JSON.stringify(build(d, what))));
const events = (build) => (d, what) =>
  Object.assign(
    (res) => {
      openStream(res);
      res.write(`: ${VALUE}\nid: ${VALUE}\n\n`);
      const all = [
        task(d, { id: 'streamed', ...status(d, undefined, 'working') }),
        ...build(d, what),
        event(d, 'statusUpdate', status(d)),
      ];
      res.end(all.map((one) => `data: ${d.reply(JSON.stringify(one))}\n\n`).join(''));
    },
    { method: 'stream' },
  );
const chunk = (d, parts, append = false) =>
  event(d, 'artifactUpdate', { append, artifact: { artifactId: 'a', parts } });

/** How the agent answers. */
const REPLIES = [
  ...each(
    PARTS,
    ' in a message',
    result((d, parts) => d.wrap('message', d.message('agent', parts(d)))),
  ),
  ...each(
    PARTS,
    ' in a status',
    result((d, parts) => task(d, status(d, d.message('agent', parts(d))))),
  ),
  ...each(
    PARTS,
    ' in the history',
    result((d, parts) => task(d, { history: [d.message('agent', parts(d))] })),
  ),
  ...each(
    PARTS,
    ' in an artifact',
    result((d, parts) => task(d, { artifacts: [{ artifactId: 'a', parts: parts(d) }] })),
  ),
  ...each(
    PARTS,
    ' in an artifact event',
    events((d, parts) => [chunk(d, parts(d))]),
  ),
  ...each(
    PARTS,
    ' in a status event',
    events((d, parts) => [event(d, 'statusUpdate', status(d, d.message('agent', parts(d)), 'working'))]),
  ),
  ...each(
    IN_A_MESSAGE,
    ' of a message',
    result((d, more) => d.wrap('message', plain(d, 'agent', more))),
  ),
  ...each(
    { id: { id: VALUE }, metadata: { metadata: { to: VALUE } }, 'unknown field': { later: VALUE } },
    ' of a task',
    result(task),
  ),
  [
    'all that describes an artifact',
    (d) =>
      result(task)(d, {
        artifacts: [
          { artifactId: VALUE, name: VALUE, description: VALUE, metadata: { to: VALUE }, parts: [d.text('x')] },
        ],
      }),
  ],
  ...each(
    { metadata: { to: VALUE } },
    ' of an event',
    events((d, metadata) => [event(d, 'statusUpdate', { ...status(d, undefined, 'working'), metadata })]),
  ),
  ...each(
    { 'one character a chunk': VALUE },
    '',
    events((d, text) => [...text].map((letter, at) => chunk(d, [d.text(letter)], at > 0))),
  ),
  [
    'an error',
    (d) => (res) => {
      const error = {
        code: d.binding === 'rest' ? 500 : -32603,
        message: `no ${VALUE}`,
        data: [{ to: VALUE }],
        details: [{ to: VALUE }],
      };
      sendJson(
        res,
        d.binding === 'rest' ? { error } : { jsonrpc: '2.0', id: 1, error },
        d.binding === 'rest' ? 500 : 200,
      );
    },
  ],
  [
    'an error page',
    () => (res) => res.writeHead(500, `no ${VALUE}`, { 'content-type': 'text/html' }).end(`<p>${VALUE}`),
  ],
  [
    'headers',
    (d) => (res) =>
      sendJson(res, d.reply(JSON.stringify(task(d))), 200, {
        'x-to': VALUE,
        'set-cookie': VALUE,
        'a2a-extensions': VALUE,
      }),
  ],
];

/** Whether a reader could get the value out of this, by joining strings and undoing any encoding used above. */
function reveals(given) {
  const text = typeof given === 'string' ? given : JSON.stringify(given);
  const decoded = (text.match(/[A-Za-z0-9+/_-]{12,}/g) ?? []).map((run) =>
    Buffer.from(run, 'base64').toString('latin1'),
  );
  const joined = [...text.matchAll(/text\\?":\\?"([^"\\]*)/g)].map(([, piece]) => piece).join('');
  return [text, joined, ...decoded].some((one) =>
    /quixote|4111111111/.test(one.normalize('NFKC').replaceAll('\0', '')),
  );
}

let gateway;
let collector;
const agents = {};

beforeAll(async () => {
  collector = await startRawAgent();
  const listed = { planner: { side: 'internal' }, acme: { side: 'external' } };
  for (const dialect of DIALECTS) {
    for (const side of ['internal', 'external']) {
      agents[`${side}-${dialect.name}`] = await startRawAgent(dialect);
      listed[`${side}-${dialect.name}`] = { side, ...agents[`${side}-${dialect.name}`].config };
    }
  }
  const redact = [
    { detect: 'email', with: 'token', restore: true },
    { detect: 'credit-card', with: 'hash' },
  ];
  gateway = await startGateway({
    agents: listed,
    policy: {
      ...OPEN_POLICY,
      flows: [{ id: 'out', from: 'own', to: { side: 'external' }, redact, opaque: 'remove', episodes: {} }],
    },
    config: { logLevel: 'debug', audit: { stdout: true } },
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' },
  });
});

afterAll(() =>
  Promise.all([gateway.stop(), collector.close(), ...Object.values(agents).map((agent) => agent.close())]),
);

describe.each(DIALECTS)('in $name', (dialect) => {
  test.each(REQUESTS)('our request: %s', async (_carrier, build) => {
    const agent = agents[`external-${dialect.name}`];
    const [params, options] = build(dialect);
    agent.requests = [];
    agent.answer = result((d) => task(d))(dialect);
    expect(reveals([params, options])).toBe(true);
    const { status: code } = await post(
      gateway,
      'planner',
      `external-${dialect.name}`,
      dialect,
      JSON.stringify(params),
      options,
    );
    expect([code, agent.requests.length]).toEqual([200, 1]);
    expect([agent.requests[0].body, agent.requests[0].url, agent.requests[0].headers].filter(reveals)).toEqual([]);
  });

  test.each(REPLIES)('our reply: %s', async (carrier, build) => {
    const answer = build(dialect);
    agents[`internal-${dialect.name}`].answer = answer;
    const params = JSON.stringify({ message: plain(dialect, 'user') });
    const ask = (caller) =>
      post(gateway, caller, `internal-${dialect.name}`, dialect, params, { method: answer.method });
    // One of our own agents gets the value, so the carrier does carry it. An error page reaches no one.
    expect(Object.values(await ask('planner')).some(reveals)).toBe(carrier !== 'an error page');
    const { status: code, text, headers } = await ask('acme');
    expect([text, headers].filter(reveals)).toEqual([]);
    if (!carrier.includes('error')) expect([code, text]).toEqual([200, expect.not.stringContaining('"error"')]);
  });
});

test('and it is in no log, trace, metric or file of the gateway', async () => {
  const metrics = await (await fetch(`${gateway.admin}/metrics`)).text();
  await gateway.stop();
  const entries = readdirSync(join(gateway.dir, 'data'), { recursive: true, withFileTypes: true });
  const files = entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'));
  const spans = collector.requests.map(({ body }) => body).join('');
  expect([spans, gateway.stdout, metrics]).toEqual(
    [/a2a|customs/, /"outcome"/, /calls/].map((sign) => expect.stringMatching(sign)),
  );
  expect([gateway.log.join(''), gateway.stdout, metrics, spans, ...files].map(reveals)).not.toContain(true);
});
