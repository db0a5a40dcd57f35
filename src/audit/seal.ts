// A seal is the gateway's signed word that a chain had a certain hash at a certain record: a compact JWS (RFC 7515).
// It is made with node:crypto, not jose, because a checkpoint is signed between two writes and cannot wait.
import { createPublicKey, type JsonWebKey, type KeyObject, sign, verify } from 'node:crypto';
import { z } from 'zod';
import type { Keyring } from '../keys/keyring.js';
import { algorithmOf, deriveSigningKey, type SigningKey, type SigningKeys } from '../keys/signing.js';
import { FORMAT } from './record.js';

const claims = z.object({
  v: z.literal(FORMAT),
  chain: z.string(),
  seq: z.int(),
  hash: z.string(),
  /** The oldest record that retention has kept. */
  first: z.int(),
  /** Its process has stopped in good order: no record may follow. */
  closed: z.boolean(),
  time: z.string(),
});

export type Seal = z.output<typeof claims>;

/** The types differ so that a checkpoint, which anyone can copy from the log, cannot stand in for a head. */
export type SealKind = 'head' | 'checkpoint';

/** Public keys by `kid`. */
export type TrustedKeys = ReadonlyMap<string, KeyObject>;

export interface SealingKeys {
  readonly keyring: Keyring;
  readonly signingKey: SigningKey;
  readonly trusted: TrustedKeys;
}

export type OpenedSeal =
  | { readonly status: 'valid'; readonly seal: Seal; readonly kid: string }
  | { readonly status: 'unknown key'; readonly kid: string }
  | { readonly status: 'invalid' };

const DIGESTS = { ES256: 'sha256', ES384: 'sha384', ES512: 'sha512', RS256: 'sha256', EdDSA: null };

export function signSeal(kind: SealKind, seal: Seal, { kid, alg, privateKey }: SigningKey): string {
  const signed = [{ alg, kid, typ: typeOf(kind) }, seal]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const signature = sign(DIGESTS[alg], Buffer.from(signed), { key: privateKey, dsaEncoding: 'ieee-p1363' });
  return `${signed}.${signature.toString('base64url')}`;
}

export function openSeal(kind: SealKind, jws: string, keys: TrustedKeys): OpenedSeal {
  const [, header = '', payload = '', signature = ''] = /^([\w-]+)\.([\w-]+)\.([\w-]+)$/.exec(jws) ?? [];
  try {
    const { kid, typ } = decode(header);
    if (typ !== typeOf(kind) || typeof kid !== 'string') return { status: 'invalid' };
    const key = keys.get(kid);
    const alg = key && algorithmOf(key);
    if (!key || !alg) return { status: 'unknown key', kid };
    const signed = Buffer.from(`${header}.${payload}`);
    const valid = verify(DIGESTS[alg], signed, { key, dsaEncoding: 'ieee-p1363' }, Buffer.from(signature, 'base64url'));
    return valid ? { status: 'valid', seal: claims.parse(decode(payload)), kid } : { status: 'invalid' };
  } catch {
    return { status: 'invalid' };
  }
}

export function sealingKeys(keyring: Keyring, signingKeys: SigningKeys): SealingKeys {
  return { keyring, signingKey: signingKeys.current, trusted: trustKeys(auditJwks(keyring, signingKeys).keys) };
}

/** Every key that may have signed the log. The derived ones count still after `signingKeys` has replaced them. */
export function auditJwks(keyring: Keyring, { jwks }: SigningKeys): SigningKeys['jwks'] {
  const all = [...jwks.keys, ...keyring.generations.map((generation) => deriveSigningKey(generation).publicJwk)];
  return { keys: [...new Map(all.map((jwk) => [jwk.kid, jwk])).values()] };
}

export function trustKeys(jwks: readonly (JsonWebKey & { kid: string })[]): TrustedKeys {
  return new Map(jwks.map((key) => [key.kid, createPublicKey({ key, format: 'jwk' })]));
}

function typeOf(kind: SealKind): string {
  return `customs-audit-${kind}+jws`;
}

function decode(part: string): Record<string, unknown> {
  return JSON.parse(Buffer.from(part, 'base64url').toString());
}
