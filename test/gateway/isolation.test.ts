// One party's trouble stays its own.

import { execFileSync } from 'node:child_process';
import { statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { TickBatch } from '../../src/pipeline/tick-batch.js';
import { ThreadQueue } from '../../src/thread-queue.js';
import { endOfTurn, yieldToEventLoop } from '../../src/yield-to-event-loop.js';
import { askRedis, readiness, SECRET, sending } from '../support/fleet.js';
import { OPEN_POLICY, startGateway } from '../support/gateway.js';
import { envelope, openStream, REPLY, sendJson, startRawAgent } from '../support/raw-agent.js';
import { HAS_REDIS, startRedis } from '../support/redis.js';

let running = [];
afterEach(() => Promise.all(running.splice(0).map((stop) => stop())));

async function setUp(config = {}, policy = OPEN_POLICY, nodeArgs = []) {
  const [sick, well] = await Promise.all([startRawAgent(), startRawAgent()]);
  const agents = {
    planner: { side: 'internal' },
    clerk: { side: 'internal' },
    sick: { side: 'external', ...sick.config },
    well: { side: 'internal', ...well.config },
  };
  const gateway = await startGateway({ agents, config, policy, nodeArgs });
  running = [() => gateway.stop('SIGKILL'), sick.close, well.close];
  const send = (callee, caller = 'planner', body = sending('hi')) =>
    gateway.rpc(caller, callee, body).catch((error) => ({ error }));
  const stream = (callee) => send(callee, 'planner', sending('hi', {}, 'SendStreamingMessage'));
  const metric = async (name) =>
    Number((await (await fetch(`${gateway.admin}/metrics`)).text()).split(`\n${name} `)[1].split('\n')[0]);
  return { gateway, sick, well, send, stream, metric };
}

const task = (id, state = 'COMPLETED') => ({ id, contextId: id, status: { state: `TASK_STATE_${state}` } });

test("an agent's stalled replies take only its share of memory", async () => {
  const { sick, send, metric } = await setUp({ limits: { bytesInFlight: '8MiB' } });
  sick.answer = (res) => res.writeHead(200).write(' '.repeat(2 ** 20));
  const stalled = Array.from({ length: 16 }, () => send('sick'));
  expect((await Promise.race(stalled)).refusal.reason).toBe('UNAVAILABLE');
  expect(await metric('customs_bytes_in_flight')).toBeLessThan(4.1 * 2 ** 20);
  expect((await send('well', 'clerk', sending('x'.repeat(3 * 2 ** 20)))).status).toBe(200);
});

test("our own agent's large body leaves room for an outsider's small reply, but not for its large one", async () => {
  const { sick, well, send } = await setUp({ limits: { bytesInFlight: '2MiB' } });
  well.answer = () => {};
  void send('well', 'clerk', sending('x'.repeat(1_700_000)));
  await expect.poll(() => well.requests.length).toBe(1);
  expect((await send('sick')).status).toBe(200);
  sick.answer = (res) => sendJson(res, { ...REPLY, padding: 'x'.repeat(100_000) });
  expect((await send('sick')).refusal.reason).toBe('UNAVAILABLE');
});

test('a body of many small values is admitted by what it will cost', async () => {
  const { sick, send } = await setUp({ limits: { bytesInFlight: '8MiB' } });
  sick.answer = () => {};
  const many = sending('', { parts: Array.from({ length: 20_000 }, () => ({ text: 'a' })) });
  void send('sick', 'planner', many);
  await expect.poll(() => sick.requests.length).toBe(1);
  expect((await send('well', 'planner', many)).refusal.reason).toBe('UNAVAILABLE');
  expect((await send('well', 'clerk')).status).toBe(200);
});

test('many values count over gRPC and in an event too, and more than could ever fit are too large', async () => {
  const { gateway, sick, well, send, stream } = await setUp({ limits: { bytesInFlight: '8MiB' } });
  const parts = (length) => Array.from({ length }, () => ({ text: 'a' }));
  expect((await send('well', 'planner', sending(parts(70_000)))).refusal.reason).toBe('TOO_LARGE');
  well.answer = () => {};
  void send('well', 'clerk', sending(parts(50_000)));
  await expect.poll(() => well.requests.length).toBe(1);
  const client = await gateway.client('planner', 'sick', { binding: 'grpc' });
  await expect(client.send(parts(20_000))).rejects.toThrow('holds too much');
  sick.answer = (res) => openStream(res)(envelope({ message: { messageId: 'm', parts: parts(20_000) } }));
  expect((await stream('sick')).text).toContain('holds too much');
});

test('calls that hang at one agent keep their caller from no other', async () => {
  const { sick, send } = await setUp({ limits: { openCalls: 3 } });
  sick.answer = () => {};
  for (const count of [1, 2, 3]) {
    void send('sick');
    await expect.poll(() => sick.requests.length).toBe(count);
  }
  expect([(await send('sick')).status, (await send('well')).status]).toEqual([429, 200]);
});

test('an agent that keeps failing gets quick refusals, and is tried again', async () => {
  const { sick, send } = await setUp();
  sick.answer = (res) => res.destroy();
  const answers = [];
  while (answers.at(-1)?.status !== 503 && answers.length < 99) answers.push(await send('sick'));
  expect([answers.at(-1).headers.has('retry-after'), sick.requests.length]).toEqual([true, answers.length - 1]);
  sick.answer = (res) => sendJson(res, REPLY);
  expect((await send('sick', 'clerk')).status).toBe(200);
  await expect.poll(async () => (await send('sick')).status).toBe(200);
});

test('a card endpoint that hangs holds up no call while the last card counts', async () => {
  const { well, send } = await setUp({ cards: { refresh: '100ms', timeout: '1h' } });
  await send('well');
  well.hidesCard = true;
  await sleep(150);
  expect((await send('well')).status).toBe(200);
});

test.each([
  ['an event that is never finished', (res) => res.write('data: {"jsonrpc"'), OPEN_POLICY],
  [
    'a stream that never speaks, under a handoff rule',
    () => {},
    { ...OPEN_POLICY, calls: [{ ...OPEN_POLICY.calls[0], handoff: {} }] },
  ],
])('%s is timed out', async (_, speak, policy) => {
  const { sick, stream } = await setUp({ limits: { reply: '500ms' } }, policy);
  sick.answer = (res) => openStream(res) && speak(res);
  expect((await stream('sick')).text).toMatch(/UPSTREAM_FAILED: the agent did not answer/);
});

test('a stream that the drain cuts gets an error event', async () => {
  const { gateway, sick, stream } = await setUp();
  sick.answer = (res) => openStream(res)(envelope({ task: task('t', 'WORKING') }));
  const open = stream('sick');
  await expect.poll(() => gateway.records({ event: 'event' }).length).toBe(1);
  await gateway.stop();
  expect((await open).text).toMatch(/TASK_STATE_WORKING.*UNAVAILABLE: the gateway is shutting down/s);
});

test('under `audit.streams: summary` a stream is recorded as it opens, where it is changed, and with its count', async () => {
  const policy = { ...OPEN_POLICY, flows: [{ id: 'mask', from: 'any', to: 'any', redact: { detect: 'email' } }] };
  const { gateway, sick, stream } = await setUp({ audit: { streams: 'summary' } }, policy);
  sick.answer = (res) => {
    const send = openStream(res);
    for (const text of ['One. ', 'To ana@example.com now. ', 'Two. ', 'Three. '])
      send(envelope({ message: { messageId: 'm', parts: [{ text }] } }));
    res.end();
  };
  await stream('sick');
  expect(gateway.records({ event: 'event' })).toMatchObject([
    { facts: { stream: 'opened' }, rules: ['mask'] },
    { changes: [{ kind: 'email' }] },
    { facts: { stream: 'closed', events: 4 }, changes: [] },
  ]);
});

test('a quiet caller goes ahead of a flood, which is shed once it has stood too long', async () => {
  const turns = new TickBatch();
  const order = [];
  const flood = Array.from({ length: 4000 }, () => turns.turnOf('noisy', 1).then(() => order.push('noisy')));
  await turns.turnOf('quiet', 1);
  expect(order.length).toBeLessThan(50);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
  await expect(turns.turnOf('noisy', 1)).rejects.toMatchObject({ headers: { 'retry-after': '1' } });
  await Promise.all([...flood, turns.turnOf('quiet', 1)]);
  await turns.turnOf('noisy', 1);
});

test("a caller's large bodies are inspected one by one, and its further calls wait unread", async () => {
  const turns = new TickBatch();
  const order = [];
  const note = (name) => () => order.push(name);
  const bodies = Array.from({ length: 9 }, () => turns.turnOfBody('noisy', 200_000).then(note('body')));
  const calls = Array.from({ length: 9 }, () => turns.turnOf('noisy', 60_000).then(note('call')));
  await bodies[0];
  await turns.turnOfBody('quiet', 200_000);
  expect([order, turns.turnOfBody('quiet', 2000)]).toEqual([['body', 'call'], undefined]);
  await Promise.all([...bodies, ...calls]);
});

test('a caller that is alone for a second has several bodies inspected in a turn, until another comes', async () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => vi.useRealTimers());
  const turns = new TickBatch();
  const inFirstTurn = async () => {
    let inspected = 0;
    const bodies = Array.from({ length: 9 }, () => turns.turnOfBody('busy', 100_000).then(() => inspected++));
    await bodies[0];
    const together = inspected;
    await Promise.all(bodies);
    return together;
  };
  expect(await inFirstTurn()).toBe(1);
  vi.advanceTimersByTime(1001);
  expect(await inFirstTurn()).toBe(6);
  await turns.turnOf('quiet', 60_000);
  expect(await inFirstTurn()).toBe(1);
});

