/** A gateway that uses every kind of stored record, at a fixed time so that none of them has expired. */
import { join } from 'node:path';
import { pino } from 'pino';
import { startCustoms } from '../../dist/index.js';
import { connect } from '../support/clients.js';
import { folder } from '../support/command.js';
import { ADMIN_TOKEN, keyOf, OPEN_POLICY } from '../support/gateway.js';
import { envelope, sendJson, startRawAgent } from '../support/raw-agent.js';

export const SECRET = 'the-secret-of-the-stored-fixtures-only';

const policy = {
  ...OPEN_POLICY,
  calls: [
    ...OPEN_POLICY.calls,
    { id: 'once', caller: 'any', callee: 'any', handoff: {} },
    { id: 'wait', caller: 'any', callee: 'any', when: 'has(metadata.wait)', hold: {} },
  ],
  flows: [
    {
      id: 'out',
      from: 'own',
      to: { side: 'external' },
      learn: [{ as: 'patient', paths: '$.name' }],
      redact: [
        { detect: 'email', with: 'token', restore: true },
        { detect: 'patient', with: 'mask' },
      ],
      reference: { over: '1KiB', reads: 2 },
      episodes: {},
    },
  ],
};

/** `acme.says` is the text of its next answer. */
export async function startAt(time, dataDir, secrets = { secret: SECRET }) {
  const acme = await startRawAgent();
  acme.answer = (res) => {
    const message = { messageId: 'said', role: 'ROLE_AGENT', parts: [{ text: acme.says ?? 'done' }] };
    const task = { id: 'the-task', contextId: 'the-context', status: { state: 'TASK_STATE_COMPLETED', message } };
    sendJson(res, envelope(acme.requests.at(-1).body.includes('GetTask') ? task : { task }));
  };
  const address = '127.0.0.1:0';
  const caller = (name) => ({ side: 'internal', identity: { apiKey: keyOf(name) } });
  const config = {
    version: 1,
    listen: { internal: { address }, external: { address }, admin: { address, token: ADMIN_TOKEN } },
    dataDir,
    ...secrets,
    audit: { replica: 'fixture' },
    agents: { planner: caller('planner'), other: caller('other'), acme: { side: 'external', ...acme.config } },
  };
  const dir = folder({ 'customs.yaml': config, 'policies/policy.yaml': policy });
  const began = Date.now();
  const options = { clock: () => time + Date.now() - began, log: pino({ level: 'silent' }) };
  const { urls, close } = await startCustoms(join(dir, 'customs.yaml'), options);
  return {
    dir,
    urls,
    acme,
    received: () => JSON.parse(acme.requests.at(-1).body).params.message.parts,
    client: (name) => connect(`${urls.internal}/agents/acme/`, { apiKey: keyOf(name) }),
    ask: (path, init) =>
      fetch(urls.internal + path, {
        headers: { 'x-api-key': keyOf('planner'), 'content-type': 'text/plain' },
        ...init,
      }),
    close: () => close().then(acme.close),
  };
}
