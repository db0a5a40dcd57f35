// `card sign`: signs a card as it stands, with a key file or the gateway's own key.
import { loadConfig } from '../../config/load.js';
import { loadKeyring } from '../../keys/secret.js';
import { loadSigningKeys, readSigningKey, type SigningKey } from '../../keys/signing.js';
import { unsigned } from '../../trust/cards/canonical.js';
import { signCard } from '../../trust/cards/signatures.js';
import type { CommonOptions } from '../command.js';
import { print } from '../terminal.js';
import { formatCard, openCard, saveCard } from './files.js';

interface SignOptions extends CommonOptions {
  readonly key?: string;
  readonly keep?: boolean;
  readonly out?: string;
}

export async function sign(file: string, { key, keep, out, config }: SignOptions): Promise<void> {
  const card = openCard(file);
  const current = key === undefined ? gatewayKey(config) : readSigningKey(key);
  const signed = await signCard(keep ? card : unsigned(card), { current });
  if (out === undefined) print(formatCard(signed));
  else saveCard(out, signed);
}

function gatewayKey(configFile: string): SigningKey {
  const config = loadConfig(configFile, { allowMissingFiles: true });
  return loadSigningKeys(config, loadKeyring(config)).current;
}
