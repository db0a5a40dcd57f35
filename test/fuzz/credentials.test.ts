import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Identities } from '../../src/trust/identity/identities.js';
import { configure, failureOf, keyPair } from '../trust/setting.js';

const runs = { numRuns: Number(process.env.FUZZ_RUNS ?? 300), seed: Number(process.env.FUZZ_SEED ?? 1) };
const segment = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

test('no made-up credential or forwarded address names anybody, and each gets a plain refusal', async () => {
  const jwt = { issuer: 'idp', audience: 'customs', jwks: 'idp.json' };
  const agents = { a: { side: 'external', identity: { jwt } }, b: { side: 'external', identity: { cidr: '::/0' } } };
  const listen = { external: { address: '127.0.0.1:0', trustedProxies: '10.0.0.0/8' } };
  const config = configure({ agents, listen, limits: { failedLogins: 1e9 } }, { 'idp.json': keyPair().jwks });
  const identities = new Identities(config, undefined, Date.now);
  const odd = (usual) => fc.oneof({ arbitrary: fc.constant(usual), weight: 4 }, fc.jsonValue());
  const header = fc.record({ alg: odd('ES256'), kid: odd('key-1'), crit: odd(undefined) });
  const claims = fc.record({ iss: odd('idp'), aud: odd('customs'), exp: odd(4e9), nbf: odd(0) });
  const token = fc.tuple(header.map(segment), claims.map(segment), fc.base64String()).map((parts) => parts.join('.'));
  const address = fc.oneof(fc.ipV4Extended(), fc.ipV6(), fc.string());
  const property = fc.asyncProperty(fc.oneof(token, fc.string()), fc.array(address), async (bearer, addresses) => {
    const headers = { authorization: `Bearer ${bearer}`, 'x-forwarded-for': addresses.join() };
    const refusal = await failureOf(() =>
      identities.identify({ side: 'external', headers, remoteAddress: '10.0.0.1' }),
    );
    expect(refusal.reason).toBe('UNAUTHENTICATED');
  });
  await fc.assert(property, runs);
});
