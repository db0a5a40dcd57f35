import { generateAgentCardSignature, verifyAgentCardSignature } from '@a2a-js/sdk';
import canonicalize from 'canonicalize';
import { FlattenedSign, flattenedVerify } from 'jose';
import { expect, test } from 'vitest';
import { appraise } from '../../src/trust/cards/appraise.js';
import { signCard } from '../../src/trust/cards/signatures.js';
import { verifierOf } from '../../src/trust/key-sets.js';
import { cardAt, keyPair, legacyCardAt } from './setting.js';

const HOME = 'https://acme.test';
const key = keyPair();
const header = { alg: key.alg, kid: key.kid, typ: 'JOSE' };
const bySdk = generateAgentCardSignature(key.privateKey, header);

async function signedOver(text, card, privateKey = key.privateKey, more = {}) {
  const jws = await new FlattenedSign(Buffer.from(text)).setProtectedHeader({ ...header, ...more }).sign(privateKey);
  return { ...card, signatures: [{ protected: jws.protected, signature: jws.signature }] };
}

function judge(card, from = HOME) {
  const signers = [{ name: 'acme', origins: [HOME], verify: verifierOf(key.jwks) }];
  return appraise(card, from, { home: [from], pin: undefined, signers });
}

const formOf = async (card, from = HOME) => (await judge(card, from)).signatures[0]?.form;

const cafe = {
  name: 'Café',
  description: '',
  capabilities: { streaming: false, extensions: [{ uri: 'urn:x', description: '', required: false }] },
  securitySchemes: { b: { httpAuthSecurityScheme: { scheme: 'bearer' } } },
  skills: [],
};
const COMMON = '"capabilities":{"extensions":[{"uri":"urn:x"}],"streaming":false}';
const SCHEMES = '"securitySchemes":{"b":{"httpAuthSecurityScheme":{"scheme":"bearer"}}}';

test.each([
  ['as it is', 'jcs', () => signedOver(canonicalize(cafe), cafe)],
  [
    'as the spec says',
    'spec',
    () => signedOver(`{${COMMON},"description":"","name":"Café",${SCHEMES},"skills":[]}`, cafe),
  ],
  ['by the JavaScript SDK', 'sdk', () => bySdk(cafe)],
  ['as the Python SDK does', 'sdk', () => signedOver(`{${COMMON},"name":"Caf\\u00e9",${SCHEMES}}`, cafe)],
])('a card that is signed %s verifies, until it is edited', async (_, form, sign) => {
  const card = await sign();
  expect([await formOf(card), await formOf({ ...card, name: 'Cafe' })]).toEqual([form, undefined]);
});

test('one good signature among bad ones is enough', async () => {
  const card = await bySdk(cardAt(HOME));
  expect(await formOf({ ...card, signatures: [7, {}, { protected: '!', signature: '' }, ...card.signatures] })).toBe(
    'jcs',
  );
});

test('a copy of a signed card earns nothing at another origin', async () => {
  const { signatures, doubts } = await judge(await bySdk(cardAt(HOME)), 'https://evil.test');
  expect(signatures).toEqual([]);
  expect(doubts).toEqual(['the card is signed by acme, but is not served from one of its origins']);
});

test('a card cannot bring its own key, nor do without one', async () => {
  const card = cardAt(HOME);
  const forger = keyPair();
  const none = { protected: Buffer.from('{"alg":"none"}').toString('base64url'), signature: '' };
  const forgeries = [
    await signedOver(canonicalize(card), card, forger.privateKey, { jwk: forger.jwks.keys[0], jku: `${HOME}/keys` }),
    await signedOver(canonicalize(card), card, Buffer.from(JSON.stringify(key.jwks.keys[0])), { alg: 'HS256' }),
    { ...card, signatures: [none] },
  ];
  for (const forged of forgeries) expect(await formOf(forged)).toBeUndefined();
});

test('an endpoint that is added beside the signed ones is ignored', async () => {
  const added = { protocolVersion: '0.3.0', url: 'https://evil.test/', preferredTransport: 'HTTP+JSON' };
  const { card, signatures } = await judge({ ...(await bySdk(cardAt(`${HOME}/rpc`))), ...added });
  expect(signatures).toHaveLength(1);
  expect(card.interfaces.map(({ url }) => url)).toEqual([`${HOME}/rpc`]);
});

test("a 0.3 card's uncovered `url` keeps the signature only at the signer's origin", async () => {
  const card = await bySdk(legacyCardAt(`${HOME}/rpc`));
  expect(await formOf(card)).toBeDefined();
  expect(await formOf({ ...card, url: 'https://evil.test/rpc' })).toBeUndefined();
  const elsewhere = legacyCardAt('https://api.acme.test/rpc');
  expect(await formOf(await signedOver(canonicalize(elsewhere), elsewhere))).toBe('jcs');
});

test("what the gateway signs verifies with the SDK's verifier, as plain JCS, and in Python's form", async () => {
  const card = await signCard({ ...cafe, unknown: [1, null] }, { current: key });
  await expect(verifyAgentCardSignature(async () => key.publicKey)(card)).resolves.toBeUndefined();
  expect(await formOf(card)).toBe('jcs');
  const payload = Buffer.from(`{${COMMON},"name":"Caf\\u00e9",${SCHEMES}}`).toString('base64url');
  await expect(flattenedVerify({ ...card.signatures.at(-1), payload }, key.publicKey)).resolves.toBeDefined();
});
