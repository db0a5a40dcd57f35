import { expect, test } from 'vitest';
import { customs, folder } from '../support/command.js';
import { OPEN_POLICY } from '../support/gateway.js';

const setUp = (config) =>
  folder({
    'customs.yaml': { version: 1, listen: {}, agents: {}, ...config },
    'policies/policy.yaml': OPEN_POLICY,
    'key.pem': 'no key',
  });

test.each([
  [{ listen: { internal: { address: '127.0.0.1:0', trustedProxies: 'balancer' } } }, 'expected an address or a range'],
  [{ secret: 's'.repeat(32), store: { url: 'rediss://127.0.0.1', tls: { ca: 'ca.pem' } } }, 'cannot read the file'],
  [{ signingKeys: 'key.pem' }, 'the signing key cannot be used'],
])('`check` finds what `serve` could not use: %j', async (config, fault) => {
  const { code, stdout, stderr } = await customs(['check'], { cwd: setUp(config) });
  expect(code).toBe(1);
  expect(stdout + stderr).toMatch(new RegExp(`customs.yaml:\\d+:\\d+.+${fault}`, 's'));
});

test('`scan` needs none of the secrets that the configuration names', async () => {
  const cwd = setUp({ secret: '${NOT_SET_ANYWHERE}', signingKeys: 'missing.pem' });
  const { stdout } = await customs(['scan'], { cwd, input: '{"text":"a@example.com"}\n' });
  expect(JSON.parse(stdout)).toEqual({ findings: [{ kind: 'email', start: 0, end: 13 }] });
});
