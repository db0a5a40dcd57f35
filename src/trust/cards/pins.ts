// A card is pinned if it equals the pinned file as JSON. Signatures are left out: many servers sign afresh each time.
import type { JsonObject } from '../../a2a/json.js';
import { readTextFile } from '../../config/text-file.js';
import { jcs, unsigned } from './canonical.js';
import { parseCard } from './card.js';

/** Other names are the agent's own text, which no audit record holds. */
const STANDARD_FIELDS = new Set([
  ...['name', 'description', 'version', 'provider', 'documentationUrl', 'iconUrl', 'capabilities', 'skills'],
  ...['supportedInterfaces', 'url', 'preferredTransport', 'additionalInterfaces', 'protocolVersion'],
  ...['securitySchemes', 'securityRequirements', 'security', 'defaultInputModes', 'defaultOutputModes'],
]);

export function readCardFile(file: string): JsonObject {
  return parseCard(Buffer.from(readTextFile(file)));
}

/** The top-level fields in which two cards differ. What has no canonical form equals nothing. */
export function differences(pin: JsonObject, live: JsonObject): string[] {
  const [pinned, served] = [new Map(Object.entries(unsigned(pin))), new Map(Object.entries(unsigned(live)))];
  const differing = [...new Set([...pinned.keys(), ...served.keys()])].filter((name) => {
    const text = jcs(pinned.get(name));
    return text === undefined || text !== jcs(served.get(name));
  });
  return [...new Set(differing.map((name) => (STANDARD_FIELDS.has(name) ? name : 'other fields')))];
}
