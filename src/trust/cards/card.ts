// Reads an agent card of any version. Any JSON object is a card: its faults are warnings, and are mended so that a
// strict client can read what the gateway serves. Nothing here is evidence; it is all the agent's own word.
import { isObject, type Json, type JsonObject, parseJson } from '../../a2a/json.js';
import { Refusal } from '../../refusal.js';
import type { Home } from './endpoints.js';
import { Fields, present } from './fields.js';
import { type Endpoints, readInterfaces } from './interfaces.js';

const DEFAULT_MODES = ['text/plain'];
const SECURITY_FIELDS = ['security', 'securityRequirements'];
/** How to reach and authenticate to the agent itself, in standard and in home-made fields. None holds at the gateway. */
const DIRECT_FIELDS = [...SECURITY_FIELDS, 'securitySchemes', 'authentication', 'interfaces', 'endpoints', 'signature'];

export interface Capabilities {
  readonly streaming: boolean;
  readonly pushNotifications: boolean;
  readonly extendedAgentCard: boolean;
}

export interface Extension {
  readonly uri: string;
  readonly required: boolean;
  /** Mended. */
  readonly json: JsonObject;
}

export interface Skill {
  readonly id: string;
  readonly inputModes: readonly string[];
  /** Mended. */
  readonly json: JsonObject;
}

export interface Card extends Endpoints {
  /** As the agent gave it. */
  readonly json: JsonObject;
  readonly name: string;
  readonly capabilities: Capabilities;
  readonly extensions: readonly Extension[];
  /** As declared, so perhaps none. */
  readonly inputModes: readonly string[];
  readonly skills: readonly Skill[];
  /** The mended fields that every version shares, and the unknown ones: at the top, and under `capabilities`. */
  readonly profile: JsonObject;
  readonly otherCapabilities: JsonObject;
  readonly warnings: readonly string[];
}

/** Strict JSON, since a card with a repeated key is two cards: one that is signed and one that is read. */
export function parseCard(bytes: Uint8Array): JsonObject {
  let json: Json;
  try {
    json = parseJson(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    throw invalidCard(`the card cannot be read: ${error instanceof Refusal ? error.message : 'it is not UTF-8'}`);
  }
  if (!isObject(json)) throw invalidCard('the card is not a JSON object');
  return json;
}

export function invalidCard(detail: string): Refusal {
  return new Refusal('CARD_INVALID', "the agent's card cannot be used", { detail });
}

export function readCard(json: JsonObject, home: Home = []): Card {
  const warnings = new Set<string>();
  const card = new Fields(json, warnings);
  const name = card.required('name', card.text('name'), 'agent');
  const inputModes = card.texts('defaultInputModes');
  const read = {
    ...readInterfaces(card, home),
    ...readCapabilities(card),
    skills: card.required('skills', card.objects('skills', 'id'), []).map(readSkill),
  };
  const known = present({
    name,
    description: card.required('description', card.text('description'), ''),
    version: card.required('version', card.text('version'), '0'),
    provider: readProvider(card),
    documentationUrl: card.text('documentationUrl'),
    iconUrl: card.text('iconUrl'),
    defaultInputModes: card.required('defaultInputModes', inputModes, DEFAULT_MODES),
    defaultOutputModes: card.required('defaultOutputModes', card.texts('defaultOutputModes'), DEFAULT_MODES),
  });
  const unknown = card.rest(...DIRECT_FIELDS, 'signatures');
  if (Object.keys(unknown).some((field) => /trust|tier|verified/i.test(field))) {
    warnings.add('the card claims a level of trust for itself, which earns nothing');
  }
  const profile = { ...known, ...unknown };
  return { json, name, ...read, inputModes: inputModes ?? [], profile, warnings: [...warnings] };
}

function readProvider(card: Fields): JsonObject | undefined {
  const named = (value: Json) => (typeof value === 'string' ? { organization: value } : undefined);
  const provider = card.nested('provider', card.value('provider'), named);
  if (!provider) return undefined;
  return {
    organization: provider.required('organization', provider.text('organization'), ''),
    url: provider.required('url', provider.text('url'), ''),
    ...provider.rest(),
  };
}

function readCapabilities(card: Fields): Pick<Card, 'capabilities' | 'extensions' | 'otherCapabilities'> {
  const fromList = (value: Json) => ({ streaming: Array.isArray(value) && value.includes('streaming') });
  const fields = card.nested('capabilities', card.required('capabilities', card.value('capabilities'), {}), fromList);
  const extendedIn03 = card.flag('supportsAuthenticatedExtendedCard');
  return {
    capabilities: {
      streaming: fields?.flag('streaming') ?? false,
      pushNotifications: fields?.flag('pushNotifications') ?? false,
      extendedAgentCard: fields?.flag('extendedAgentCard') ?? extendedIn03 ?? false,
    },
    extensions: fields?.objects('extensions', 'uri')?.flatMap((extension) => readExtension(extension) ?? []) ?? [],
    otherCapabilities: present({ stateTransitionHistory: fields?.flag('stateTransitionHistory'), ...fields?.rest() }),
  };
}

function readExtension(extension: Fields): Extension | undefined {
  const uri = extension.text('uri');
  if (!uri) return extension.warn('uri', 'is missing');
  const required = extension.flag('required');
  const params = extension.nested('params', extension.value('params'))?.rest();
  const json = present({ uri, description: extension.text('description'), required, params, ...extension.rest() });
  return { uri, required: required ?? false, json };
}

function readSkill(skill: Fields, index: number): Skill {
  const id = skill.required('id', skill.text('id'), skill.text('name') ?? `skill-${index + 1}`);
  const inputModes = skill.texts('inputModes');
  const json = present({
    id,
    name: skill.required('name', skill.text('name'), id),
    description: skill.required('description', skill.text('description'), ''),
    tags: skill.required('tags', skill.texts('tags'), []),
    examples: skill.texts('examples'),
    inputModes,
    outputModes: skill.texts('outputModes'),
    ...skill.rest(...SECURITY_FIELDS),
  });
  return { id, inputModes: inputModes ?? [], json };
}
