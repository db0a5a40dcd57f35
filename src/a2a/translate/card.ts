/** A card in another dialect. It is read in any, and leniently. Its signatures are dropped, as they would not verify. */
import { isObject, type Json, type JsonObject, objectOf } from '../json.js';
import type { Dialect } from '../protocol.js';

/** 0.3's JSON tags a security scheme by `type`; protobuf wraps it in a field. */
const SCHEME_TYPES = [
  ['apiKey', 'apiKeySecurityScheme'],
  ['http', 'httpAuthSecurityScheme'],
  ['oauth2', 'oauth2SecurityScheme'],
  ['openIdConnect', 'openIdConnectSecurityScheme'],
  ['mutualTLS', 'mtlsSecurityScheme'],
] as const;

const SAME_IN_CARD = ['name', 'description', 'provider', 'version', 'documentationUrl', 'iconUrl'];
const SAME_IN_SKILL = ['id', 'name', 'description', 'tags', 'examples', 'inputModes', 'outputModes'];

const objectIn = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
const objectsIn = (value: Json | undefined): JsonObject[] => (Array.isArray(value) ? value.filter(isObject) : []);

function defined(object: Record<string, Json | undefined>): JsonObject {
  return objectOf(Object.entries(object).filter((entry): entry is [string, Json] => (entry[1] ?? null) !== null));
}

function pick(object: JsonObject, keys: readonly string[]): JsonObject {
  return defined(Object.fromEntries(keys.map((key) => [key, object[key]])));
}

function mapValues(object: JsonObject, map: (value: Json) => Json): JsonObject {
  return objectOf(Object.entries(object).map(([key, value]) => [key, map(value)]));
}

function translateScheme(scheme: JsonObject, dialect: Dialect): JsonObject {
  const names = SCHEME_TYPES.find(([type, field]) => scheme.type === type || isObject(scheme[field]));
  if (!names) return {};
  const [type, field] = names;
  const { type: _, in: place, location = place, ...others } = objectIn(scheme[field] ?? scheme);
  if (dialect === '0.3-jsonrpc') return defined({ type, in: location, ...others });
  return { [field]: defined({ location, ...others }) };
}

function securityOf(holder: JsonObject, dialect: Dialect): JsonObject {
  const requirements = objectsIn(holder.securityRequirements ?? holder.security).map((requirement) => {
    const { schemes } = requirement;
    const scopes = isObject(schemes) ? mapValues(schemes, (list) => objectIn(list).list ?? []) : requirement;
    return dialect === '0.3-jsonrpc' ? scopes : { schemes: mapValues(scopes, (list) => ({ list })) };
  });
  return requirements.length > 0 ? { [dialect === '1.0' ? 'securityRequirements' : 'security']: requirements } : {};
}

function interfacesOf(card: JsonObject, dialect: Dialect): JsonObject {
  const main = defined({ url: card.url, transport: card.preferredTransport });
  const older = [main, ...objectsIn(card.additionalInterfaces)]
    .filter(({ url }) => url)
    .map(({ url, transport = 'JSONRPC' }) => defined({ url, protocolBinding: transport, protocolVersion: '0.3' }));
  const listed = objectsIn(card.supportedInterfaces);
  const unique = [...new Map(older.map((one) => [`${one.protocolBinding} ${one.url}`, one])).values()];
  if (dialect === '1.0') return { supportedInterfaces: listed.length > 0 ? listed : unique };
  const usable =
    unique.length > 0 ? unique : listed.filter(({ protocolVersion }) => /^0\./.test(String(protocolVersion)));
  return defined({
    protocolVersion: '0.3.0',
    url: usable[0]?.url,
    preferredTransport: usable[0]?.protocolBinding,
    additionalInterfaces: usable.map(({ url, protocolBinding }) => defined({ url, transport: protocolBinding })),
  });
}

export function translateCard(card: JsonObject, dialect: Dialect): JsonObject {
  const capabilities = objectIn(card.capabilities);
  const extended = capabilities.extendedAgentCard ?? card.supportsAuthenticatedExtendedCard;
  const { securitySchemes: schemes } = card;
  return defined({
    ...pick(card, SAME_IN_CARD),
    ...interfacesOf(card, dialect),
    capabilities: defined({
      ...pick(capabilities, ['streaming', 'pushNotifications', 'extensions']),
      extendedAgentCard: dialect === '1.0' ? extended : undefined,
    }),
    supportsAuthenticatedExtendedCard: dialect === '1.0' ? undefined : extended,
    securitySchemes: isObject(schemes)
      ? mapValues(schemes, (one) => translateScheme(objectIn(one), dialect))
      : undefined,
    ...securityOf(card, dialect),
    defaultInputModes: card.defaultInputModes ?? [],
    defaultOutputModes: card.defaultOutputModes ?? [],
    skills: objectsIn(card.skills).map((skill) => ({
      tags: [],
      ...pick(skill, SAME_IN_SKILL),
      ...securityOf(skill, dialect),
    })),
  });
}
