/** A request as undici takes it. */
import type { Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import type { HttpCodec } from '../../a2a/bindings/binding.js';
import type { HeaderMap, Request } from '../../a2a/exchange.js';
import { printJson } from '../../a2a/large/print.js';
import { OPERATIONS } from '../../a2a/protocol.js';

function targetOf(url: URL, path: string, query: URLSearchParams | undefined): string {
  // The interface's own parameters, such as a function's key, are not the caller's to replace.
  if (query) for (const key of url.searchParams.keys()) query.delete(key);
  const search = [url.search.slice(1), query?.toString()].filter(Boolean).join('&');
  return (path ? url.pathname.replace(/\/$/, '') + path : url.pathname) + (search && `?${search}`);
}

/** undici keeps a body until the call ends, which for a stream may be hours away. This one is empty once it is read. */
function handOver(text: string | Buffer): Readable {
  const chunks = [text];
  const body: Iterable<string | Buffer> = { [Symbol.iterator]: () => chunks.splice(0).values() };
  // undici takes any iterable, as its manual says; its types leave that out.
  return body as unknown as Readable;
}

export type HttpRequest = Dispatcher.DispatchOptions & { origin: string };

/** Adds to `headers`. A large body takes a while to print. */
export function writeHttpRequest(
  codec: HttpCodec,
  request: Request,
  url: URL,
  headers: HeaderMap,
): HttpRequest | Promise<HttpRequest> {
  const { method, path: under, query, body: json } = codec.writeRequest(request);
  const path = targetOf(url, under, query);
  const { streams } = OPERATIONS[request.operation];
  const printed = json && printJson(json);
  const withBody = (text: string | Buffer | undefined) => {
    const handsOver = streams && text !== undefined;
    headers.accept = streams ? 'text/event-stream' : 'application/json';
    if (text !== undefined) headers['content-type'] = 'application/json';
    if (handsOver) headers['content-length'] = String(Buffer.byteLength(text));
    // Not idempotent, so that undici never sends it again.
    return { origin: url.origin, method, path, headers, body: handsOver ? handOver(text) : text, idempotent: false };
  };
  return printed instanceof Promise ? printed.then(withBody) : withBody(printed);
}