test('a turn has one slice of long work, however much of it waits', async () => {
  let done = 0;
  const slices = Array.from({ length: 50 }, () => yieldToEventLoop().then(() => done++));
  await slices[0];
  await endOfTurn();
  expect(done).toBeLessThan(3);
  await Promise.all(slices);
});

test("outsiders' long jobs leave our own agents a thread, and the parties take turns", async () => {
  const queue = new ThreadQueue(2);
  const [started, ends] = [[], {}];
  const job = (name, side, number) =>
    queue.inTurn({ name, side }, () => new Promise((end) => (ends[started[started.push(name + number) - 1]] = end)));
  const afterEnding = async (name) => {
    ends[name]?.();
    await new Promise(setImmediate);
    return started.splice(0);
  };
  for (const number of [1, 2, 3]) void job('flood', 'external', number);
  void job('quiet', 'external', 1);
  expect(await afterEnding()).toEqual(['flood1']);
  void job('planner', 'internal', 1);
  void job('planner', 'internal', 2);
  expect(await afterEnding()).toEqual(['planner1']);
  expect(await afterEnding('flood1')).toEqual(['flood2']);
  expect(await afterEnding('flood2')).toEqual(['quiet1']);
  expect(await afterEnding('quiet1')).toEqual(['planner2']);
  expect(await afterEnding('planner1')).toEqual(['flood3']);
});

