import { execFileSync } from 'node:child_process';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startAgent } from '../support/agents.js';
import { readiness, say, startFleet } from '../support/fleet.js';
import { keyOf, OPEN_POLICY } from '../support/gateway.js';
import { latch } from '../support/latch.js';
import { REPLY, sendJson } from '../support/raw-agent.js';
import { HAS_REDIS, hasProgram } from '../support/redis.js';
import { setUp } from './set-up.js';

const LINKING = { ...OPEN_POLICY, flows: [{ id: 'link', from: 'any', to: 'any', reference: { over: '1KiB' } }] };

test('after kill -9 under load, all that was forwarded is in a log that verifies, and its references read', async () => {
  const { gateway, agent, ask } = await setUp({ policy: LINKING });
  const load = Array.from({ length: 16 }, async (_, worker) => {
    for (let n = 0; await ask(`${worker} ${n} ${'word '.repeat(300)}`).catch(() => false); n++);
  });
  await expect.poll(() => agent.requests.length).toBeGreaterThan(200);
  await gateway.stop('SIGKILL');
  await Promise.all(load);
  await gateway.restart();
  expect(gateway.records({ event: 'request', outcome: 'allowed' }).length).toBeGreaterThanOrEqual(
    agent.requests.length,
  );
  for (const { body } of agent.requests)
    expect((await fetch(JSON.parse(body).params.message.parts[1].url)).status).toBe(200);
  expect((await gateway.run('audit', 'verify')).code).toBe(0);
});

test.runIf(hasProgram('prlimit', 'the test of a full disk'))(
  'with the audit disk full nothing is forwarded, until there is room',
  async () => {
    const { gateway, agent, ask } = await setUp();
    const limitFiles = (size) => execFileSync('prlimit', [`--pid=${gateway.process.pid}`, `--fsize=${size}:`]);
    expect(await ask()).toBe('ok');
    limitFiles(1);
    expect([await ask(), await ask(), await readiness(gateway), agent.requests.length]).toEqual([
      'UNAVAILABLE',
      'UNAVAILABLE',
      503,
      1,
    ]);
    limitFiles('unlimited');
    await expect.poll(ask).toBe('ok');
    expect((await gateway.run('audit', 'verify')).code).toBe(0);
  },
);

test.each([
  ['hangs', () => {}],
  ['resets', (res) => res.socket.resetAndDestroy()],
  ['sends rubbish', (res) => res.socket.end('\0\x01 not HTTP')],
  ['sends JSON that is not A2A', (res) => sendJson(res, [1])],
  [
    'stops half way',
    (res) => res.writeHead(200, { 'content-type': 'application/json', 'content-length': 99 }).write('{'),
  ],
])('an agent that %s fails its own call, which is not sent again', async (_name, answer) => {
  const { agent, ask } = await setUp({ config: { limits: { reply: '1s' } } });
  agent.answer = answer;
  expect(await Promise.all([ask(), ask('go', 'sound')])).toEqual(['UPSTREAM_FAILED', 'ok']);
  expect(agent.requests).toHaveLength(1);
});

test('SIGTERM lets an open call finish, while the probe says that no more are wanted', async () => {
  const { gateway, agent, ask } = await setUp({ config: { drain: '20s' } });
  const { promise, resolve } = latch();
  agent.answer = resolve;
  const open = ask();
  const res = await promise;
  const stopped = gateway.stop();
  await expect.poll(() => readiness(gateway)).toBe(503);
  sendJson(res, REPLY);
  expect([await open, await stopped]).toEqual(['ok', 0]);
});

describe.runIf(HAS_REDIS)('replicas', () => {
  async function fleetWith(policy) {
    const agent = await startAgent();
    const fleet = await startFleet({
      agents: { planner: { side: 'internal' }, agent: { side: 'internal', ...agent.config } },
      policy,
    });
    onTestFinished(() => Promise.all([fleet.stop(), agent.close()]));
    return { ...fleet, agent };
  }

  test('refuse while Redis is down, and recover by themselves', async () => {
    const { redis, east, agent } = await fleetWith(OPEN_POLICY);
    await redis.kill();
    expect([await say(east, 'planner', 'agent', 'go'), await readiness(east), agent.messages]).toEqual([
      'UNAVAILABLE',
      503,
      [],
    ]);
    await redis.start();
    await expect.poll(() => say(east, 'planner', 'agent', 'go')).toBe('heard: go');
    expect(await readiness(east)).toBe(200);
  });

  test('share holds, references and shared context', async () => {
    const { east, west, agent } = await fleetWith({ ...LINKING, calls: [{ ...OPEN_POLICY.calls[0], hold: {} }] });
    const { task } = await (await east.client('planner', 'agent')).send('word '.repeat(300));
    await Promise.all([east, west].map((replica) => replica.run('holds', 'approve', task.id, '--url', replica.admin)));
    expect((await (await west.client('planner', 'agent')).getTask(task.id)).status.state).toBe('TASK_STATE_COMPLETED');
    expect(agent.messages).toHaveLength(1);

    const { pathname } = new URL(agent.messages[0].parts[1].url);
    for (const { internal } of [east, west])
      expect(await (await fetch(internal + pathname)).text()).toBe('word '.repeat(300));
    const headers = { 'x-api-key': keyOf('planner'), 'content-type': 'text/plain', 'if-none-match': '*' };
    const writes = [east, west].map(({ internal }) =>
      fetch(`${internal}/context/plan`, { method: 'PUT', headers, body: 'mine' }),
    );
    expect((await Promise.all(writes)).map(({ status }) => status).sort()).toEqual([201, 412]);
  });
});
