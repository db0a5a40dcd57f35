import { generateKeyPairSync } from 'node:crypto';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { createRemoteJWKSet, exportJWK, jwtVerify, SignJWT } from 'jose';
import { Agent, fetch as fetchWith } from 'undici';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startAgent } from '../support/agents.js';
import { certificateAuthority } from '../support/certificates.js';
import { connect } from '../support/clients.js';
import { customs, folder } from '../support/command.js';
import { say, sending } from '../support/fleet.js';
import { ADMIN_TOKEN, keyOf, OPEN_POLICY, startGateway } from '../support/gateway.js';

const MASK = { id: 'mask', from: 'own', to: 'untrusted', redact: [{ detect: 'email', with: 'mask' }] };

describe('tiers', () => {
  let gateway;
  let agents;

  async function signed(card, cwd) {
    const { stdout } = await customs(
      ['card', 'sign', `${folder({ 'card.json': card })}/card.json`, '--key', 'key.pem'],
      { cwd },
    );
    return JSON.parse(stdout);
  }

  beforeAll(async () => {
    const names = ['acme', 'forger', 'editor', 'copycat', 'boaster', 'strict', 'unlisted'];
    agents = Object.fromEntries(await Promise.all(names.map(async (name) => [name, await startAgent({ name })])));
    const { acme, forger, editor, copycat, boaster, strict } = agents;
    const [real, fake] = [folder(), folder()];
    const [jwks] = await Promise.all([real, fake].map((cwd) => customs(['card', 'keygen', 'key.pem'], { cwd })));
    for (const agent of [acme, editor, copycat, strict]) agent.card = await signed(agent.card, real);
    forger.card = await signed(forger.card, fake);
    editor.card.description = 'Edited.';
    Object.assign(boaster.card, { tier: 'partner', signedBy: ['acme'], side: 'internal' });
    const listed = names.slice(0, -1).map((name) => [name, { side: 'external', ...agents[name].config }]);
    gateway = await startGateway({
      agents: {
        planner: { side: 'internal' },
        ...Object.fromEntries(listed),
        strict: { side: 'external', ...strict.config, expect: 'partner' },
      },
      policy: {
        ...OPEN_POLICY,
        tiers: [...OPEN_POLICY.tiers, { name: 'partner', match: { signedBy: 'acme' } }],
        flows: [MASK],
      },
      config: {
        signers: { acme: { jwks: 'acme.json', origins: [acme, forger, editor, strict].map(({ url }) => url) } },
        cards: { refresh: '1s' },
      },
      files: { 'acme.json': jwks.stdout },
    });
  });

  afterAll(() => Promise.all([gateway.stop(), ...Object.values(agents).map((agent) => agent.close())]));

  const hears = (name) => say(gateway, 'planner', name, 'a@example.com');

  test('a signed card earns its tier; a forged, edited, misplaced or self-praising one does not', async () => {
    expect(await hears('acme')).toBe('heard: a@example.com');
    for (const name of ['forger', 'editor', 'copycat', 'boaster']) expect(await hears(name)).toBe('heard: [EMAIL]');
  });

  test('a card that drifts is demoted, or with `expect` refused, and the log says why', async () => {
    expect(await hears('strict')).toBe('heard: a@example.com');
    for (const name of ['acme', 'strict']) agents[name].card.skills = [];
    await expect.poll(() => hears('acme')).toBe('heard: [EMAIL]');
    await expect.poll(() => hears('strict')).toBe('CARD_INVALID');
    expect(gateway.records({ event: 'tier', to: 'acme' }).at(-1)).toMatchObject({
      fromTier: 'partner',
      toTier: 'untrusted',
    });
  });

  test('an unlisted agent is dialled only in an allowed range, and under the rules for strangers', async () => {
    const via = () =>
      connect(`${gateway.internal}/via/${agents.unlisted.url.replace('://', '/')}/`, { apiKey: keyOf('planner') });
    await expect(via()).rejects.toThrow('403');
    expect(gateway.records({ reason: 'EGRESS_DENIED' })).toHaveLength(1);
    await gateway.change({
      'customs.yaml': gateway.configWith({ planner: { side: 'internal' } }, { egress: { allow: '127.0.0.1/32' } }),
      'policies/policy.yaml': { ...OPEN_POLICY, flows: [MASK] },
    });
    expect(await (await via()).ask('a@example.com')).toBe('heard: [EMAIL]');
  });
});

