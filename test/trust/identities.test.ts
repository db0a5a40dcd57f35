import { X509Certificate } from 'node:crypto';
import { SignJWT, UnsecuredJWT } from 'jose';
import { describe, expect, test } from 'vitest';
import { Identities } from '../../src/trust/identity/identities.js';
import { certificateAuthority } from '../support/certificates.js';
import { configure, dialerFor, failureOf, keyPair, listen, movableClock, sendJson } from './setting.js';

function gate(settings, files = {}) {
  const config = configure(settings, files);
  const clock = movableClock();
  const identities = new Identities(config, dialerFor(config).fetch, clock);
  const identify = (side, headers, more = {}) => {
    return identities.identify({ side, headers, remoteAddress: '203.0.113.9', ...more });
  };
  /** The caller's name, or the reason for which it is refused. */
  const who = async (...arrival) => {
    try {
      return (await identify(...arrival)).name;
    } catch (refusal) {
      return refusal.reason;
    }
  };
  return { identify, who, clock };
}

const bearer = (token) => ({ authorization: `Bearer ${token}` });
const REFUSED = 'UNAUTHENTICATED';

describe('API keys', () => {
  const agents = {
    planner: { side: 'internal', identity: { apiKey: ['new-key', 'old-key'] }, scopes: 'tickets:read' },
    support: { side: 'internal', identity: { apiKey: 'support-key' } },
    acme: { side: 'external', identity: { apiKey: 'acme-key' } },
  };

  test.each([
    ['internal', bearer('new-key'), 'planner'],
    ['internal', { authorization: 'bearer old-key' }, 'planner'],
    ['internal', { 'x-api-key': 'new-key', 'x-agent-name': 'support' }, 'planner'],
    ['internal', { 'x-api-key': 'new-key', ...bearer('old-key') }, 'planner'],
    ['internal', { 'x-api-key': 'new-key', ...bearer('support-key') }, REFUSED],
    ['internal', { 'x-api-key': 'new-key', ...bearer('wrong') }, REFUSED],
    ['internal', bearer('acme-key'), REFUSED],
    ['internal', {}, REFUSED],
    ['external', bearer('acme-key'), 'acme'],
    ['external', {}, 'anonymous'],
    ['external', bearer('new-key'), REFUSED],
    ['external', { 'x-api-key': '' }, REFUSED],
    ['external', { 'x-api-key': ['acme-key', 'other'] }, REFUSED],
    ['external', { authorization: 'Basic YTpi' }, REFUSED],
  ])('on the %s listener, %j is %s', async (side, headers, outcome) => {
    expect(await gate({ agents }).who(side, headers)).toBe(outcome);
  });

  test('a key is answered at once, with the scopes that the agent is given', () => {
    const caller = gate({ agents }).identify('internal', bearer('new-key'));
    expect(caller).toMatchObject({ name: 'planner', scopes: ['tickets:read'], address: '203.0.113.9' });
  });

  test('guessing is answered with 429 for a minute, and locks out neither the right key nor a neighbour', async () => {
    const { who, clock } = gate({ agents, limits: { failedLogins: 2 } });
    const guess = (more) => who('external', { 'x-api-key': 'guess' }, more);
    expect([await guess(), await guess(), await guess()]).toEqual([REFUSED, REFUSED, 'RATE_LIMITED']);
    expect(await who('external', bearer('acme-key'))).toBe('acme');
    expect(await guess({ remoteAddress: '203.0.113.10' })).toBe(REFUSED);
    clock.advance(60_000);
    expect(await guess()).toBe(REFUSED);
  });

  test('a refusal says where the metadata is', async () => {
    const resourceMetadata = 'https://gateway.test/.well-known/oauth-protected-resource';
    const refusal = await failureOf(() => gate({ agents }).identify('external', bearer('x'), { resourceMetadata }));
    expect(refusal.headers['www-authenticate']).toBe(
      `Bearer realm="a2a-customs", error="invalid_token", resource_metadata="${resourceMetadata}"`,
    );
  });
});

describe('addresses', () => {
  const settings = {
    listen: { internal: { address: '127.0.0.1:0', trustedProxies: '192.0.2.1' } },
    agents: {
      fleet: { side: 'internal', identity: { cidr: '10.0.0.0/8' } },
      batch: { side: 'internal', identity: { cidr: '10.1.0.0/16' } },
      left: { side: 'internal', identity: { cidr: '172.16.0.0/12' } },
      right: { side: 'internal', identity: { cidr: '172.16.0.0/12' } },
      vault: { side: 'internal', identity: { cidr: '10.2.0.0/16', apiKey: 'vault-key' } },
    },
  };

  test.each([
    ['10.9.0.1', {}, 'fleet'],
    ['::ffff:10.1.0.1', {}, 'batch'],
    ['172.16.0.1', {}, REFUSED],
    ['10.2.0.1', bearer('vault-key'), 'vault'],
    ['10.9.0.1', bearer('vault-key'), REFUSED],
    ['10.9.0.1', bearer('wrong'), REFUSED],
    ['192.0.2.1', { 'x-forwarded-for': '10.1.0.1' }, 'batch'],
    ['192.0.2.2', { 'x-forwarded-for': '10.1.0.1' }, REFUSED],
  ])('%s with %j is %s', async (remoteAddress, headers, outcome) => {
    expect(await gate(settings).who('internal', headers, { remoteAddress })).toBe(outcome);
  });
});

