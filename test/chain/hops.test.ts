import { describe, expect, test } from 'vitest';
import { carriedBy } from '../../src/chain/presence.js';
import { Keyring } from '../../src/keys/keyring.js';
import { STORES } from '../support/stores.js';
import { onStore, outcome, tally, times } from './network.js';

describe.each(STORES)('on the $name store', ({ open }) => {
  const rig = onStore(open);

  describe('agents that pass nothing on', () => {
    test('A to B to C to A is refused at the last step', async () => {
      const net = rig.join();
      const [first, second] = await net.path('a b c');
      expect([second.hops, net.visited(second), second.root]).toEqual([2, 'a b c', first.callId]);
      expect(second.lineage).toMatchObject({ found: 'inferred', parent: { call: first.callId, certain: false } });
      expect(await outcome(net.send('c', 'a'))).toBe('LOOP_DETECTED');
      expect(await outcome(net.send('d', 'd'))).toBe('LOOP_DETECTED');
    });

    test('a diamond is no loop, and its foot keeps what is certain', async () => {
      const net = rig.join();
      await net.path('u a b d');
      await net.path('a c d');
      const foot = await net.send('d', 'e');
      expect([foot.hops, net.visited(foot), foot.lineage.parent]).toEqual([4, 'u a d e', undefined]);
      expect(await outcome(net.send('d', 'a'))).toBe('LOOP_DETECTED');
    });

    test('`max: 2` allows two hops, and `revisits: 1` one return', async () => {
      const shallow = rig.join({ limits: { max: 2 } });
      await shallow.path('a b c');
      expect(await outcome(shallow.send('c', 'd'))).toBe('HOP_LIMIT');
      const lenient = rig.join({ limits: { revisits: 1, suspects: 0 } });
      const [first] = await lenient.path('a b a');
      first.close();
      const third = await lenient.send('a', 'b');
      expect(lenient.visited(third)).toBe('a b a b');
      expect(await outcome(lenient.send('b', 'a'))).toBe('LOOP_DETECTED');
    });

    test('a call that has ended is no parent', async () => {
      const net = rig.join();
      (await net.send('a', 'b')).close();
      expect((await net.send('b', 'a')).lineage).toMatchObject({ found: 'root', hops: 1 });
    });

    test('a call is judged by the candidates that allow it, and is a suspect if another does not', async () => {
      const net = rig.join({ limits: { suspects: 2 } });
      await net.path('u a b');
      await net.path('v b');
      const suspects = await times(2, () => net.send('b', 'a'));
      expect([suspects[0].suspect, suspects[0].hops, net.visited(suspects[0])]).toEqual([true, 2, 'v b a']);
      expect(await outcome(net.send('b', 'a'))).toBe('LOOP_DETECTED');
      expect(await outcome(net.send('b', 'c'))).toBe('allowed');
      suspects[0].close();
      expect(await outcome(net.send('b', 'a'))).toBe('allowed');
    });

    test.each([
      ['u a b', 'v b a'],
      ['u a c b', 'v b a'],
      ['u a b c', 'v c b a'],
    ])('500 honest calls along %s and 500 along %s are all allowed', async (...paths) => {
      const net = rig.join();
      const steps = paths.map((path) => path.split(' '));
      const outcomes = [];
      for (let at = 1; at < 4; at++) {
        const hops = steps.filter((agents) => agents[at]).map((agents) => agents.slice(at - 1));
        outcomes.push(
          ...(await times(500 * hops.length, (n) => outcome(net.send(...hops[n % hops.length].slice(0, 2))))),
        );
      }
      expect(Object.keys(tally(outcomes))).toEqual(['allowed']);
    });

    test('two agents that originate may call each other without end', async () => {
      const net = rig.join({ originating: ['a', 'b'] });
      await net.path('a b a');
      const calls = await times(1000, (n) => (n % 2 ? net.send('a', 'b') : net.send('b', 'a')));
      expect(tally(calls.map(({ hops, suspect }) => `${hops} ${suspect}`))).toEqual({ '1 false': 1000 });
    });
  });

  describe('the header', () => {
    test('names the parent among many, also after its end, with what it carried', async () => {
      const net = rig.join({ originating: ['b'] });
      const parent = await net.send('a', 'b', {}, { carried: { scopes: ['x'] }, traceId: 't' });
      await net.send('u', 'b');
      parent.close();
      const chain = parent.header();
      expect(await net.trace('b', 'c', { chain })).toMatchObject({
        found: 'header',
        hops: 2,
        parent: { certain: true, call: parent.callId, root: parent.root, traceId: 't', carried: { scopes: ['x'] } },
      });
      expect(await outcome(net.send('b', 'a', { chain }))).toBe('LOOP_DETECTED');
    });

    test('shows no agent, and does not grow with what the call carries', async () => {
      const net = rig.join();
      const bare = (await net.send('planner', 'b')).header();
      const laden = (await net.send('planner', 'b', {}, { carried: 'x'.repeat(10_000) })).header();
      expect(bare).toMatch(/^[\w-]{1,400}$/);
      expect(Buffer.from(bare, 'base64url').includes('planner')).toBe(false);
      expect(laden.length).toBe(bare.length);
    });

    test('holds a few scopes itself, so that they last as long as it does', async () => {
      const net = rig.join();
      const [few, many] = [['x'], ['x'.repeat(1000)]];
      const parents = [await net.send('a', 'b', {}, { carried: few }), await net.send('a', 'b', {}, { carried: many })];
      await rig.store.commit(parents.map(({ callId }) => ({ delete: carriedBy(callId) })));
      const traced = await Promise.all(parents.map((parent) => net.trace('b', 'c', { chain: parent.header() })));
      expect(traced.map(({ parent }) => [parent.certain, parent.carried])).toEqual([
        [true, few],
        [false, undefined],
      ]);
    });

    test('that is forged, foreign or old is noted, and the next steps apply', async () => {
      let late = 0;
      const net = rig.join({ clock: () => rig.clock() + late });
      const [toB, toC] = await net.path('a b c');
      const stranger = rig.join({ keyring: new Keyring('x'.repeat(32)), suffix: net.suffix });
      const faultOf = async (chain) => {
        const { headerFault, found, hops } = await net.trace('c', 'd', { chain });
        expect([found, hops]).toEqual(['inferred', 3]);
        return headerFault;
      };
      expect(await faultOf(toB.header())).toBe('foreign');
      expect(await faultOf(toC.header().slice(0, -4))).toBe('forged');
      expect((await stranger.trace('c', 'd', { chain: toC.header() })).headerFault).toBe('forged');
      late = 25 * 3_600_000;
      expect(await faultOf(toC.header())).toBe('expired');
    });

    test('survives a rotation of the secret', async () => {
      const before = rig.join({ keyring: new Keyring('o'.repeat(32)) });
      const after = rig.join({ keyring: new Keyring('n'.repeat(32), ['o'.repeat(32)]), suffix: before.suffix });
      const chain = (await before.send('a', 'b', {}, { carried: 1 })).header();
      expect((await after.trace('b', 'c', { chain })).parent).toMatchObject({ certain: true, carried: 1 });
    });

    test.each([
      ['5', 5],
      ['0', 2],
      ['3, 7', 7],
      ['-9', 2],
      ['1e9', 2],
      ['9'.repeat(400), 1_000_000],
    ])('Customs-Hops can only raise the count (%#)', async (claimedHops, hops) => {
      const net = rig.join({ limits: { max: 5 } });
      await net.send('a', 'b');
      expect((await net.trace('b', 'c', { claimedHops })).hops).toBe(hops);
      expect(await outcome(net.send('b', 'c', { claimedHops }))).toBe(hops > 5 ? 'HOP_LIMIT' : 'allowed');
    });
  });

  describe('ids', () => {
    test.each(['traceId', 'messageId', 'contextId'])('a %s makes a parent certain', async (id) => {
      const net = rig.join({ originating: ['b'] });
      const parent = await net.send('a', 'b', { [id]: 'one' });
      await net.send('u', 'b', { [id]: 'two' });
      const lineage = await net.trace('b', 'c', { [id]: 'one' });
      expect(lineage).toMatchObject({ found: 'id', parent: { call: parent.callId, certain: true } });
      expect(await outcome(net.send('b', 'a', { [id]: 'one' }))).toBe('LOOP_DETECTED');
      expect((await net.trace('c', 'a', { [id]: 'one' })).found).toBe('root');
    });

    test("so do the trace id that the gateway sent, and a working task's ids", async () => {
      const net = rig.join({ originating: ['b'] });
      const parent = await net.send('a', 'b', {}, { traceId: 'made' });
      parent.sawTask('task', 'context', 'working');
      parent.close();
      for (const evidence of [{ traceId: 'made' }, { contextId: 'context' }, { referenceTaskIds: ['x', 'task'] }]) {
        expect((await net.trace('b', 'c', evidence)).parent).toMatchObject({ call: parent.callId, certain: true });
      }
    });

    test('calls that share an id are the candidates, until another id tells them apart', async () => {
      const net = rig.join();
      const first = await net.send('a', 'b', { traceId: 't', messageId: 'm1' });
      await net.send('a', 'b', { traceId: 't', messageId: 'm2' });
      await net.send('u', 'b', { contextId: 'other' });
      expect(await net.trace('b', 'c', { traceId: 't' })).toMatchObject({ found: 'id', parent: undefined });
      expect(await outcome(net.send('b', 'a', { traceId: 't' }))).toBe('LOOP_DETECTED');
      expect((await net.trace('b', 'c', { traceId: 't', messageId: 'm1' })).parent.call).toBe(first.callId);
      expect((await net.trace('b', 'c', { messageId: 'm1', contextId: 'other' })).parent).toBeUndefined();
    });
  });

  describe('budgets', () => {
    test('bound all the messages under a root, the first included, even in a burst', async () => {
      const net = rig.join({ limits: { budget: 5 } });
      await net.path('u a b');
      const outcomes = await times(20, (n) => outcome(net.send(n % 2 ? 'a' : 'b', `leaf${n}`)));
      expect(tally(outcomes)).toEqual({ allowed: 3, CALL_BUDGET: 17 });
    });

    test('among several roots, bound their sum', async () => {
      const net = rig.join({ limits: { budget: 5 } });
      await times(3, () => net.send('u', 'a'));
      expect(tally(await times(40, () => outcome(net.send('a', 'b'))))).toEqual({ allowed: 12, CALL_BUDGET: 28 });
    });

    test("give a root back what it paid for another's messages", async () => {
      const net = rig.join({ limits: { budget: 5 } });
      const [quick] = await times(2, () => net.send('u', 'a'));
      for (let n = 0; n < 4; n++) (await net.send('a', 'b')).close();
      quick.close();
      expect(tally(await times(6, () => outcome(net.send('a', 'b'))))).toEqual({ allowed: 4, CALL_BUDGET: 2 });
    });

    test('lend nothing to a root that was never in doubt', async () => {
      const net = rig.join({ limits: { budget: 3 } });
      const earlier = await times(5, () => net.send('u', 'a'));
      (await net.send('a', 'b')).close();
      for (const call of earlier) call.close();
      await net.send('u', 'a');
      expect(tally(await times(6, () => outcome(net.send('a', 'b'))))).toEqual({ allowed: 2, CALL_BUDGET: 4 });
    });
  });

  describe('rates', () => {
    const rates = [
      { rule: 'wide', limit: 100, per: 60_000 },
      { rule: 'narrow', limit: 2, per: 60_000 },
    ];

    test('count the sends and reads of one caller at every replica', async () => {
      const net = rig.join();
      const replica = rig.join({ suffix: net.suffix });
      await net.send('a', 'b', {}, { rates });
      await replica.read('a', 'c', undefined, rates);
      const refusal = {
        reason: 'RATE_LIMITED',
        rules: ['narrow'],
        headers: { 'retry-after': expect.stringMatching(/^(60|[1-5]\d)$/) },
      };
      await expect(net.send('a', 'd', {}, { rates })).rejects.toMatchObject(refusal);
      await expect(net.read('a', 'b', undefined, rates)).rejects.toMatchObject(refusal);
      expect((await net.trace('d', 'e')).found).toBe('root');
      expect(await outcome(net.send('z', 'b', {}, { rates }))).toBe('allowed');
    });

    test('count strangers by address, and start again in time', async () => {
      const net = rig.join();
      const from = (ratedAs) =>
        outcome(net.send('a', 'b', {}, { ratedAs, rates: [{ rule: 'r', limit: 1, per: 500 }] }));
      const outcomes = await Promise.all(['192.0.2.1', '192.0.2.2', '192.0.2.1'].map(from));
      expect(outcomes).toEqual(['allowed', 'allowed', 'RATE_LIMITED']);
      await rig.pass(550);
      expect(await from('192.0.2.1')).toBe('allowed');
    });
  });

  test('further writes are committed with the call, or not at all', async () => {
    const net = rig.join();
    const key = { space: { name: 'extra' }, id: net.suffix };
    const writes = [{ put: key, value: Buffer.of(1), ttl: 60_000, if: 'absent' }];
    expect(await outcome(net.send('a', 'a', {}, { writes }))).toBe('LOOP_DETECTED');
    expect(await outcome(net.send('a', 'b', {}, { writes }))).toBe('allowed');
    expect(await outcome(net.send('a', 'c', {}, { writes }))).toBe('CONFLICT');
    expect((await net.trace('c', 'd')).found).toBe('root');
  });
});
