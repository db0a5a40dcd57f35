import { describe, expect, test, vi } from 'vitest';
import { STORES } from '../support/stores.js';
import { onStore, outcome } from './network.js';

describe.each(STORES)('on the $name store', ({ open }) => {
  const rig = onStore(open);
  const isOpenInto = async (net, agent) => (await net.trace(agent, 'anyone')).found !== 'root';

  async function startTask(net, state, admission = {}) {
    const call = await net.send('a', 'b', {}, admission);
    call.sawTask('task', 'context', state);
    call.close();
    return call.bookmark();
  }

  describe('a task', () => {
    test('keeps its call open for a while after it was seen working, and again when a read sees it so', async () => {
      const net = rig.join({ timing: { working: 600 } });
      const task = await startTask(net, 'working');
      expect(await outcome(net.send('b', 'a'))).toBe('LOOP_DETECTED');
      await rig.pass(650);
      expect(await isOpenInto(net, 'b')).toBe(false);
      (await rig.join({ suffix: net.suffix }).read('a', 'b', task)).sawTask('task', 'context', 'working');
      expect(await outcome(net.send('b', 'a'))).toBe('LOOP_DETECTED');
    });

    test.each(['paused', 'ended'])('closes its call at once when a read or an event shows it %s', async (state) => {
      const net = rig.join();
      (await net.read('a', 'b', await startTask(net, 'working'))).sawTask('task', 'context', state);
      expect(await isOpenInto(net, 'b')).toBe(false);
      const stream = await net.send('a', 'b');
      stream.sawTask('other', 'context', 'working');
      stream.sawTask('other', 'context', state);
      expect(await isOpenInto(net, 'b')).toBe(false);
    });

    test('takes a further message as no hop, open meanwhile, and charged to its root', async () => {
      const net = rig.join({ limits: { max: 1, budget: 3 } });
      const task = await startTask(net, 'paused');
      for (let turn = 0; turn < 2; turn++) {
        (await net.read('a', 'b', task)).close();
        const further = await net.send('a', 'b', { task });
        further.sawTask('task', 'context', 'working');
        const below = await net.trace('b', 'c', { contextId: 'context' });
        expect([further.hops, below.hops, below.parent.call]).toEqual([1, 2, further.callId]);
        further.sawTask('task', 'context', 'paused');
        further.close();
        expect(await isOpenInto(net, 'b')).toBe(false);
      }
      expect(await outcome(net.send('a', 'b', { task }))).toBe('CALL_BUDGET');
    });

    test('that a further message leaves working is one candidate, which a later read can end', async () => {
      const net = rig.join();
      const task = await startTask(net, 'paused');
      const further = await net.send('a', 'b', { task });
      further.sawTask('task', 'context', 'working');
      further.close();
      expect((await net.trace('b', 'c')).parent.root).toBe(further.root);
      (await net.read('a', 'b', task)).sawTask('task', 'context', 'ended');
      expect(await isOpenInto(net, 'b')).toBe(false);
    });

    test('whose bookmark is damaged refuses', async () => {
      expect(await outcome(rig.join().trace('a', 'b', { task: '[2]' }))).toBe('UNAVAILABLE');
    });
  });

  test("a live replica's calls stay open, and a dead one's lapse", async () => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
    const net = rig.join({ timing: { lease: 900 } });
    await net.send('a', 'b');
    for (let beat = 0; beat < 4; beat++) {
      await rig.pass(310);
      vi.advanceTimersByTime(310);
    }
    vi.useRealTimers();
    expect(await isOpenInto(net, 'b')).toBe(true);
    await rig.pass(950);
    expect(await isOpenInto(net, 'b')).toBe(false);
  });

  describe('marks', () => {
    const marksFrom = async (net, agent, evidence) => (await net.trace(agent, 'anyone', evidence)).marks;

    async function fetchRecords(net, from, evidence) {
      const call = await net.send(from, 'records', evidence);
      await call.mark(['eu']);
      call.close();
    }

    test('on a request go down the chain, and those of all candidates apply', async () => {
      const net = rig.join();
      await net.send('u', 'a', {}, { marks: ['eu'] });
      const clean = await net.send('v', 'a');
      await net.send('a', 'b');
      expect(await marksFrom(net, 'b')).toEqual(['eu']);
      expect(await marksFrom(net, 'a', { chain: clean.header() })).toEqual([]);
    });

    test("on a reply reach the caller's later calls, and every reply above", async () => {
      const net = rig.join();
      const [toA, toB] = await net.path('u a b');
      await fetchRecords(net, 'b');
      expect(await marksFrom(net, 'b')).toEqual(['eu']);
      expect(await marksFrom(net, 'b', { chain: toB.header() })).toEqual(['eu']);
      expect(await toB.marks()).toEqual(['eu']);
      await toB.mark([]);
      toB.close();
      expect(await marksFrom(net, 'a')).toEqual(['eu']);
      expect(await toA.marks()).toEqual(['eu']);
    });

    test('under a certain parent touch no other call, though they apply where it may be the parent', async () => {
      const net = rig.join();
      const [marked, clean] = [await net.send('u', 'a'), await net.send('u', 'a')];
      await fetchRecords(net, 'a', { chain: marked.header() });
      expect([await marked.marks(), await clean.marks()]).toEqual([['eu'], []]);
      expect(await marksFrom(net, 'a', { chain: clean.header() })).toEqual([]);
      expect(await marksFrom(net, 'a')).toEqual(['eu']);
    });

    test('under an uncertain parent reach every candidate, and no call that opens afterwards', async () => {
      const net = rig.join();
      const earlier = [await net.send('u', 'a'), await net.send('v', 'a')];
      await fetchRecords(net, 'a');
      const later = [await net.send('u', 'a'), await net.send('v', 'a')];
      const marks = await Promise.all([...earlier, ...later].map((call) => call.marks()));
      expect(marks).toEqual([['eu'], ['eu'], [], []]);
      for (const call of earlier) call.close();
      expect(await marksFrom(net, 'a')).toEqual([]);
    });

    test('that a task met after its reply are there for a read, and pass to the reader', async () => {
      const net = rig.join();
      const task = await startTask(net, 'working');
      await fetchRecords(net, 'b');
      await net.send('u', 'a');
      const read = await net.read('a', 'b', task);
      expect(await read.marks()).toEqual(['eu']);
      await read.mark([]);
      expect(await marksFrom(net, 'a')).toEqual(['eu']);
    });

    test('of a root stay with its task, and cannot follow its caller to another root', async () => {
      const net = rig.join();
      const call = await net.send('a', 'records');
      call.sawTask('task', 'context', 'ended');
      const task = call.bookmark();
      await call.mark(['eu']);
      expect((await net.trace('a', 'records', { task })).marks).toEqual(['eu']);
      expect(await marksFrom(net, 'a')).toEqual([]);
    });
  });
});