describe('callers', () => {
  const [ca, otherCa] = [certificateAuthority(), certificateAuthority('Other CA')];
  const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const jwtOf = (claims) =>
    new SignJWT({ iss: 'https://login.example', aud: 'customs', sub: 'ana', scope: 'read write', ...claims })
      .setProtectedHeader({ alg: 'ES256' })
      .setExpirationTime(claims.exp ?? '5m')
      .sign(privateKey);
  let gateway;
  let desk;
  let vault;

  beforeAll(async () => {
    [desk, vault] = await Promise.all([startAgent(), startAgent()]);
    const { cert, key } = ca.issue('gateway');
    const tls = { cert: 'cert.pem', key: 'key.pem' };
    gateway = await startGateway({
      agents: {
        'by-jwt': {
          side: 'internal',
          identity: { jwt: { issuer: 'https://login.example', audience: 'customs', jwks: 'jwks.json' } },
        },
        'by-address': { side: 'internal', identity: { cidr: '10.1.0.0/16' } },
        'by-certificate': { side: 'external', identity: { mtls: { subject: 'bot' } } },
        planner: { side: 'internal' },
        desk: { side: 'internal', ...desk.config, host: 'desk.example', scopes: ['read', 'write', 'admin'] },
        vault: { side: 'internal', ...vault.config, credentials: 'mint' },
      },
      policy: {
        ...OPEN_POLICY,
        calls: [
          ...OPEN_POLICY.calls,
          {
            id: 'narrow',
            caller: { agent: 'by-jwt' },
            callee: 'any',
            scopes: { require: 'read', grant: ['read', 'admin'] },
          },
        ],
      },
      config: {
        listen: {
          internal: { trustedProxies: '127.0.0.1/32' },
          external: { tls: { ...tls, clientCa: 'ca.pem' } },
          admin: { tls },
        },
      },
      files: {
        'cert.pem': cert,
        'key.pem': key,
        'ca.pem': ca.cert,
        'jwks.json': { keys: [await exportJWK(publicKey)] },
      },
    });
  });

  afterAll(() => Promise.all([gateway.stop(), desk.close(), vault.close()]));

  /** Gives the caller's name as recorded, or the reason of the refusal. */
  async function knownAs(side, headers, certificate = {}) {
    const response = await fetchWith(`${gateway[side]}/agents/desk/`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, ...sending('hello') }),
      dispatcher: new Agent({ connect: { ca: ca.cert, ...certificate } }),
    });
    const { error } = await response.json();
    return error?.data[0].reason ?? gateway.records({ event: 'request', to: 'desk' }).at(-1).from;
  }
  const bearing = async (claims) => ({ authorization: `Bearer ${await jwtOf(claims)}` });

  test('are known by a JWT, an address behind a load balancer, or a certificate', async () => {
    expect(await knownAs('internal', await bearing({}))).toBe('by-jwt');
    expect(await knownAs('internal', { 'x-forwarded-for': '10.1.2.3' })).toBe('by-address');
    expect(await knownAs('external', {}, ca.issue('bot'))).toBe('by-certificate');
    expect(JSON.stringify(desk.requests.map(({ headers }) => headers))).not.toMatch(/Bearer|10\.1\.2\.3/);
  });

  test('are not known by what they say, or by a credential that is wrong or on the other listener', async () => {
    for (const [side, headers, certificate] of [
      ['internal', await bearing({ aud: 'other' })],
      ['internal', await bearing({ exp: 1 })],
      ['internal', { 'x-forwarded-for': '10.1.2.3, 192.0.2.1', 'x-agent-name': 'planner' }],
      ['external', { 'x-api-key': keyOf('planner') }],
      ['external', {}, otherCa.issue('bot')],
    ]) {
      expect(await knownAs(side, headers, certificate)).toBe('UNAUTHENTICATED');
    }
    expect(await knownAs('external', { 'x-forwarded-for': '10.1.2.3' })).toBe('CALL_DENIED');
  });

  test('pass on no more authority than they have, however much the next agent holds', async () => {
    desk.execute = ({ headers }) =>
      say(gateway, 'desk', 'vault', 'open', { headers: { 'customs-chain': headers['customs-chain'] } });
    await knownAs('internal', await bearing({}));
    const keys = createRemoteJWKSet(new URL(`${gateway.internal}/.well-known/jwks.json`));
    const { payload } = await jwtVerify(vault.requests.at(-1).headers.authorization.slice('Bearer '.length), keys, {
      audience: vault.url,
    });
    expect(payload).toMatchObject({ scope: 'read', act: { sub: 'desk' } });
    const lacking = await gateway.rpc('planner', 'desk', sending('hello'), await bearing({ scope: 'write' }));
    expect(lacking.headers.get('www-authenticate')).toMatch(/insufficient_scope.+scope="read"/);
  });

  test('reach an agent at its own host, and are told of a missing slash', async () => {
    const card = await new Promise((resolve) => {
      request(`${gateway.internal}/.well-known/agent-card.json`, { headers: { host: 'desk.example' } }, (res) =>
        resolve(json(res)),
      ).end();
    });
    expect(card.name).toBe('agent');
    expect(await (await fetch(`${gateway.internal}/agents/.well-known/agent-card.json`)).text()).toMatch(/slash/);
  });

  test('and the admin listener serves TLS', async () => {
    const init = {
      headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
      dispatcher: new Agent({ connect: { ca: ca.cert } }),
    };
    expect((await fetchWith(`${gateway.admin}/api/status`, init)).status).toBe(200);
  });
});
