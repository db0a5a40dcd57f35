// Where a card's endpoint really is. Cards often give the address that the agent listens on, which means nothing from
// here; such an endpoint is moved to where the card was found, and never to anywhere else.
import { isLocalhost, portOf } from '../addresses.js';

/** Where a card was asked for: its first origin. Any others are the agent's further configured origins. */
export type Home = readonly string[];

/** An `http:` or `https:` URL. gRPC endpoints are often written `host:port`. */
export function parseEndpoint(text: string, home: Home): URL | undefined {
  const written = text.replace(/^dns:\/*/, '').replace(/^grpc(s?):/, 'http$1:');
  const authority = /^(\[[^\]]+\]|[\w.-]+):\d+(?=\/|$)/.exec(written)?.[0];
  const absolute = authority ? `${schemeOf(authority, home)}//${written}` : written;
  const base = absolute.startsWith('/') ? home[0] : undefined;
  if (!URL.canParse(absolute, base)) return undefined;
  const url = new URL(absolute, base);
  return url.protocol === 'http:' || url.protocol === 'https:' ? at(url.origin, url) : undefined;
}

/** A bare `host:port` uses TLS as the configured origin of that name does, or else as the card's origin does. */
function schemeOf(authority: string, home: Home): string {
  const model = home.find((origin) => origin.endsWith(`//${authority}`)) ?? home[0];
  return model?.startsWith('https:') || authority.endsWith(':443') ? 'https:' : 'http:';
}

function at(origin: string, { pathname, search }: URL): URL {
  return new URL(origin + pathname + search);
}

function isUnspecified({ hostname }: URL): boolean {
  return hostname === '0.0.0.0' || hostname === '[::]';
}

export function isLocal(url: URL): boolean {
  return isLocalhost(url) || isUnspecified(url) || /^127(\.\d+){3}$/.test(url.hostname);
}

/** The endpoint as the gateway can reach it, if the card's own word will not do. gRPC keeps its port. */
export function relocate(url: URL, home: Home, grpc: boolean): URL | undefined {
  const origins = home.map((origin) => new URL(origin));
  const [first] = origins;
  if (!first || home.includes(url.origin)) return undefined;
  const behindTlsTerminator = first.protocol === 'https:' && url.origin === `http://${first.host}`;
  if (behindTlsTerminator) return at(first.origin, url);

  const onSamePort = origins.filter((origin) => portOf(origin) === portOf(url));
  if (!isUnspecified(url) && !(isLocal(url) && !isLocal(first))) {
    const alias = isLocalhost(url) ? onSamePort.find(isLocalhost) : undefined;
    return alias && at(alias.origin, url);
  }
  const fallback = grpc ? `${url.protocol}//${first.hostname}:${portOf(url)}` : first.origin;
  return at(onSamePort[0]?.origin ?? fallback, url);
}
