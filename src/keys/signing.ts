// The keys with which the gateway signs. Without key files they derive from the secret, so replicas agree with no store.
import { createECDH, createHash, createPrivateKey, createPublicKey, type KeyObject } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Config } from '../config/config.js';
import { errorCode } from '../error-code.js';
import type { Generation, Keyring } from './keyring.js';

export type Algorithm = 'ES256' | 'ES384' | 'ES512' | 'EdDSA' | 'RS256';

export interface PublicJwk {
  readonly kty: string;
  readonly kid: string;
  readonly alg: Algorithm;
  readonly use: 'sig';
  readonly [parameter: string]: string;
}

export interface SigningKey {
  readonly kid: string;
  readonly alg: Algorithm;
  readonly privateKey: KeyObject;
  readonly publicJwk: PublicJwk;
}

export interface SigningKeys {
  readonly current: SigningKey;
  /** The public halves of the current key and of all former ones. */
  readonly jwks: { keys: PublicJwk[] };
}

const CURVES = new Map<string | undefined, Algorithm>([
  ['prime256v1', 'ES256'],
  ['secp384r1', 'ES384'],
  ['secp521r1', 'ES512'],
]);
const P256_ORDER = 0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551n;
const FEWEST_RSA_BITS = 2048;

export function loadSigningKeys(config: Pick<Config, 'dir' | 'signingKeys'>, keyring: Keyring): SigningKeys {
  const fromFiles = config.signingKeys.map((file) => readSigningKey(resolve(config.dir, file)));
  const [current = deriveSigningKey(keyring.current)] = fromFiles;
  const all = fromFiles.length > 0 ? fromFiles : keyring.generations.map(deriveSigningKey);
  return { current, jwks: { keys: all.map(({ publicJwk }) => publicJwk) } };
}

/** A private key from a PEM or JWK file. A JWK keeps its own `kid`. */
export function readSigningKey(file: string): SigningKey {
  const { privateKey, kid } = parsePrivateKey(file);
  const alg = algorithmOf(privateKey);
  if (!alg) throw new Error(`${file}: a signing key is P-256, P-384, P-521, Ed25519, or RSA of 2048 bits or more`);
  return describeKey(privateKey, alg, kid);
}

/** The ES256 key of one generation of the secret. */
export function deriveSigningKey(generation: Generation): SigningKey {
  const seed = BigInt(`0x${generation.key('signing key').toString('hex')}`);
  const scalar = Buffer.from(((seed % (P256_ORDER - 1n)) + 1n).toString(16).padStart(64, '0'), 'hex');
  const curve = createECDH('prime256v1');
  curve.setPrivateKey(scalar);
  const point = curve.getPublicKey();
  const [x, y] = [point.toString('base64url', 1, 33), point.toString('base64url', 33)];
  const key = { kty: 'EC', crv: 'P-256', x, y, d: scalar.toString('base64url') };
  return describeKey(createPrivateKey({ key, format: 'jwk' }), 'ES256');
}

/** The one JWS algorithm that the gateway uses with a key, public or private. */
export function algorithmOf({ asymmetricKeyType: type, asymmetricKeyDetails: details }: KeyObject) {
  if (type === 'ed25519') return 'EdDSA';
  if (type === 'rsa') return (details?.modulusLength ?? 0) >= FEWEST_RSA_BITS ? 'RS256' : undefined;
  return CURVES.get(details?.namedCurve);
}

/** A parser's own message could quote the key, so it is not passed on. */
function parsePrivateKey(file: string): { privateKey: KeyObject; kid?: string } {
  try {
    const text = readFileSync(file, 'utf8').trim();
    if (!text.startsWith('{')) return { privateKey: createPrivateKey(text) };
    const key = JSON.parse(text);
    const kid = typeof key.kid === 'string' ? key.kid : undefined;
    return { privateKey: createPrivateKey({ key, format: 'jwk' }), kid };
  } catch (error) {
    const code = errorCode(error) ?? '';
    if (/^E[A-Z]+$/.test(code)) throw new Error(`${file}: the signing key cannot be read (${code})`);
    throw new Error(`${file}: expected a private key with no passphrase, as PEM or JWK`);
  }
}

function describeKey(privateKey: KeyObject, alg: Algorithm, ownKid?: string): SigningKey {
  const { crv, e, kty = '', n, x, y } = createPublicKey(privateKey).export({ format: 'jwk' });
  // RFC 7638: a thumbprint covers the required members, in this order.
  const members = JSON.stringify({ crv, e, kty, n, x, y });
  const kid = ownKid ?? createHash('sha256').update(members).digest('base64url');
  return { kid, alg, privateKey, publicJwk: { ...JSON.parse(members), kid, alg, use: 'sig' } };
}
