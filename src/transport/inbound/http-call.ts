/** The caller's end of a call over JSON-RPC or HTTP+JSON. Streams are server-sent events. */

import type { IncomingMessage, ServerResponse } from 'node:http';
import { mediaTypeOf, namesOtherCharset, writeHeaders } from '../../a2a/bindings/headers.js';
import { findIdText, idOf } from '../../a2a/bindings/jsonrpc.js';
import { readVersion } from '../../a2a/bindings/methods.js';
import { BINDINGS } from '../../a2a/bindings/registry.js';
import type { HeaderMap, Reply } from '../../a2a/exchange.js';
import { type Json, parseJson } from '../../a2a/json.js';
import { printJson } from '../../a2a/large/print.js';
import { LARGE } from '../../a2a/large/slices.js';
import { OPERATIONS } from '../../a2a/protocol.js';
import { Refusal } from '../../refusal.js';
import { parseBody } from '../bodies.js';
import { END_BYTES, endsOf, GRACE, receive } from './body.js';
import { decompress, isCompressed, joinChunks, notUtf8, sizeOf } from './encoding.js';
import { type CallSettings, InboundCall, type Read } from './inbound-call.js';
import type { CallRoute } from './routes.js';

const JSON_TYPE = 'application/json';
const A2A_TYPE = 'application/a2a+json';
const HINT = "JSON-RPC is a POST to the agent's URL, and its card is under it at .well-known/agent-card.json";
/** The most that is parsed for a caller who has been refused already. */
const SKIM_BYTES = 64 * 1024;

