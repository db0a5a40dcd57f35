// What following a chain costs a call, as the calls open into its caller grow. Set REDIS_URL to measure on Redis.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Chains } from '../src/chain/chains.js';
import type { OpenCall } from '../src/chain/open-call.js';
import { store as storeSchema } from '../src/config/store.js';
import { Keyring } from '../src/keys/keyring.js';
import { createLogger } from '../src/log.js';
import { openStore } from '../src/store/open.js';

const CALLS = 16_000;
const AT_ONCE = 32;
const limits = { max: 8, revisits: 0, budget: 1e9, suspects: 256 };

const dir = mkdtempSync(join(tmpdir(), 'customs-bench-'));
const redis = storeSchema.optional().parse(process.env.REDIS_URL);
const store = await openStore({ store: redis, dataDir: dir, dir }, Date.now, createLogger('error'));
const chains = new Chains(store, new Keyring(randomUUID()), Date.now);

async function send(from: string, callee: string): Promise<OpenCall> {
  const evidence = { messageId: randomUUID() };
  const lineage = await chains.trace({ caller: { name: from, originates: false }, callee, evidence });
  const call = await chains.admit(lineage, { callId: randomUUID(), limits, rates: [], traceId: randomUUID() });
  call.header();
  return call;
}

/** Microseconds of this process's CPU for one call, from trace to close: the best of three rounds. */
async function cost(caller: string): Promise<number> {
  const rounds: number[] = [];
  while (rounds.length < 3) {
    const before = process.cpuUsage();
    const lane = async () => {
      for (let n = 0; n < CALLS / AT_ONCE; n++) (await send(caller, 'leaf')).close();
    };
    await Promise.all(Array.from({ length: AT_ONCE }, lane));
    const { user, system } = process.cpuUsage(before);
    rounds.push((user + system) / CALLS);
  }
  return Math.round(Math.min(...rounds));
}

for (const open of [0, 100, 1000, 10_000]) {
  const caller = `agent-${open}`;
  const calls: OpenCall[] = [];
  while (calls.length < open)
    calls.push(...(await Promise.all(Array.from({ length: 100 }, () => send('user', caller)))));
  console.log(`${String(open).padStart(6)} calls open into the caller: ${await cost(caller)} µs a call`);
  for (const call of calls) call.close();
}

chains.close();
await store.close();
rmSync(dir, { recursive: true });
