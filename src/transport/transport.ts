// The two ends of the pipeline. They hide HTTP, SSE and gRPC from it, and send nothing that `release` has not cleared.

import type { X509Certificate } from 'node:crypto';
import type { HeaderMap, Reply, Request } from '../a2a/exchange.js';
import type { Side } from '../party.js';
import type { Refusal } from '../refusal.js';
import type { Cleared } from '../release/release.js';
import type { Provenance } from '../transform/provenance.js';
import type { CallOrigin } from './call-origin.js';

/** Who is on the line, before anything has been read. */
export interface Connection {
  readonly side: Side;
  readonly headers: HeaderMap;
  readonly remoteAddress: string;
  /** Only if the listener's `clientCa` vouches for it. */
  readonly certificate: X509Certificate | undefined;
  /** One was shown, and `clientCa` does not vouch for it. */
  readonly certificateRejected?: boolean;
  readonly proxied?: Proxied;
}

/** The request came to `listen.proxy`, for another's URL. */
export interface Proxied {
  readonly origin: string;
  /** From `Proxy-Authorization`. */
  readonly login?: { readonly name: string; readonly key: string };
}

/** A listed agent by its name, or an unlisted one by the origin and the undecoded rest of the path under `/via/`. */
export type Target =
  /** `atHost` says that it was asked for at its own `host`. */
  { readonly agent: string; readonly atHost?: boolean } | { readonly origin: string; readonly path: string };

/** What goes back to a caller at one time: a reply, or some events of a stream, in order. */
export interface Replies {
  readonly replies: readonly Reply[];
  readonly headers: HeaderMap;
  /** Where the answer is to be kept. */
  readonly provenance?: Provenance;
  /** When events that a stream holds back may leave, if no other has come by then. */
  readonly due?: number;
}

/** What goes to a callee. The request is in the caller's dialect. */
export interface Forwarding {
  readonly request: Request;
  /** Final, but for those that describe the body, the connection and the version. */
  readonly headers: HeaderMap;
}

/** The caller's end of one call. */
export interface Inbound extends Connection {
  /** Of the memory for bodies. The gateway's own calls have none. */
  readonly share?: { party: string };
  readonly origin: CallOrigin;
  /** The size of the body, once it has been received. */
  readonly bytes?: number;
  /** Takes in the body, within the limits and `most` bytes, once. Rejects with a refusal. */
  receive?(most?: number): Promise<void>;
  /** Parses what was received, once. Rejects with a refusal. */
  read(): Promise<{ readonly target: Target; readonly request: Request }>;
  /** Runs `listener` if the caller leaves before the call has ended, at once if it already has. */
  onLeave(listener: () => void): void;
  /** The gateway has done with the call. */
  letGo?(): void;
  /** Answers and ends, in the caller's own binding and version. A large answer takes a while to print. */
  reply(answer: Cleared<Replies>): void | Promise<void>;
  /** Starts a stream, unless one is open. */
  open(head?: Cleared<Replies>): void;
  /** Resolves when the caller can take more, or has left. */
  send(events: Cleared<Replies>): Promise<void>;
  /** Ends a stream. `task` is the stream's task as it now stands, to be sent last. */
  end(task?: Cleared<Replies>): void;
  /** Ends with a refusal, at any stage: before the body was read, after it, or in an open stream. */
  refuse(refusal: Refusal, told: { readonly decision: string; readonly explain: boolean }): Promise<void>;
}

/** What an agent answered: one reply, or a stream that is read no faster than it is iterated. */
export type Answer =
  | { readonly headers: HeaderMap; readonly reply: Reply }
  | { readonly headers: HeaderMap; readonly events: AsyncIterable<Reply> };

/** The callee's end of one call. It is sent once, and never again. */
export interface Outbound {
  /** Rejects, as the events do, with a refusal. */
  readonly answer: Promise<Answer>;
  /** Closes the call at the agent. */
  abort(): void;
}
