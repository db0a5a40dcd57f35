import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkTrust } from '../../src/trust/check.js';
import { certificateAuthority } from '../support/certificates.js';
import { customs, folder } from '../support/command.js';
import { cardAt, configure, keyPair, listen, sendJson } from './setting.js';

const tiers = [
  { name: 'partner', match: { signedBy: ['acme'] } },
  { name: 'known', match: { pinned: true } },
];

function setUp(settings, files = {}) {
  const config = { version: 1, listen: { internal: { address: '127.0.0.1:0' } }, ...settings };
  const cwd = folder({ 'customs.yaml': config, 'policies/tiers.yaml': { version: 1, tiers }, ...files });
  const card = (...args) => customs(['card', ...args], { cwd });
  return { cwd, card, inspect: async (...args) => JSON.parse((await card('inspect', '--json', ...args)).stdout) };
}

const signers = { acme: { jwks: 'acme.jwks.json', origins: 'https://acme.test' } };

test('a card is inspected with no configuration, and no URL in it is contacted', async () => {
  const named = await listen((_request, response) => response.end());
  const cwd = folder({ 'card.json': { name: 'Evil\u001b[2J', url: named.origin, trustLevel: 'own' }, 'list.json': [] });
  const { code, stdout } = await customs(['card', 'inspect', 'card.json'], { cwd });
  expect([code, named.sockets]).toEqual([0, []]);
  expect(stdout).toMatch(/Evil\\u001b.*tier +untrusted.*`skills` is missing/s);
  const codeOf = async (file) => (await customs(['card', 'inspect', file], { cwd })).code;
  expect([await codeOf('list.json'), await codeOf('absent.json')]).toEqual([1, 2]);
});

test('a partner makes a key and signs its card, which then earns its tier at its origin', async () => {
  const { cwd, card, inspect } = setUp({ signers }, { 'card.json': cardAt('https://acme.test/rpc') });
  await card('keygen', 'key.pem', '--jwks', 'acme.jwks.json');
  expect(statSync(join(cwd, 'key.pem')).mode & 0o077).toBe(0);
  expect((await card('keygen', 'key.pem')).code).toBe(2);
  await card('sign', 'card.json', '--key', 'key.pem', '--out', 'signed.json');
  expect((await inspect('signed.json', '--origin', 'https://acme.test')).tier).toBe('partner');
  expect((await inspect('signed.json', '--origin', 'https://evil.test')).tier).toBe('untrusted');
});

test('a live card is pinned, and its drift shows', async () => {
  let served = cardAt('/rpc');
  const site = await listen((_request, response) => sendJson(response, served));
  const agents = { bot: { side: 'external', url: site.origin, card: 'agent-cards/bot.json' } };
  const { cwd, card, inspect } = setUp({ agents, signers }, { 'acme.jwks.json': keyPair().jwks });
  expect((await card('pin', 'bot')).code).toBe(0);
  expect(JSON.parse(readFileSync(join(cwd, agents.bot.card), 'utf8'))).toEqual(served);
  expect(await inspect(site.origin)).toMatchObject({ agent: 'bot', tier: 'known' });
  served = { ...served, version: '3' };
  const warnings = ['the card differs from its pin in: version'];
  expect(await inspect(site.origin)).toMatchObject({ tier: 'untrusted', warnings });
  expect(await card('pin', 'bott')).toMatchObject({ code: 2, stderr: expect.stringContaining('did you mean `bot`') });
});

test('`check` finds the pins, key sets and TLS files that cannot be used', () => {
  const ca = certificateAuthority();
  const files = {
    'pin.json': '{',
    'acme.jwks.json': { keys: [keyPair().privateKey.export({ format: 'jwk' })] },
    'cert.pem': ca.issue('one').cert,
    'key.pem': ca.issue('another').key,
  };
  const url = 'https://acme.test';
  const agents = {
    a: { side: 'external', url, card: 'pin.json', tls: { cert: 'cert.pem', key: 'key.pem' } },
    b: { side: 'external', url, tls: { ca: 'absent.pem' }, identity: { mtls: { subject: 'b' } } },
  };
  expect(checkTrust(configure({ agents, signers }, files)).map(({ message }) => message)).toEqual([
    expect.stringContaining('holds a private key'),
    expect.stringContaining('not valid JSON'),
    expect.stringContaining('key values mismatch'),
    'the TLS files cannot be used: it does not exist',
    'no client certificate is ever asked for',
  ]);
});
