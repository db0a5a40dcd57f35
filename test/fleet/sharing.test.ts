import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startAgent } from '../support/agents.js';
import { askRedis, say, sending, startFleet } from '../support/fleet.js';
import { OPEN_POLICY } from '../support/gateway.js';
import { HAS_REDIS } from '../support/redis.js';

const policy = {
  ...OPEN_POLICY,
  calls: [
    ...OPEN_POLICY.calls,
    { id: 'small-budget', caller: 'any', callee: { agent: 'worker' }, hops: { budget: 6 } },
    { id: 'slowly', caller: { agent: 'eager' }, callee: 'any', rate: { limit: 10, per: '1h' } },
  ],
  flows: [
    { id: 'patients', from: { agent: 'records' }, to: 'any', learn: [{ as: 'patient', paths: ['$..name'] }] },
    {
      id: 'outward',
      from: 'own',
      to: { side: 'external' },
      redact: [
        { detect: 'email', with: 'token', restore: true },
        { detect: 'patient', with: 'mask' },
      ],
    },
  ],
};

describe.skipIf(!HAS_REDIS)('two replicas', () => {
  let fleet;
  let east;
  let west;
  let agents;
  const either = (turn) => (turn % 2 ? east : west);

  beforeAll(async () => {
    const names = ['ping', 'pong', 'foreman', 'worker', 'records', 'acme'];
    agents = Object.fromEntries(await Promise.all(names.map(async (name) => [name, await startAgent({ name })])));
    const listed = names.map((name) => [
      name,
      { side: name === 'acme' ? 'external' : 'internal', ...agents[name].config },
    ]);
    const callers = { planner: { side: 'internal' }, eager: { side: 'internal' } };
    fleet = await startFleet({ agents: { ...callers, ...Object.fromEntries(listed) }, policy });
    ({ east, west } = fleet);
  });

  afterAll(() => Promise.all([fleet.stop(), ...Object.values(agents).map((agent) => agent.close())]));

  test('stop a loop that changes replica at each hop, though its agents pass nothing on', async () => {
    agents.ping.execute = () => say(west, 'ping', 'pong', 'your turn');
    agents.pong.execute = () => say(east, 'pong', 'ping', 'your turn');
    expect(await say(east, 'planner', 'ping', 'begin')).toBe('LOOP_DETECTED');
    expect([agents.ping.messages.length, agents.pong.messages.length]).toEqual([1, 1]);
  });

  test('have audit chains of their own, which the audit commands read together', async () => {
    const dirs = [east, west].flatMap(({ dir }) => ['--dir', `${dir}/data/audit`]);
    const [refused] = east.records({ reason: 'LOOP_DETECTED' });
    const { stdout } = await east.run('audit', 'trace', refused.id, ...dirs);
    expect(stdout).toMatch(/planner.*ping.*\n.*ping.*pong.*\n.*pong.*ping.*LOOP_DETECTED/);
    const verified = await east.run('audit', 'verify', '--json', ...dirs);
    expect(verified).toMatchObject({ code: 0, stdout: expect.stringMatching(/east-.*west-/s) });
  });

  test('let an agent call back as soon as its own call has ended at the other replica', async () => {
    agents.ping.execute = agents.pong.execute = () => 'done';
    for (let turn = 0; turn < 40; turn++) {
      expect(await say(east, 'ping', 'pong', 'over')).toBe('done');
      expect(await say(west, 'pong', 'ping', 'and back')).toBe('done');
    }
  });

  test('charge one budget, however the messages race', async () => {
    agents.foreman.execute = async () => {
      const answers = Array.from({ length: 20 }, (_, turn) => say(either(turn), 'foreman', 'worker', 'dig'));
      return String((await Promise.all(answers)).filter((answer) => answer === 'CALL_BUDGET').length);
    };
    expect(await say(east, 'planner', 'foreman', 'begin')).toBe('15');
    expect(agents.worker.messages).toHaveLength(5);
  });

  test('count one rate', async () => {
    const answers = await Promise.all(
      Array.from({ length: 30 }, (_, turn) => say(either(turn), 'eager', 'ping', 'hi')),
    );
    expect(answers.sort()).toEqual([...Array(20).fill('RATE_LIMITED'), ...Array(10).fill('done')]);
  });

  test("know a task's owner at once", async () => {
    agents.worker.execute = ({ status }) => status('completed');
    for (let turn = 0; turn < 30; turn++) {
      const { id } = (await either(turn).rpc('planner', 'worker', sending('dig'))).result.task;
      const read = (caller) => either(turn + 1).rpc(caller, 'worker', { method: 'GetTask', params: { id } });
      expect((await read('planner')).result?.id).toBe(id);
      expect((await read('ping')).error.code).toBe(-32001);
    }
  });

  test('restore a token that the other handed out', async () => {
    agents.acme.execute = () => 'noted';
    await say(east, 'planner', 'acme', 'write to ana@example.com', { contextId: 'letters' });
    const token = agents.acme.messages.at(-1).parts[0].text.replace('write to ', '');
    expect(token).toMatch(/^\[EMAIL_\w+\]$/);
    agents.acme.execute = () => `I wrote to ${token}`;
    expect(await say(west, 'planner', 'acme', 'and?', { contextId: 'letters' })).toBe('I wrote to ana@example.com');
  });

  test('find a value as soon as the other has learned it', async () => {
    agents.acme.execute = ({ text }) => text;
    for (const [turn, name] of ['Ingrid Vasquez', 'Tobias Okonkwo', 'Marisol Lindqvist'].entries()) {
      agents.records.execute = () => [{ data: { name } }];
      await say(either(turn), 'planner', 'records', 'who is next?');
      expect(await say(either(turn + 1), 'planner', 'acme', `call ${name} today`)).toBe('call [PATIENT] today');
    }
  });

  test('leave no key in Redis that does not expire, none outside their slot, and no content', async () => {
    const keys = await askRedis(fleet.redis, 'keys', '*');
    expect(keys.length).toBeGreaterThan(50);
    expect(keys.filter((key) => !key.startsWith('{customs}:'))).toEqual([]);
    const [, count, expiring] = /keys=(\d+),expires=(\d+)/.exec(await askRedis(fleet.redis, 'info', 'keyspace'));
    expect(expiring).toBe(count);
    await askRedis(fleet.redis, 'config', 'set', 'rdbcompression', 'no');
    const dump =
      "local all = {} for at, key in ipairs(KEYS) do all[at] = key .. (redis.call('DUMP', key) or '') end return all";
    const stored = await askRedis(fleet.redis, 'eval', dump, keys.length, ...keys);
    expect(stored.join()).toContain('planner');
    expect(stored.join()).not.toMatch(/ana@example|Vasquez|letters/i);
  });
});