test('under overload the flood is shed with `Retry-After`, and a quiet caller is served', async () => {
  const policy = { ...OPEN_POLICY, flows: [{ id: 'mask', from: 'any', to: 'any', redact: { detect: 'email' } }] };
  const { send } = await setUp({ limits: { queue: '5ms' } }, policy);
  const heavy = sending('Write to ana@example.com about it. '.repeat(600));
  const [noisy, quiet] = [[], []];
  const isShed = ({ status }) => status !== 200;
  const untilShed = async (answers, ...call) => {
    while (noisy.filter(isShed).length < 20) answers.push(await send(...call));
  };
  const flood = Array.from({ length: 100 }, () => untilShed(noisy, 'well', 'sick', heavy));
  await Promise.all([untilShed(quiet, 'well', 'clerk'), ...flood]);
  const told = noisy.filter(isShed).map(({ refusal, headers }) => `${refusal.reason} ${headers.get('retry-after')}`);
  expect([new Set(told), new Set(quiet.map(({ status }) => status))]).toEqual([
    new Set(['UNAVAILABLE 1']),
    new Set([200]),
  ]);
});

test('after a turn that took long, a flood gets fewer starts', async () => {
  const turns = new TickBatch();
  let started = 0;
  const work = () => {
    const since = process.cpuUsage();
    const until = performance.now() + 4;
    while (process.cpuUsage(since).user < 4000 || performance.now() < until);
    started++;
  };
  const flood = Array.from({ length: 40 }, () => turns.turnOf('noisy', 60_000).then(work));
  await flood[15];
  await turns.turnOf('quiet', 60_000);
  expect(started).toBeLessThan(20);
  await Promise.all(flood);
});

