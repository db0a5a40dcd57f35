import { randomUUID } from 'node:crypto';
import { afterAll, afterEach, beforeAll } from 'vitest';
import { Chains } from '../../src/chain/chains.js';
import { Keyring } from '../../src/keys/keyring.js';
import { Refusal } from '../../src/refusal.js';

export const KEYRING = new Keyring('a secret that is only for these tests');
export const DEFAULTS = { max: 8, revisits: 0, budget: 256, suspects: 256 };

/** Agents that call each other through `chains`. Their names get a suffix, so that networks can share a store. */
export function network(chains, { limits = {}, originating = [], suffix = `.${randomUUID().slice(0, 8)}` } = {}) {
  const trace = (from, to, { task, ...evidence } = {}) =>
    chains.trace({
      caller: { name: from + suffix, originates: originating.includes(from) },
      callee: to + suffix,
      evidence,
      task,
    });

  async function send(from, to, evidence = {}, admission = {}) {
    const lineage = await trace(from, to, evidence);
    const callId = randomUUID();
    const terms = { callId, rates: [], ...admission, limits: { ...DEFAULTS, ...limits, ...admission.limits } };
    return Object.assign(await chains.admit(lineage, terms), { lineage, callId });
  }

  return {
    chains,
    suffix,
    trace,
    send,
    read: async (from, to, task, rates = []) => chains.observe(await trace(from, to, { task }), { rates }),
    /** Opens each hop of a path such as `u a b`, and leaves them all open. */
    async path(names) {
      const agents = names.split(' ');
      const calls = [];
      for (let at = 1; at < agents.length; at++) calls.push(await send(agents[at - 1], agents[at]));
      return calls;
    },
    visited: (call) => call.visited.map((name) => name.replace(suffix, '')).join(' '),
  };
}

/** `allowed`, or the reason of the refusal. */
export async function outcome(sending) {
  try {
    await sending;
    return 'allowed';
  } catch (error) {
    if (error instanceof Refusal) return error.reason;
    throw error;
  }
}

/** Opens a store for a `describe` block. `join` gives a new network on it, whose calls end with the test. */
export function onStore(open) {
  const opened = [];
  const rig = {
    join({ timing, keyring = KEYRING, clock = rig.clock, ...options } = {}) {
      opened.push(new Chains(rig.store, keyring, clock, timing));
      return network(opened.at(-1), options);
    },
  };
  beforeAll(async () => void Object.assign(rig, await open()));
  afterEach(() => {
    for (const chains of opened.splice(0)) chains.close();
  });
  afterAll(() => rig.stop());
  return rig;
}

export const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

export function tally(outcomes) {
  const counts = {};
  for (const name of outcomes) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}
