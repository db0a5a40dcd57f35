// After a change of format: `npm run build && npx tsx test/formats/write-fixture.ts test/fixtures/format-N`.
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { startAt } from './setting.js';

const target = resolve(process.argv[2]);
if (existsSync(target)) throw new Error('a fixture is never written again');
const time = Date.now();
const gateway = await startAt(time, join(target, 'stored'));
const client = await gateway.client('planner');

const parts = [{ text: 'Greet ana@example.com' }, { data: { name: 'Marisol Okonkwo' } }, { text: 'word '.repeat(300) }];
await client.send({ messageId: 'first', parts });
const [{ text }, , , { url }] = gateway.received();
await fetch(url);
await gateway.ask('/context/plan', { method: 'PUT', body: 'the plan' });
const { task } = await client.send({ parts: [{ text: 'Pay' }], metadata: { wait: true } });
await gateway.close();

const known = { time, token: text.replace('Greet ', ''), reference: new URL(url).pathname, hold: task.id };
writeFileSync(join(target, 'known.json'), `${JSON.stringify(known, null, 2)}\n`);
for (const name of readdirSync(target, { recursive: true }))
  if (/lock(\.mdb|-\d+)$/.test(name)) rmSync(join(target, name));
rmSync(gateway.dir, { recursive: true });
