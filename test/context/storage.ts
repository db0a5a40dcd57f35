import { onTestFinished } from 'vitest';
import { references } from '../../src/config/references.js';
import { Keyring } from '../../src/keys/keyring.js';

export const SECRET = 'the first secret, of enough characters';
export const PLANNER = { name: 'planner', side: 'internal', tier: 'own' };
export const WORKER = { name: 'worker', side: 'internal', tier: 'own' };
export const ACME = { name: 'acme', side: 'external', tier: 'partner' };

/** What references, episodes and shared context are built on, for the length of one test. */
export async function storageOn({ open }, settings = {}) {
  const opened = await open();
  onTestFinished(opened.stop);
  const config = { references: references.parse(settings), taskMemory: 30 * 864e5 };
  const rotated = (...previous) => ({
    ...storage,
    keyring: new Keyring('the second secret, of enough characters', previous),
  });
  const storage = { ...opened, keyring: new Keyring(SECRET), config, rotated };
  return storage;
}

/** Every id and value in these spaces, as a reader of the store would see them. */
export async function dump(store, ...spaces) {
  const entries = [];
  for (const name of spaces) for await (const [id, { value }] of store.scan({ name })) entries.push({ id, value });
  return entries;
}

export const text = (words) => ({ kind: 'text', text: words });
