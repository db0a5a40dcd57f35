// `card keygen`: a new ES256 key that only its owner can read. No file is overwritten.
import { generateKeyPairSync } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { readSigningKey } from '../../keys/signing.js';
import { UsageError } from '../command.js';
import { print } from '../terminal.js';

export function keygen(keyFile: string, { jwks: jwksFile }: { readonly jwks?: string }): void {
  const taken = [keyFile, jwksFile].find((file) => file !== undefined && existsSync(file));
  if (taken !== undefined) throw new UsageError(`${taken} exists already, and is left as it is`);
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  create(keyFile, privateKey.export({ type: 'pkcs8', format: 'pem' }), 0o600);
  const jwks = JSON.stringify({ keys: [readSigningKey(keyFile).publicJwk] }, null, 2);
  if (jwksFile === undefined) print(jwks);
  else create(jwksFile, `${jwks}\n`, 0o644);
}

function create(file: string, content: string | Buffer, mode: number): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content, { mode, flag: 'wx' });
}
