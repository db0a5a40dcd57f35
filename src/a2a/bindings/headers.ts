/** Headers that describe one connection or one encoding end with it. The rest cross in one spelling for all versions. */
import type { HeaderMap } from '../exchange.js';
import type { Version } from '../protocol.js';

export type RawHeaders = Readonly<Record<string, string | string[] | number | undefined>>;

export const VERSION_HEADER = 'a2a-version';
const EXTENSIONS = 'a2a-extensions';
const EXTENSIONS_IN_03 = 'x-a2a-extensions';

const OF_THE_HOP = new Set([
  ...['connection', 'keep-alive', 'proxy-connection', 'te', 'trailer', 'transfer-encoding', 'upgrade', 'expect'],
  ...['host', 'http2-settings', 'date', 'accept', 'accept-encoding', 'x-accel-buffering', VERSION_HEADER],
  ...['content-type', 'content-length', 'content-encoding', 'content-md5', 'content-digest', 'digest'],
]);

/** gRPC's binary metadata (`-bin`) cannot be read, so it does not cross. */
function crosses(name: string): boolean {
  return !(OF_THE_HOP.has(name) || name.startsWith(':') || name.startsWith('grpc-') || name.endsWith('-bin'));
}

/** RFC 9110, section 7.6.1: `Connection` can name further headers that end with the hop. */
function namedByConnection(connection: RawHeaders[string]): string[] | undefined {
  if (connection === undefined || connection === 'keep-alive') return undefined;
  return String(connection)
    .toLowerCase()
    .split(',')
    .map((name) => name.trim());
}

/** The headers as the pipeline sees them. */
export function readHeaders(raw: RawHeaders): HeaderMap {
  const headers: HeaderMap = {};
  const named = namedByConnection(raw.connection);
  for (const name of Object.keys(raw)) {
    const value = raw[name];
    if (value === undefined || !crosses(name) || named?.includes(name)) continue;
    const text = Array.isArray(value) ? value.join(', ') : String(value);
    const key = name === EXTENSIONS_IN_03 ? EXTENSIONS : name;
    headers[key] = key === EXTENSIONS && headers[key] ? `${headers[key]}, ${text}` : text;
  }
  return headers;
}

/** The pipeline's headers as a party of this version expects them, in a new object. */
export function writeHeaders(headers: Readonly<HeaderMap>, version: Version): HeaderMap {
  const written: HeaderMap = {};
  for (const name of Object.keys(headers)) {
    const value = headers[name];
    if (value === undefined || !crosses(name)) continue;
    written[name === EXTENSIONS && version === '0.3' ? EXTENSIONS_IN_03 : name] = value;
  }
  return written;
}

/** `application/json` of `Application/JSON; charset=utf-8`. */
export function mediaTypeOf(contentType: RawHeaders[string]): string {
  if (typeof contentType !== 'string') return '';
  const end = contentType.indexOf(';');
  return (end < 0 ? contentType : contentType.slice(0, end)).trim().toLowerCase();
}

/** Receivers decode UTF-7 and UTF-16 when told to, and would then read other words than the gateway did. */
export function namesOtherCharset(contentType: RawHeaders[string]): boolean {
  return typeof contentType === 'string' && /charset\s*=(?!\s*"?utf-?8"?\s*(?:;|$))/i.test(contentType);
}
