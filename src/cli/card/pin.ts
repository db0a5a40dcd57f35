// `card pin`: saves an agent's live card. It leaves customs.yaml alone, and says what to add there.
import { resolve } from 'node:path';
import type { JsonObject } from '../../a2a/json.js';
import { configuredOrigins } from '../../config/agents.js';
import { shortPath } from '../../config/diagnostic.js';
import { loadConfig } from '../../config/load.js';
import { readCard } from '../../trust/cards/card.js';
import { differences, readCardFile } from '../../trust/cards/pins.js';
import { type CommonOptions, UsageError } from '../command.js';
import { print, printJson } from '../terminal.js';
import { saveCard } from './files.js';
import { fetchLiveCard, listedAgent } from './live.js';

export async function pin(name: string, options: CommonOptions): Promise<void> {
  const config = loadConfig(options.config, { allowMissingFiles: true });
  const agent = listedAgent(config, name);
  if (agent.url === undefined) throw new UsageError(`\`${name}\` has no \`url\`, so it has no card to pin`);
  const { json } = await fetchLiveCard({ url: agent.url, agent }, config);
  const path = agent.card ?? `agent-cards/${name}.json`;
  const file = resolve(config.dir, path);
  const changed = changesSince(file, json);
  saveCard(file, json);

  const { warnings } = readCard(json, configuredOrigins(agent));
  if (options.json) return printJson({ agent: name, file, changed, inUse: agent.card !== undefined, warnings });
  print(`Pinned the card of ${name} in ${shortPath(file)}.`);
  if (changed.length > 0) print(`It differs from the former pin in: ${changed.join(', ')}.`);
  for (const warning of warnings) print(`warning: ${warning}`);
  if (agent.card === undefined) print(`To use it, add \`card: ${path}\` under \`agents.${name}\`.`);
}

function changesSince(file: string, live: JsonObject): string[] {
  try {
    return differences(readCardFile(file), live);
  } catch {
    // No former pin, or a damaged one, which is a good reason to pin again.
    return [];
  }
}
