// Where the secret comes from: customs.yaml, or a file in dataDir that is generated once and never replaced.
import { randomBytes } from 'node:crypto';
import { linkSync, lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../config/config.js';
import { errorCode } from '../error-code.js';
import { Keyring } from './keyring.js';

type SecretConfig = Pick<Config, 'dataDir' | 'secret' | 'previousSecrets'>;

const FILE = 'secret';
const SHORTEST = 32;

/** Generates a secret if none is configured and none was generated before. */
export function loadKeyring(config: SecretConfig): Keyring {
  const keyring = readKeyring(config);
  if (keyring) return keyring;
  generateSecret(config.dataDir);
  return loadKeyring(config);
}

/** For commands that must write nothing. A generated secret stays as the oldest one once `secret` is configured. */
export function readKeyring({ dataDir, secret, previousSecrets }: SecretConfig): Keyring | undefined {
  const generated = readGenerated(join(dataDir, FILE));
  const current = secret ?? generated;
  if (current === undefined) return undefined;
  const previous = new Set(generated === undefined ? previousSecrets : [...previousSecrets, generated]);
  previous.delete(current);
  return new Keyring(current, [...previous]);
}

function readGenerated(file: string): string | undefined {
  if (!lstatSync(file, { throwIfNoEntry: false })) return undefined;
  const secret = readFileSync(file, 'utf8').trim();
  if (secret.length >= SHORTEST) return secret;
  throw new Error(`${file} is damaged: restore it, or delete it and lose whatever it sealed and signed`);
}

/** A link is atomic and never overwrites, so of processes that start together one wins and all read its secret. */
function generateSecret(dataDir: string): void {
  mkdirSync(dataDir, { recursive: true, mode: 0o750 });
  const draft = join(dataDir, `${FILE}.${randomBytes(8).toString('hex')}`);
  try {
    writeFileSync(draft, `${randomBytes(32).toString('base64url')}\n`, { mode: 0o600, flag: 'wx', flush: true });
    linkSync(draft, join(dataDir, FILE));
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}
