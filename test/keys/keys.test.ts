import { execFile } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { calculateJwkThumbprint, createLocalJWKSet, jwtVerify, SignJWT } from 'jose';
import { describe, expect, test } from 'vitest';
import { Keyring } from '../../src/keys/keyring.js';
import { loadKeyring, readKeyring } from '../../src/keys/secret.js';
import { loadSigningKeys } from '../../src/keys/signing.js';
import { folder, ROOT } from '../support/command.js';

const [OLD, NEW] = ['o'.repeat(32), 'n'.repeat(32)];
const unconfigured = (files) => ({ dataDir: join(folder(files), 'data'), previousSecrets: [] });
const idsOf = (keyring) => keyring.generations.map(({ id }) => id);

describe('the secret', () => {
  test('is generated once, for its owner alone', () => {
    const config = unconfigured();
    expect(readKeyring(config)).toBeUndefined();
    expect(idsOf(loadKeyring(config))).toEqual(idsOf(loadKeyring(config)));
    expect(readdirSync(config.dataDir)).toEqual(['secret']);
    expect(statSync(join(config.dataDir, 'secret')).mode & 0o777).toBe(0o600);
  });

  test('is the same for processes that start together', async () => {
    const script = `import { loadKeyring } from './dist/keys/secret.js';
      while (Date.now() < ${Date.now() + 600});
      console.log(loadKeyring(${JSON.stringify(unconfigured())}).current.id);`;
    const run = () => promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], { cwd: ROOT });
    const ids = (await Promise.all([run(), run(), run()])).map(({ stdout }) => stdout);
    expect(ids).toEqual(Array(3).fill(ids[0]));
    expect(ids[0]).toMatch(/^[0-9a-f]{8}\n$/);
  });

  test('that was generated still opens what it sealed once one is configured', () => {
    const config = unconfigured();
    const sealed = loadKeyring(config).seal('token', 'value');
    const keyring = loadKeyring({ ...config, secret: NEW, previousSecrets: [OLD, NEW] });
    expect(idsOf(keyring).slice(0, -1)).toEqual(idsOf(new Keyring(NEW, [OLD])));
    expect(String(keyring.open('token', sealed))).toBe('value');
  });

  test('is not replaced when its file is damaged', () => {
    expect(() => loadKeyring(unconfigured({ 'data/secret': 'short' }))).toThrow('is damaged');
  });
});

describe('a sealed value', () => {
  const keyring = new Keyring(OLD);

  test('opens whole, and not with one bit changed or its end cut', () => {
    const property = fc.property(fc.uint8Array(), fc.nat(), (plain, at) => {
      const sealed = keyring.seal('token', plain, 'acme');
      expect(keyring.open('token', sealed, 'acme')).toEqual(Buffer.from(plain));
      expect(keyring.open('token', sealed.subarray(0, at % sealed.length), 'acme')).toBeUndefined();
      sealed[at % sealed.length] ^= 1 << (at % 8);
      expect(keyring.open('token', sealed, 'acme')).toBeUndefined();
    });
    fc.assert(property, { seed: 1 });
  });

  test('opens for no other purpose, place or secret', () => {
    const sealed = keyring.seal('token', 'value', 'acme');
    expect(keyring.open('reference', sealed, 'acme')).toBeUndefined();
    expect(keyring.open('token', sealed, 'globex')).toBeUndefined();
    expect(new Keyring(NEW).open('token', sealed, 'acme')).toBeUndefined();
  });

  test('repeats only when it is meant to be stable', () => {
    expect(keyring.seal('token', 'value')).not.toEqual(keyring.seal('token', 'value'));
    expect(keyring.sealStable('token', 'value', 'acme')).toEqual(keyring.sealStable('token', 'value', 'acme'));
    expect(keyring.sealStable('token', 'value', 'acme')).not.toEqual(keyring.sealStable('token', 'value', 'globex'));
  });
});

describe('signing keys', () => {
  const derived = (keyring) => loadSigningKeys({ dir: '.', signingKeys: [] }, keyring);
  const fromFiles = (files) =>
    loadSigningKeys({ dir: folder(files), signingKeys: Object.keys(files) }, new Keyring(OLD));
  const signed = ({ current: { alg, kid, privateKey } }) =>
    new SignJWT({ sub: 'planner' }).setProtectedHeader({ alg, kid }).sign(privateKey);
  const subjectOf = async (jwt, { jwks }) => (await jwtVerify(jwt, createLocalJWKSet(jwks))).payload.sub;
  const pem = (key, more) => key.export({ format: 'pem', type: 'pkcs8', ...more });

  test('derive alike on every replica and in every release, and outlive a change of secret', async () => {
    const before = derived(new Keyring(OLD));
    const after = derived(new Keyring(NEW, [OLD]));
    expect(before.current.kid).toBe('yOPHEgg1yRAtRkYflIOA1FeR4CM1H414kK-1VcuNhBQ');
    expect(after.current.kid).not.toBe(before.current.kid);
    expect(await subjectOf(await signed(before), after)).toBe('planner');
  });

  test.each([
    ['ES256', 'ec', { namedCurve: 'P-256' }],
    ['ES512', 'ec', { namedCurve: 'P-521' }],
    ['EdDSA', 'ed25519', {}],
    ['RS256', 'rsa', { modulusLength: 2048 }],
  ])('of %s come from PEM and JWK files, and only their public halves are published', async (alg, type, options) => {
    const { privateKey, publicKey } = generateKeyPairSync(type, options);
    const keys = fromFiles({
      'a.pem': pem(privateKey),
      'b.json': { ...privateKey.export({ format: 'jwk' }), kid: 'b' },
    });
    const half = { ...publicKey.export({ format: 'jwk' }), alg, use: 'sig' };
    expect(keys.jwks.keys).toEqual([
      { ...half, kid: await calculateJwkThumbprint(half) },
      { ...half, kid: 'b' },
    ]);
    expect(await subjectOf(await signed(keys), keys)).toBe('planner');
  });

  test('that cannot serve are refused with the cause, and never quoted', () => {
    const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
    const expected = /key: expected a private key with no passphrase, as PEM or JWK$/;
    expect(() => fromFiles({ key: pem(privateKey) })).toThrow('2048 bits');
    expect(() => fromFiles({ key: pem(publicKey, { type: 'spki' }) })).toThrow(expected);
    expect(() => fromFiles({ key: '{"d": private' })).toThrow(expected);
    expect(() => loadSigningKeys({ dir: folder(), signingKeys: ['none'] }, new Keyring(OLD))).toThrow('ENOENT');
  });
});
