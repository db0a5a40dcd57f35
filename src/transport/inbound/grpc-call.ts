/** The caller's end of a call over gRPC. It shares its HTTP/2 server with the other bindings, and so their limits. */

import type { IncomingMessage, ServerResponse } from 'node:http';
import { writeGrpcStatus } from '../../a2a/bindings/grpc.js';
import { FRAME_PREFIX, FrameReader } from '../../a2a/bindings/grpc-frames.js';
import { VERSION_HEADER, writeHeaders } from '../../a2a/bindings/headers.js';
import { checkMethod, GRPC_METHODS } from '../../a2a/bindings/methods.js';
import type { HeaderMap, Reply } from '../../a2a/exchange.js';
import { rootOf } from '../../a2a/place.js';
import { withErrorName } from '../../a2a/translate/error.js';
import { Refusal } from '../../refusal.js';
import { decodeGrpc, encodeGrpc } from '../bodies.js';
import { GRACE, receive } from './body.js';
import { authorityOf } from './connection.js';
import { decompress, joinChunks } from './encoding.js';
import { AGENT_METADATA, type GrpcNames } from './grpc-names.js';
import { type CallSettings, InboundCall, type Read } from './inbound-call.js';

const HEAD = { 'content-type': 'application/grpc', 'grpc-accept-encoding': 'identity,gzip,deflate' };
const NOTHING = Buffer.alloc(0);

export class GrpcCall extends InboundCall {
  readonly #names: Pick<GrpcNames, 'resolve'>;
  #bodyTaken = false;
  /** From when it is received until it is read. */
  #message: Buffer = NOTHING;

  constructor(req: IncomingMessage, res: ServerResponse, settings: CallSettings, names: Pick<GrpcNames, 'resolve'>) {
    super(req, res, settings, { binding: 'grpc', version: GRPC_METHODS.get(req.url ?? '')?.version ?? '1.0' });
    this.#names = names;
    // It is addressed to the gateway. Another gateway behind this one would take it for its own.
    delete this.headers[AGENT_METADATA];
  }

  protected async receiveBody(maxBytes: number, timeout: number): Promise<void> {
    const method = GRPC_METHODS.get(this.req.url ?? '');
    checkMethod(method, this.req.headers[VERSION_HEADER]?.toString());
    this.operation = method.operation;
    this.#message = await this.#readMessage(maxBytes, timeout);
    this.bytes = this.#message.length;
  }

  async read(): Promise<Read> {
    const { req, wire, operation } = this;
    const message = this.#message;
    this.#message = NOTHING;
    const payload = await decodeGrpc(operation, wire.version, message, this.bodyServices, this.share.admitValues);
    const params = rootOf(payload);
    const named = req.headers[AGENT_METADATA]?.toString();
    const { target, tenant } = this.#names.resolve(named, authorityOf(req), params.string('tenant'));
    params.set('tenant', tenant);
    return { target, request: { wire, operation, payload } };
  }

  protected async skim(): Promise<void> {
    if (this.#bodyTaken) return;
    this.#bodyTaken = true;
    await receive(this.req, 0, GRACE, this.share);
  }

  protected writeReply(reply: Reply, headers: HeaderMap): void | Promise<void> {
    const failed = reply.payload.type === 'error';
    const frame = failed ? '' : this.#frame(reply);
    const send = (body: string | Buffer) => {
      if (this.state !== 'waiting') return;
      this.writeHead(headers);
      this.res.addTrailers(failed ? this.#status(reply) : { 'grpc-status': '0' });
      this.finish(body);
    };
    return frame instanceof Promise ? frame.then(send) : send(frame);
  }

  protected writeHead(headers: HeaderMap): void {
    this.res.writeHead(200, { ...writeHeaders(headers, this.wire.version), ...HEAD });
  }

  protected writeEvent(event: Reply): Promise<void> {
    if (event.payload.type !== 'error') return this.inOrder(this.#frame(event), (frame) => this.write(frame));
    return this.inOrder('', () => {
      this.res.addTrailers(this.#status(event));
      this.finish();
    });
  }

  protected writeEnd(): void {
    this.res.addTrailers({ 'grpc-status': '0' });
    this.finish();
  }

  #status({ payload: { body } }: Reply) {
    const wantsName = this.wire.version === '0.3' && this.req.headers['user-agent']?.includes('grpc-python');
    return writeGrpcStatus(wantsName ? withErrorName(body) : body);
  }

  #frame({ payload }: Reply): Buffer | Promise<Buffer> {
    return encodeGrpc(payload, this.wire.version, this.bodyServices);
  }

  async #readMessage(maxBytes: number, timeout: number): Promise<Buffer> {
    this.#bodyTaken = true;
    const { chunks, fault } = await receive(this.req, maxBytes + FRAME_PREFIX, timeout, this.share);
    if (fault) throw fault;
    const bytes = joinChunks(chunks);
    const [frame] = new FrameReader(maxBytes).feed(bytes);
    if (!frame || FRAME_PREFIX + frame.message.length !== bytes.length) {
      throw new Refusal('MALFORMED', 'a gRPC call must hold exactly one message');
    }
    const { compressed, message } = frame;
    return compressed
      ? joinChunks(await decompress([message], this.req.headers['grpc-encoding'], maxBytes, this.share))
      : message;
  }
}
