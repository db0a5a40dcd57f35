import { expect, test } from 'vitest';
import { customs, folder } from '../support/command.js';

async function warningsFor(defaultInputModes, action) {
  const cwd = folder({
    'customs.yaml': {
      version: 1,
      listen: { internal: { address: '127.0.0.1:8080' } },
      agents: { acme: { side: 'external', url: 'https://acme.example', card: 'acme.json' } },
    },
    'acme.json': { name: 'Acme', url: 'https://acme.example', defaultInputModes },
    'policies/main.yaml': { version: 1, flows: [{ id: 'links', from: 'any', to: { agent: 'acme' }, ...action }] },
  });
  const { diagnostics } = JSON.parse((await customs(['check', '--json'], { cwd })).stdout);
  return diagnostics.filter(({ message }) => message.includes('takes no links'));
}

test('check warns of links to an agent whose card takes only text', async () => {
  expect(await warningsFor(['text/plain'], { context: { strategy: 'pull' } })).toMatchObject([{ severity: 'warning' }]);
  expect(await warningsFor(['text/plain'], { context: { strategy: 'full' } })).toEqual([]);
  expect(await warningsFor(['text/plain', 'application/pdf'], { reference: { over: '1KiB' } })).toEqual([]);
});

test('the example policy is valid', async () => {
  const env = { PLANNER_KEY: 'p'.repeat(32), WORKER_KEY: 'w'.repeat(32) };
  const { code, stdout } = await customs(['check', '--strict', '--config', 'examples/context/customs.yaml'], { env });
  expect({ code, stdout }).toMatchObject({ code: 0, stdout: expect.stringContaining('5 flow rules') });
});