/** Python's clients end a line at these too, and would cut an event in two. */
const LINE_ENDS = /[\u0085\u2028\u2029]/g;
const withoutLineEnds = (json: string) =>
  json.replace(LINE_ENDS, (end) => `\\u${end.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** `x-accel-buffering` is for nginx, and `no-transform` for proxies that would hold events back to compress them. */
const STREAM_HEADERS = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-cache, no-transform',
  'x-accel-buffering': 'no',
};

/** A browser can post a form to any site, but not JSON: so the type is checked, not just the body. */
function checkContentType(contentType: string | undefined): void {
  if (contentType === undefined || contentType === JSON_TYPE) return;
  const mediaType = mediaTypeOf(contentType);
  if (mediaType !== JSON_TYPE && mediaType !== A2A_TYPE) {
    throw new Refusal('MALFORMED', `Content-Type must be ${JSON_TYPE}`, { protocol: 'ContentTypeNotSupported' });
  }
  if (namesOtherCharset(contentType)) throw notUtf8();
}

function salvageId(bytes: Buffer): Json | undefined {
  const text = findIdText(bytes.subarray(0, END_BYTES).toString(), bytes.subarray(-END_BYTES).toString());
  try {
    return text === undefined ? undefined : parseJson(text);
  } catch {
    return undefined;
  }
}

export class HttpCall extends InboundCall {
  readonly #route: CallRoute;
  #id: Json | undefined;
  #bodyTaken = false;
  /** From when the body is received until it is read. */
  #chunks: readonly Buffer[] | undefined;
  #keepAlive: NodeJS.Timeout | undefined;

  constructor(req: IncomingMessage, res: ServerResponse, settings: CallSettings, route: CallRoute) {
    super(
      req,
      res,
      settings,
      route.match?.wire ?? { binding: 'rest', version: readVersion(route.statedVersion) ?? '1.0' },
    );
    this.#route = route;
  }

  protected async receiveBody(maxBytes: number, timeout: number): Promise<void> {
    if (!this.#route.match || this.req.method !== 'POST') return;
    this.#bodyTaken = true;
    const { 'content-type': contentType, 'content-encoding': encoding } = this.req.headers;
    let { chunks, fault } = await receive(this.req, maxBytes, timeout, this.share);
    try {
      if (fault) throw fault;
      if (sizeOf(chunks) === 0 && this.wire.binding !== 'jsonrpc') return;
      if (isCompressed(encoding)) chunks = await decompress(chunks, encoding, maxBytes, this.share);
      checkContentType(contentType);
    } catch (error) {
      this.#id = salvageId(joinChunks(chunks));
      throw error;
    }
    this.bytes = sizeOf(chunks);
    this.#chunks = chunks;
  }

  async read(): Promise<Read> {
    const { match, target } = this.#route;
    if (!match) throw new Refusal('NOT_FOUND', `A2A has no such method and path: ${HINT}`);
    const chunks = this.#chunks;
    this.#chunks = undefined;
    const request = match.read(chunks ? await this.#parse(chunks) : {}, this.#route);
    [this.wire, this.operation] = [request.wire, request.operation];
    return { target, request };
  }

  protected async skim(): Promise<void> {
    if (this.#bodyTaken) return;
    // The caller is told of the first fault alone.
    await this.receiveBody(SKIM_BYTES, GRACE)
      .then(() => this.read())
      .catch(() => {});
  }

  protected writeReply(reply: Reply, headers: HeaderMap): void | Promise<void> {
    const { version } = this.wire;
    const { type } = reply.payload;
    // Go's REST client takes only 200 for a delete.
    const status = type === 'empty' ? 200 : (reply.status ?? 200);
    // Clients of 0.3 read a 200 only as a stream, and so does Go's, for which `refusalStatus` is set.
    const wantsStream = type !== 'error' || version === '0.3' || this.settings.refusalStatus !== undefined;
    const asStream = status === 200 && OPERATIONS[this.operation].streams && wantsStream;
    const printed = asStream ? this.#eventText(reply) : printJson(this.#json(reply));
    const send = (body: string | Buffer) => {
      if (this.state !== 'waiting') return;
      const head = writeHeaders(headers, version);
      head['content-type'] = asStream ? STREAM_HEADERS['content-type'] : this.#replyType();
      head['content-length'] = String(Buffer.byteLength(body));
      this.res.writeHead(status, head);
      this.finish(body);
    };
    return typeof printed === 'string' ? send(printed) : printed.then(send);
  }

  protected writeHead(headers: HeaderMap): void {
    this.res.writeHead(200, Object.assign(writeHeaders(headers, this.wire.version), STREAM_HEADERS));
    // HTTP/2 has sent them already.
    if (this.req.httpVersionMajor === 1) this.res.flushHeaders();
    const { keepAlive } = this.settings;
    if (keepAlive > 0) this.#keepAlive = setInterval(() => this.#comment(), keepAlive);
  }

  protected writeEvent(event: Reply): Promise<void> {
    this.#keepAlive?.refresh();
    return this.inOrder(this.#eventText(event), (text) => this.write(text));
  }

  protected writeEnd(): void {
    clearInterval(this.#keepAlive);
    this.finish();
  }

  protected override closed(): void {
    clearInterval(this.#keepAlive);
    super.closed();
  }

  #comment(): void {
    if (this.res.writableLength === 0) this.res.write(': keep-alive\n\n');
  }

  async #parse(chunks: readonly Buffer[]): Promise<Json> {
    const kept = sizeOf(chunks) > LARGE ? [endsOf(chunks)] : chunks;
    try {
      const json = await parseBody(chunks, this.bodyServices, this.share.admitValues);
      this.#id = idOf(json);
      // Until 2.2.0, Go's REST client posts `null` where it has nothing to say.
      return json === null && this.wire.binding === 'rest' ? {} : json;
    } catch (error) {
      this.#id = salvageId(joinChunks(kept));
      throw error;
    }
  }

  #replyType(): string {
    return this.wire.binding === 'rest' && this.req.headers.accept === A2A_TYPE ? A2A_TYPE : JSON_TYPE;
  }

  #json(reply: Reply): Json {
    const codec = reply.foreign ? undefined : BINDINGS[this.wire.binding].http;
    return codec?.writeReply(reply, this.#id ?? null) ?? reply.payload.body ?? {};
  }

  #eventText(event: Reply): string | Promise<Buffer> {
    const head = event.payload.type === 'error' ? 'event: error\ndata: ' : 'data: ';
    return printJson(this.#json(event), head, '\n\n', withoutLineEnds);
  }
}