test('when the embedded store cannot grow, no task is lost, and new work waits for room', async () => {
  const { gateway, well, send, metric } = await setUp({ audit: { rotateSize: '8KiB' } });
  well.answer = (res, { body }) => {
    const { id } = JSON.parse(body).params;
    sendJson(res, envelope(id ? task(id) : { task: task(`t${well.requests.length}`) }));
  };
  // The audit log must stay smaller than the store, since the limit holds for every file.
  const store = join(gateway.dir, 'data/store/data.mdb');
  const limit = (size) => execFileSync('prlimit', [`--pid=${gateway.process.pid}`, `--fsize=${size}:unlimited`]);
  limit(Math.max(statSync(store).size, 64 * 1024));
  const tasks = [];
  for (let answer = await send('well'); answer.result; answer = await send('well')) tasks.push(answer.result.task.id);
  expect([(await fetch(`${gateway.admin}/readyz`)).status, await metric('customs_store_healthy')]).toEqual([503, 0]);
  const read = async (id) => (await send('well', 'planner', { method: 'GetTask', params: { id } })).result?.id;
  for (const id of tasks.slice(-20)) expect(await read(id)).toBe(id);
  limit('unlimited');
  await expect.poll(async () => (await send('well')).status).toBe(200);
  await gateway.stop();
  await gateway.restart();
  expect(await read(tasks.at(-1))).toBe(tasks.at(-1));
});

test.each([100, 8192, 16_384])('a store that is cut to %i bytes is named, with the remedy', async (size) => {
  const { gateway, well, send } = await setUp();
  well.answer = (res) => sendJson(res, envelope({ task: task(`t${well.requests.length}`) }));
  for (let count = 0; count < 20; count++) await send('well');
  await gateway.stop();
  truncateSync(join(gateway.dir, 'data/store/data.mdb'), size);
  await expect(gateway.restart()).rejects.toThrow(/ended with 1.*data\.mdb is truncated: restore it/s);
});

test('a clock that is set back does not lengthen what `rate` refuses', async () => {
  const setBack = `const { now } = Date;
    let back = 0;
    Date.now = () => now() - back;
    process.on('SIGUSR2', () => console.log((back = 600_000)));`;
  const policy = { ...OPEN_POLICY, calls: [{ ...OPEN_POLICY.calls[0], rate: { limit: 2, per: '1s' } }] };
  const { gateway, send } = await setUp({}, policy, [
    '--import',
    `data:text/javascript,${encodeURIComponent(setBack)}`,
  ]);
  const burst = async () =>
    (await Promise.all(Array.from({ length: 20 }, () => send('well')))).map(({ status }) => status);
  await expect.poll(burst).toContain(429);
  gateway.process.kill('SIGUSR2');
  await expect.poll(() => gateway.stdout).toContain('600000');
  await burst();
  await expect.poll(async () => (await send('well')).status).toBe(200);
});

test('episodes that fill their quota leave references theirs', async () => {
  const flows = [{ id: 'f', from: 'any', to: 'any', episodes: {}, reference: { over: 5000 } }];
  const { well, send, metric } = await setUp({ references: { quota: '16KiB' } }, { ...OPEN_POLICY, flows });
  well.answer = (res) => sendJson(res, envelope({ task: task(`t${well.requests.length}`) }));
  for (let count = 0; count < 20; count++)
    expect((await send('well', 'planner', sending('word '.repeat(400)))).status).toBe(200);
  expect(await metric('customs_quota_used_bytes{quota="episodes"}')).toBeGreaterThan(12_000);
  expect((await send('well', 'planner', sending('word '.repeat(1500)))).status).toBe(200);
});

