// What the caller's end of a call does in every binding: it notices a caller that leaves, and waits for a slow one.

import type { IncomingMessage, ServerResponse } from 'node:http';
import { faultOfRefusal, replyOfFault, type Told } from '../../a2a/bindings/faults.js';
import type { HeaderMap, Reply, Request } from '../../a2a/exchange.js';
import type { Operation, Wire } from '../../a2a/protocol.js';
import { dialectOf } from '../../a2a/protocol.js';
import { translateReply } from '../../a2a/translate/exchange.js';
import { isJavaScript } from '../../a2a/translate/files.js';
import { asLastEvents, asResultOf } from '../../a2a/translate/task.js';
import type { Limits } from '../../config/limits.js';
import type { Side } from '../../party.js';
import type { Refusal } from '../../refusal.js';
import type { Cleared } from '../../release/release.js';
import type { Workers } from '../../workers.js';
import type { BodyServices } from '../bodies.js';
import type { CallOrigin } from '../call-origin.js';
import { blameAgent } from '../outbound/failure.js';
import type { Connection, Inbound, Replies, Target } from '../transport.js';
import { type BytesInFlight, Share } from './bytes-in-flight.js';
import { connectionOf } from './connection.js';

export interface CallSettings {
  readonly side: Side;
  readonly limits: Limits;
  readonly inFlight: BytesInFlight;
  readonly workers: Workers;
  /** In milliseconds; 0 is never. */
  readonly keepAlive: number;
  readonly refusalStatus?: number;
}

export interface Read {
  readonly target: Target;
  readonly request: Request;
}

type Printed = string | Buffer;

/** A reply this large may outlast the socket's buffers, and so is timed. */
const LARGE_REPLY = 64 * 1024;
const FROM_AN_AGENT: CallOrigin = { kind: 'agent' };
const READY = Promise.resolve();

export abstract class InboundCall implements Inbound {
  readonly origin = FROM_AN_AGENT;
  readonly side: Side;
  readonly headers: HeaderMap;
  readonly remoteAddress: string;
  readonly certificate: Connection['certificate'];
  readonly certificateRejected: Connection['certificateRejected'];
  readonly proxied: Connection['proxied'];
  bytes: number | undefined;

  protected readonly req: IncomingMessage;
  protected readonly res: ServerResponse;
  protected readonly settings: CallSettings;
  /** Holds the request's bytes, then those that the caller has yet to take. */
  readonly share: Share;
  /** A guess until the request has been read. */
  protected wire: Wire;
  protected operation: Operation = 'SendMessage';
  protected state: 'waiting' | 'streaming' | 'ended' | 'left' = 'waiting';
  #onLeave: (() => void)[] | undefined;
  #onRoom: (() => void)[] | undefined;
  #patience: NodeJS.Timeout | undefined;
  /** Set while a large event is being printed, or what came after it is still to be written. */
  #pending: Promise<void> | undefined;

  constructor(req: IncomingMessage, res: ServerResponse, settings: CallSettings, wire: Wire) {
    const connection = connectionOf(req, settings.side);
    this.side = connection.side;
    this.headers = connection.headers;
    this.remoteAddress = connection.remoteAddress;
    this.certificate = connection.certificate;
    this.certificateRejected = connection.certificateRejected;
    this.proxied = connection.proxied;
    this.req = req;
    this.res = res;
    this.settings = settings;
    this.share = new Share(settings.inFlight, settings.side);
    this.wire = wire;
    res.on('close', () => this.closed());
  }

  /** Sets `wire` and `operation` as soon as they are known, so that a refusal has the right form. */
  abstract read(): Promise<Read>;
  protected abstract receiveBody(maxBytes: number, timeout: number): Promise<void>;
  /** Learns what a refusal needs to know, if the body was not received, and lets go of the body. */
  protected abstract skim(): Promise<void>;
  protected abstract writeReply(reply: Reply, headers: HeaderMap): void | Promise<void>;
  protected abstract writeHead(headers: HeaderMap): void;
  protected abstract writeEvent(event: Reply): Promise<void>;
  protected abstract writeEnd(): void;

  receive(most = Number.POSITIVE_INFINITY): Promise<void> {
    const { body, receive } = this.settings.limits;
    return this.receiveBody(Math.min(most, body), receive);
  }

  letGo(): void {
    if (this.state === 'left') this.share.release();
  }

  onLeave(listener: () => void): void {
    if (this.state === 'left') listener();
    else this.#onLeave = [...(this.#onLeave ?? []), listener];
  }

