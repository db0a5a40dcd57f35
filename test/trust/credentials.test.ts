import { generateKeyPairSync } from 'node:crypto';
import { createLocalJWKSet, decodeJwt, jwtVerify } from 'jose';
import Provider, { errors } from 'oidc-provider';
import { describe, expect, test } from 'vitest';
import { Credentials } from '../../src/trust/authority/credentials.js';
import { configure, dialerFor, failureOf, keyPair, listen, movableClock } from './setting.js';

const ACME = 'https://acme.test/a2a';
const GATEWAY = 'https://gateway.test';
const EXCHANGE = 'urn:ietf:params:oauth:grant-type:token-exchange';
const key = keyPair();
const planner = { name: 'planner', jwt: undefined };

function presenting(credentials) {
  const config = configure({ agents: { acme: { side: 'external', url: ACME, credentials } } });
  const clock = movableClock();
  const options = { fetch: dialerFor(config).fetch, clock, signingKeys: { current: key }, issuer: () => GATEWAY };
  const wallet = new Credentials(config, options);
  const headers = (delegation, url = ACME) => wallet.credentialHeaders(config.agents.acme, new URL(url), delegation);
  const token = async (delegation) => (await headers(delegation)).authorization.replace('Bearer ', '');
  return { headers, token, clock, rejected: (delegation) => wallet.rejected(config.agents.acme, delegation) };
}

const withJwt = (token, claims, expires = Date.now() + 600_000) => ({
  name: 'portal',
  jwt: { token, claims, expires },
});

test('a fixed credential goes to the configured origin alone', () => {
  const { headers } = presenting({ bearer: 'ours', header: { name: 'X-Tenant-Key', value: 'k' } });
  expect(headers({ caller: planner })).toEqual({ authorization: 'Bearer ours', 'x-tenant-key': 'k' });
  const others = ['http://acme.test/a2a', 'https://acme.test:8443/', 'https://acme.test.evil.test/'];
  expect(others.map((url) => headers({ caller: planner }, url))).toEqual([{}, {}, {}]);
});

test("`forward` passes on a caller's JWT, unless it holds more than was granted", () => {
  const { headers } = presenting('forward');
  const caller = withJwt('a.b.c', { scope: 'read write' });
  expect(headers({ caller, scopes: ['read', 'write'] })).toEqual({ authorization: 'Bearer a.b.c' });
  expect(() => headers({ caller, scopes: ['read'] })).toThrow('scopes');
  expect(headers({ caller: planner })).toEqual({});
});

describe('mint', () => {
  test('a token is for one audience, and names the chain, the scopes and the details', async () => {
    const details = [{ type: 'payment', limit: 100 }];
    const token = await presenting('mint').token({ caller: planner, scopes: ['a', 'b'], actors: ['desk'], details });
    const expected = { issuer: GATEWAY, audience: ACME, typ: 'at+jwt' };
    const { payload } = await jwtVerify(token, createLocalJWKSet(key.jwks), expected);
    expect(payload).toMatchObject({ sub: 'desk', scope: 'a b', authorization_details: details });
    expect(payload.act).toEqual({ sub: 'planner', act: { sub: 'desk' } });
    expect(payload.exp - payload.iat).toBe(300);
  });

  test("it speaks for the subject of the caller's token, and does not outlive that", async () => {
    const exp = Math.floor(Date.now() / 1000) + 20;
    const caller = withJwt('a.b.c', { iss: 'idp', sub: 'ana' }, exp * 1000);
    const claims = decodeJwt(await presenting('mint').token({ caller }));
    expect(claims).toMatchObject({ sub: 'ana', sub_id: { iss: 'idp' }, act: { sub: 'portal' }, exp });
  });

  test('it is signed once for the same authority, and renewed before it expires', async () => {
    const { headers, token, clock } = presenting({ mint: { ttl: '100s' } });
    const call = { caller: planner, scopes: ['a'] };
    const first = await headers(call);
    expect(headers(call)).toEqual(first);
    expect(decodeJwt(await token({ ...call, scopes: [] })).scope).toBe('');
    clock.advance(81_000);
    expect(await headers(call)).not.toEqual(first);
  });
});