describe('client certificates', () => {
  const ca = certificateAuthority();
  const issue = (...request) => new X509Certificate(ca.issue(...request).cert);
  const pinned = issue('pinned');
  const agents = {
    byName: { side: 'external', identity: { mtls: { subject: 'orders' } } },
    bySubject: { side: 'external', identity: { mtls: { subject: 'CN=bot, O=Acme, Inc.' } } },
    byUri: { side: 'external', identity: { mtls: { san: 'spiffe://acme/bot' } } },
    byPrint: { side: 'external', identity: { mtls: { fingerprint: pinned.fingerprint256.toLowerCase() } } },
  };

  test.each([
    ['its common name', issue('orders'), 'byName'],
    ['its subject', issue({ O: 'Acme, Inc.', CN: 'bot' }), 'bySubject'],
    ['its URI', issue('x', { names: ['x.test', 'spiffe://acme/bot'] }), 'byUri'],
    ['its fingerprint', pinned, 'byPrint'],
    ['half of a subject', issue('bot'), REFUSED],
    ['a subject inside a name', issue('bot, O=Acme, Inc.'), REFUSED],
    ['a URI inside a URI', issue('x', { names: ['spiffe://evil/, URI:spiffe://acme/bot'] }), REFUSED],
  ])('%s', async (_, certificate, outcome) => {
    expect(await gate({ agents }).who('external', {}, { certificate })).toBe(outcome);
  });

  test('one that the listener rejected is a wrong credential, not the lack of one', async () => {
    expect(await gate({ agents }).who('external', {}, { certificateRejected: true })).toBe(REFUSED);
  });
});

describe('JWTs', () => {
  const key = keyPair();
  const now = Math.floor(Date.now() / 1000);
  const usual = { iss: 'https://idp.test', aud: 'customs', sub: 'orders', exp: now + 300 };
  const token = (claims = {}, { privateKey, kid, alg } = key) => {
    return new SignJWT({ ...usual, ...claims }).setProtectedHeader({ alg, kid }).sign(privateKey);
  };
  const jwt = { issuer: usual.iss, audience: 'customs', jwks: 'idp.json' };
  const agents = {
    orders: { side: 'external', identity: { jwt: { ...jwt, subject: 'orders' } } },
    admins: { side: 'external', identity: { jwt: { ...jwt, claims: { groups: 'admin' } } }, scopes: ['a', 'b'] },
  };
  const gateWithKeys = () => gate({ agents }, { 'idp.json': key.jwks });
  const hmacKey = { ...key, alg: 'HS256', privateKey: Buffer.from(JSON.stringify(key.jwks.keys[0])) };

  test.each([
    ['its subject', () => token(), 'orders'],
    ['a claim in a list', () => token({ sub: 'ana', groups: ['staff', 'admin'], aud: ['x', 'customs'] }), 'admins'],
    ['another subject', () => token({ sub: 'ana' }), REFUSED],
    ['another audience', () => token({ aud: 'elsewhere' }), REFUSED],
    ['another issuer', () => token({ iss: 'https://idp.test.evil.test' }), REFUSED],
    ['expired', () => token({ exp: now - 1 }), REFUSED],
    ['no expiry', () => token({ exp: undefined }), REFUSED],
    ['not valid yet', () => token({ nbf: now + 250 }), REFUSED],
    ['another key', () => token({}, keyPair()), REFUSED],
    ['no signature', () => new UnsecuredJWT(usual).encode(), REFUSED],
    ['HMAC with the public key', () => token({}, hmacKey), REFUSED],
  ])('%s', async (_, make, outcome) => {
    expect(await gateWithKeys().who('external', bearer(await make()))).toBe(outcome);
  });

  test('a token is verified once, and stops working when it expires', async () => {
    const { identify, who, clock } = gateWithKeys();
    const headers = bearer(await token({ scope: 'a c' }));
    await identify('external', headers);
    expect(identify('external', headers)).toMatchObject({ name: 'orders', scopes: ['a', 'c'] });
    expect(await who('internal', headers)).toBe(REFUSED);
    clock.advance(301_000);
    expect(await who('external', headers)).toBe(REFUSED);
  });

  test("the agent's `scopes` are a ceiling on its token's, and never a gift", async () => {
    const scopesWith = async (claims) => {
      const headers = bearer(await token({ sub: 'ana', groups: 'admin', ...claims }));
      return (await gateWithKeys().identify('external', headers)).scopes;
    };
    expect([await scopesWith({ scp: ['a', 'c'] }), await scopesWith({})]).toEqual([['a'], []]);
  });

  test('keys at a URL are fetched once, follow a rotation, and are not fetched for every bad token', async () => {
    let published = key;
    const idp = await listen((_request, response) => sendJson(response, published.jwks));
    const orders = { side: 'external', identity: { jwt: { ...jwt, jwks: idp.origin } } };
    const { who, clock } = gate({ agents: { orders } });
    const call = async (signer) => who('external', bearer(await token({ exp: now + 9000 }, signer)));
    expect(await Promise.all([call(key), call(key)])).toEqual(['orders', 'orders']);
    published = keyPair('key-2');
    expect([await call(published), await call(published), idp.requests.length]).toEqual([REFUSED, REFUSED, 1]);
    clock.advance(5000);
    expect([await call(published), await call(key)]).toEqual(['orders', REFUSED]);

    idp.close();
    clock.advance(30 * 60_000);
    expect(await call(published)).toBe('orders');
    clock.advance(31 * 60_000);
    expect(await call(published)).toBe('UNAVAILABLE');
  });
});
