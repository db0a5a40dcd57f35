// Networks of agents that run in random interleavings. Each knows its true parent; the gateway is told little or nothing.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { STORES } from '../support/stores.js';
import { onStore, outcome, tally } from './network.js';

const AGENTS = ['a', 'b', 'c', 'd', 'e'];
const settings = (runs) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: Number(process.env.FUZZ_RUNS ?? runs),
});

/** What each agent passes on from the call that it serves. */
const habits = fc.record(
  Object.fromEntries(AGENTS.map((agent) => [agent, fc.constantFrom('nothing', 'nothing', 'header', 'trace')])),
);
const dice = fc.noShrink(fc.infiniteStream(fc.nat()));

function passedOn(habit, parent, traceId) {
  if (habit === 'header') return { chain: parent.header() };
  return habit === 'trace' ? { traceId } : {};
}

/** A tree of calls that returns to no agent on its own path. */
function honestTree(roll, path, room) {
  const free = AGENTS.filter((agent) => !path.includes(agent));
  const to = free[roll(free.length)];
  const children = [];
  let left = room - 1;
  while (left > 0 && free.length > 1) {
    const share = 1 + roll(left);
    children.push(honestTree(roll, [...path, to], share));
    left -= share;
  }
  return { to, children };
}

/** Runs trees, a few steps at once, in an order that the dice choose. Gives the outcome of every call. */
async function run(net, trees, passes, roll) {
  const outcomes = [];
  const ready = [];
  function plan(from, { to, children }, evidence, done) {
    ready.push(async () => {
      const traceId = evidence.traceId ?? `trace ${Math.random()}`;
      const sending = net.send(from, to, evidence, { traceId });
      const result = await outcome(sending);
      outcomes.push(result);
      if (result !== 'allowed') return done();
      const call = await sending;
      let unfinished = children.length + 1;
      const finishOne = () => --unfinished === 0 && ready.push(() => done(call.close()));
      for (const child of children) plan(to, child, passedOn(passes[to], call, traceId), finishOne);
      finishOne();
    });
  }
  for (const [at, tree] of trees.entries()) plan(`user${at % 3}`, tree, {}, () => {});
  while (ready.length > 0) {
    const steps = Array.from({ length: Math.min(ready.length, 1 + roll(6)) }, () =>
      ready.splice(roll(ready.length), 1),
    );
    await Promise.all(steps.map(([step]) => step()));
  }
  return outcomes;
}

describe.each(STORES.filter(({ name }) => name !== 'memory'))('on the $name store', ({ open }) => {
  const rig = onStore(open);

  test('honest traffic is never refused, even where every root uses all of its budget', async () => {
    const size = fc.record({ roots: fc.integer({ min: 1, max: 40 }), budget: fc.integer({ min: 1, max: 8 }) });
    const property = fc.asyncProperty(size, habits, dice, async ({ roots, budget }, passes, rolls) => {
      const roll = (sides) => rolls.next().value % sides;
      const net = rig.join({ limits: { budget, max: AGENTS.length } });
      const trees = Array.from({ length: roots }, () => honestTree(roll, [], budget));
      expect(Object.keys(tally(await run(net, trees, passes, roll)))).toEqual(['allowed']);
    });
    await fc.assert(property, settings(40));
  });

  test('no traffic gets more messages than its roots have budget', async () => {
    const property = fc.asyncProperty(fc.integer({ min: 1, max: 10 }), habits, dice, async (roots, passes, rolls) => {
      const roll = (sides) => rolls.next().value % sides;
      const trees = Array.from({ length: roots }, () => honestTree(roll, [], 20));
      const outcomes = tally(await run(rig.join({ limits: { budget: 4 } }), trees, passes, roll));
      expect(outcomes.allowed).toBeLessThanOrEqual(4 * roots);
      expect(outcomes.CALL_BUDGET).toBeGreaterThan(0);
    });
    await fc.assert(property, settings(15));
  });

  /** Goes round a ring until it is refused, while honest calls keep coming to the `busy` agents and stay open. */
  async function lapsOf(net, ring, busy, passes, mostLaps) {
    let parent = await net.send('user', ring[0], { traceId: 'loop' });
    for (let lap = 0; lap < mostLaps; lap++) {
      const cover = await Promise.all(busy.map((agent) => net.send('user', agent)));
      for (const [at, from] of ring.entries()) {
        const evidence = passedOn(passes[from], parent, 'loop');
        const sending = net.send(from, ring[(at + 1) % ring.length], evidence, { traceId: 'loop' });
        if ((await outcome(sending)) !== 'allowed') return lap;
        parent = await sending;
      }
      for (const call of cover) call.close();
    }
    return Number.POSITIVE_INFINITY;
  }

  test('every loop ends: among busy agents, through an outsider, whatever is passed on', async () => {
    const loop = fc.record({
      ring: fc.shuffledSubarray(AGENTS, { minLength: 1 }),
      busy: fc.oneof(fc.constant(AGENTS), fc.subarray(AGENTS)),
      outsider: fc.boolean(),
      revisits: fc.integer({ min: 0, max: 2 }),
      max: fc.integer({ min: 2, max: 12 }),
      suspects: fc.integer({ min: 0, max: 6 }),
    });
    const property = fc.asyncProperty(loop, habits, async ({ ring, busy, outsider, ...limits }, passes) => {
      const net = rig.join({ limits: { ...limits, budget: 1e6 }, originating: ['outsider'] });
      const laps = await lapsOf(net, outsider ? [...ring, 'outsider'] : ring, busy, passes, 40);
      expect(laps).toBeLessThanOrEqual(limits.suspects + limits.revisits + 2);
    });
    await fc.assert(property, settings(150));
  });

  test.each([['a b c'], ['a outsider'], ['a b outsider']])('with the default limits, so does %s', async (ring) => {
    const net = rig.join({ originating: ['outsider'] });
    expect(await lapsOf(net, ring.split(' '), AGENTS, {}, 400)).toBeLessThanOrEqual(258);
  });
});