test('a CSV file of 8 MB with a finding in every row passes under a heap of 160 MB', async () => {
  const policy = { ...OPEN_POLICY, flows: [{ id: 'f', from: 'own', to: 'any', redact: { detect: 'pii' } }] };
  const { send, sick } = await setUp({}, policy, ['--max-old-space-size=160']);
  const rows = Array.from({ length: 180_000 }, (_, at) => `P${at},user${at}@example.com,Lyon,paid on time\n`);
  await send(
    'sick',
    'planner',
    sending([{ raw: btoa(`name,email,city,note\n${rows.join('')}`), mediaType: 'text/csv' }]),
  );
  expect(atob(JSON.parse(sick.requests[0].body).params.message.parts[0].raw).split('[EMAIL]')).toHaveLength(180_001);
}, 120_000);

test('10 MB texts in a row are all served, and collecting their garbage writes nothing into the log', async () => {
  const policy = { ...OPEN_POLICY, flows: [{ id: 'f', from: 'own', to: 'any', redact: { detect: 'pii' } }] };
  const { gateway, send, sick } = await setUp({}, policy);
  const words = 'word '.repeat(2_000_000);
  for (let count = 0; count < 4; count++) await send('sick', 'planner', sending(`${words}ana@example.com`));
  const isMasked = ({ body }) => JSON.parse(body).params.message.parts[0].text === `${words}[EMAIL]`;
  expect(sick.requests.map(isMasked)).toEqual([true, true, true, true]);
  expect(gateway.log.filter((line) => !line.startsWith('{'))).toEqual([]);
}, 120_000);

test('a text that takes far more memory than its size is stopped, and the next is served', async () => {
  const policy = { ...OPEN_POLICY, flows: [{ id: 'f', from: 'own', to: 'any', redact: { detect: 'pii' } }] };
  const { send, sick } = await setUp({ limits: { bytesInFlight: '8MiB' } }, policy);
  const { refusal } = await send('sick', 'planner', sending(JSON.stringify(['\n'.repeat(2_700_000), 1])));
  expect([refusal.reason, sick.requests]).toEqual(['TOO_LARGE', []]);
  expect((await send('sick', 'planner', sending('word '.repeat(200_000)))).status).toBe(200);
}, 120_000);

test.runIf(HAS_REDIS)('a task that is handed over while Redis is down is there when it is back', async () => {
  const redis = await startRedis();
  const { gateway, send, well } = await setUp({ store: redis.url, secret: SECRET });
  running.push(redis.stop);
  well.answer = (res) => redis.kill().then(() => sendJson(res, envelope({ task: task('t') })));
  expect((await send('well')).result.task.id).toBe('t');
  expect([await readiness(gateway), (await send('well')).refusal.reason]).toEqual([503, 'UNAVAILABLE']);
  await redis.start();
  await expect.poll(() => readiness(gateway)).toBe(200);
  well.answer = (res) => sendJson(res, envelope(task('t')));
  expect((await send('well', 'planner', { method: 'GetTask', params: { id: 't' } })).result.id).toBe('t');
});

test.runIf(HAS_REDIS)("under `learn`, an outsider's words are not stored again at every turn", async () => {
  const redis = await startRedis();
  const flows = [
    { id: 'f', from: 'own', to: 'any', learn: { as: 'patient', paths: '$..name' }, redact: { detect: 'patient' } },
  ];
  const { send } = await setUp({ store: redis.url, secret: SECRET }, { ...OPEN_POLICY, flows });
  running.push(redis.stop);
  const words = Array.from({ length: 600 }, (_, at) => `word${at}`).join(' ');
  const storedAfter = async (turns) => {
    for (let turn = 0; turn < turns; turn++)
      expect((await send('well', 'sick', sending(words, { contextId: 'talk' }))).status).toBe(200);
    const dumps = await Promise.all(
      (await askRedis(redis, 'keys', '*')).map((key) => askRedis(redis, 'memory', 'usage', key)),
    );
    return dumps.reduce((sum, bytes) => sum + bytes, 0);
  };
  const first = await storedAfter(2);
  expect(await storedAfter(20)).toBeLessThan(first * 2);
});