describe('with a real authorization server', () => {
  const secret = 'a secret: with+odd%characters';

  async function authorizationServer() {
    const server = await listen((request, response) => provider.callback()(request, response));
    const client = {
      client_secret: secret,
      redirect_uris: [],
      response_types: [],
      grant_types: ['client_credentials', EXCHANGE],
    };
    const provider = new Provider(server.origin, {
      clients: [{ client_id: 'customs', ...client }],
      scopes: ['read', 'write'],
      features: { clientCredentials: { enabled: true }, devInteractions: { enabled: false } },
      jwks: { keys: [generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })] },
      ttl: { ClientCredentials: 600, AccessToken: 600 },
    });
    const subjectOf = async ({ subject_token: token, subject_token_type: type }) => {
      if (type.endsWith(':access_token')) return (await provider.AccessToken.find(token))?.accountId;
      return (await jwtVerify(token, key.publicKey, { issuer: GATEWAY, audience: `${server.origin}/token` })).payload
        .sub;
    };
    const exchange = async (context) => {
      const { params, client } = context.oidc;
      const accountId = await subjectOf(params);
      if (!accountId) throw new errors.InvalidGrant('unknown subject token');
      const token = new provider.AccessToken({ accountId, client, scope: params.scope, aud: params.audience });
      context.body = { access_token: await token.save(), token_type: 'Bearer', expires_in: 600 };
    };
    provider.registerGrantType(EXCHANGE, exchange, ['subject_token', 'subject_token_type', 'scope', 'audience']);
    const settings = { tokenUrl: `${server.origin}/token`, clientId: 'customs', clientSecret: secret };
    return { provider, settings, requests: server.requests };
  }

  test.each(['basic', 'post'])('`oauth` (%s) gets one token, with no more than was granted', async (clientAuth) => {
    const { provider, settings, requests } = await authorizationServer();
    const { token } = presenting({ oauth: { ...settings, clientAuth, scopes: ['read', 'write'] } });
    const call = { caller: planner, scopes: ['read', 'other'] };
    const [first, second] = await Promise.all([token(call), token(call)]);
    expect([second, requests.length]).toEqual([first, 1]);
    expect((await provider.ClientCredentials.find(first)).scope).toBe('read');
    expect((await provider.ClientCredentials.find(await token({ caller: planner }))).scope).toBe('read write');
    await expect(token({ caller: planner, scopes: [] })).rejects.toMatchObject({ reason: 'CALL_DENIED' });
  });

  test('a token that the agent rejects is soon replaced', async () => {
    const { token, rejected, clock } = presenting({ oauth: (await authorizationServer()).settings });
    const first = await token();
    rejected();
    clock.advance(1000);
    expect(await token()).not.toBe(first);
  });

  test('a wrong secret refuses the call, with the cause', async () => {
    const { settings, requests } = await authorizationServer();
    const { token } = presenting({ oauth: { ...settings, clientSecret: 'wrong' } });
    await failureOf(token);
    expect((await failureOf(token)).detail).toBe('the token endpoint answered 401: invalid_client');
    expect(requests).toHaveLength(1);
  });

  test("`exchange` trades each caller's token for a narrower one of its own", async () => {
    const { provider, settings } = await authorizationServer();
    const { token } = presenting({ exchange: { ...settings, audience: 'acme' } });
    const client = await provider.Client.find('customs');
    const exchanged = async (caller) => provider.AccessToken.find(await token({ caller, scopes: ['read'] }));
    for (const accountId of ['ana', 'ben']) {
      const theirs = await new provider.AccessToken({ accountId, client, scope: 'read write' }).save();
      expect(await exchanged(withJwt(theirs, {}))).toMatchObject({ accountId, scope: 'read', aud: 'acme' });
    }
    expect(await exchanged(planner)).toMatchObject({ accountId: 'planner' });
    await expect(exchanged(withJwt('revoked', {}))).rejects.toMatchObject({ reason: 'UPSTREAM_FAILED' });
  });
});