  reply({ value: { replies, headers } }: Cleared<Replies>): void | Promise<void> {
    const reply = replies.at(-1);
    if (!reply || this.state !== 'waiting') return;
    try {
      return this.writeReply(this.#translated(reply), headers)?.catch(blameAgent);
    } catch (error) {
      return blameAgent(error);
    }
  }

  open(head?: Cleared<Replies>): void {
    if (this.state !== 'waiting') return;
    this.writeHead(head?.value.headers ?? {});
    this.state = 'streaming';
    this.share.release();
  }

  send(events: Cleared<Replies>): Promise<void> {
    return this.#writeEvents(events.value.replies);
  }

  end(task?: Cleared<Replies>): void {
    if (task) void this.#writeEvents(task.value.replies.flatMap((reply) => asLastEvents(reply, this.wire)));
    // A stream that lacks an event must not seem to have ended well.
    if (this.state === 'streaming') this.inOrder('', () => this.writeEnd()).catch(() => this.res.destroy());
  }

  async refuse(refusal: Refusal, told: Told): Promise<void> {
    await this.skim();
    const refusalStatus = this.wire.binding === 'jsonrpc' ? this.settings.refusalStatus : undefined;
    // Go's SDK fails on an error whose `data` is a list until 2.2.0, and on one whose `data` is not from then on.
    const inMessage = refusalStatus !== undefined && this.req.headers['user-agent']?.startsWith('Go-http-client/');
    const reply = replyOfFault(faultOfRefusal(refusal, { ...told, inMessage }), this.wire);
    const isChallenge = reply.status === 401 || 'www-authenticate' in refusal.headers;
    const status = (!isChallenge && refusalStatus) || reply.status;
    if (this.state === 'waiting') await this.writeReply({ ...reply, status }, refusal.headers);
    else if (this.state === 'streaming') void this.writeEvent(reply);
    this.end();
  }

  protected get bodyServices(): BodyServices {
    const { limits, workers, side } = this.settings;
    return { limits, workers: workers.for({ name: this.share.party, side }) };
  }

  /** Writes a piece of a stream once it and all before it are printed. If one cannot be, those behind it fail too. */
  protected inOrder(
    printed: Printed | Promise<Buffer>,
    write: (printed: Printed) => void | Promise<void>,
  ): Promise<void> {
    if (!this.#pending && !(printed instanceof Promise)) return write(printed) ?? READY;
    const written = Promise.all([printed, this.#pending]).then(
      ([ready]) => (this.state === 'streaming' ? write(ready) : undefined),
      blameAgent,
    );
    const forget = () => {
      if (this.#pending === written) this.#pending = undefined;
    };
    written.then(forget, forget);
    this.#pending = written;
    return written;
  }

  /** Resolves when the caller can take more. */
  protected write(chunk: string | Buffer): Promise<void> {
    if (this.res.write(chunk)) return READY;
    this.#holdUntilTaken(chunk);
    if (!this.#onRoom) this.res.once('drain', () => this.#hasRoom());
    return new Promise((resolve) => {
      this.#onRoom = [...(this.#onRoom ?? []), resolve];
    });
  }

  protected finish(last: string | Buffer = ''): void {
    this.state = 'ended';
    if (last.length > LARGE_REPLY) this.#holdUntilTaken(last);
    this.res.end(last);
  }

  protected closed(): void {
    const left = this.state !== 'ended';
    // A request that waits for a worker is held though its caller has left, and counts until `letGo`.
    const isHeld = this.state === 'waiting';
    if (left) this.state = 'left';
    if (!isHeld) this.#hasRoom();
    if (left) for (const listener of this.#onLeave ?? []) listener();
  }

  #translated(reply: Reply): Reply {
    const isProto = dialectOf(this.wire) === '0.3-proto';
    const wire = isProto ? { ...this.wire, base64Files: !isJavaScript(this.req.headers['user-agent']) } : this.wire;
    return translateReply(asResultOf(this.operation, reply), this.operation, wire);
  }

  #writeEvents(events: readonly Reply[]): Promise<void> {
    let room = READY;
    try {
      for (const event of events) if (this.state === 'streaming') room = this.writeEvent(this.#translated(event));
    } catch (error) {
      blameAgent(error);
    }
    return room;
  }

  /** A caller that never reads must not keep a large share of the budget for good. */
  #holdUntilTaken({ length }: string | Buffer): void {
    this.share.force(length);
    if (length > LARGE_REPLY)
      this.#patience ??= setTimeout(() => this.res.destroy(), this.settings.limits.reply).unref();
  }

  #hasRoom(): void {
    clearTimeout(this.#patience);
    this.#patience = undefined;
    const waiting = this.#onRoom ?? [];
    this.#onRoom = undefined;
    this.share.release();
    for (const resume of waiting) resume();
  }
}
