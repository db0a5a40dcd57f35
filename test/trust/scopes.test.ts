import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resourceMetadata } from '../../src/trust/authority/metadata.js';
import { authorize } from '../../src/trust/authority/scopes.js';
import { configure, failureOf } from './setting.js';

const now = 1_800_000_000_000;
const caller = (scopes, claims = undefined) => ({ name: 'a', agent: {}, scopes, jwt: claims && { claims } });

test.each([
  [['a', 'b', 'c'], ['b', 'c', 'd'], ['a', 'b'], ['b']],
  [['a'], undefined, undefined, ['a']],
  [undefined, undefined, undefined, undefined],
  [undefined, ['a'], undefined, []],
  [undefined, ['a', 'b'], ['b', 'c'], ['b']],
  [[], ['a'], ['a'], []],
])('a caller with %j, granted %j, under a parent with %j, carries %j', (scopes, grant, parent, carried) => {
  expect(authorize(caller(scopes), { grant }, { parent, now })).toEqual(carried);
});

test('scopes never grow along a chain', () => {
  const scopes = fc.subarray(['a', 'b', 'c', 'd']);
  const maybe = fc.option(scopes, { nil: undefined });
  const shrinks = (first, hops) => {
    let parent = first;
    for (const [held, grant] of hops) {
      const carried = authorize(caller(held), { grant }, { parent, now });
      for (const limit of [parent, held, grant]) expect(limit ?? carried).toEqual(expect.arrayContaining(carried));
      parent = carried;
    }
  };
  fc.assert(fc.property(scopes, fc.array(fc.tuple(maybe, maybe), { minLength: 1 }), shrinks), { seed: 1 });
});

test.each([
  ['lacks it', ['a'], undefined],
  ['has none at all', undefined, undefined],
  ['has it, but its parent had not', ['a', 'b'], ['a']],
])('a missing scope is named to a caller that %s', async (_, scopes, parent) => {
  const demands = { require: ['a', 'b'], grant: ['a', 'b'] };
  expect(await failureOf(() => authorize(caller(scopes), demands, { parent, now }))).toMatchObject({
    status: 403,
    message: expect.stringMatching(/^insufficient_scope: .* b$/),
    headers: { 'www-authenticate': 'Bearer realm="a2a-customs", error="insufficient_scope", scope="a b"' },
  });
});

test('a weak or old authentication is asked to step up', async () => {
  const demands = { acr: ['mfa', 'hwk'], maxAge: 300_000 };
  const fresh = { acr: 'mfa', auth_time: now / 1000 - 299 };
  expect(authorize(caller(['a'], fresh), demands, { now })).toEqual(['a']);
  const challenge = 'error="insufficient_user_authentication", acr_values="mfa hwk", max_age="300"';
  for (const claims of [
    { ...fresh, acr: 'pwd' },
    { ...fresh, auth_time: now / 1000 - 301 },
    { acr: 'mfa' },
    undefined,
  ]) {
    const { status, headers } = await failureOf(() => authorize(caller(['a'], claims), demands, { now }));
    expect([status, headers['www-authenticate']]).toEqual([401, `Bearer realm="a2a-customs", ${challenge}`]);
  }
});

test("a listener's metadata names its own side's issuers alone", () => {
  const known = (side, issuer) => ({ side, identity: { jwt: { issuer, audience: 'customs', jwks: 'keys.json' } } });
  const config = configure({
    agents: { a: known('internal', 'https://in.test'), b: known('external', 'https://out.test') },
  });
  expect(resourceMetadata(config, 'external', 'https://gateway.test')).toEqual({
    resource: 'https://gateway.test',
    authorization_servers: ['https://out.test'],
    bearer_methods_supported: ['header'],
  });
});
