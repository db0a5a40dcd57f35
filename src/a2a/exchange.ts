/** A request and its replies as the pipeline sees them. The bindings make them from the wire, and put them back on it. */
import type { Json } from './json.js';
import type { Operation, Payload, Wire } from './protocol.js';

/** HTTP headers or gRPC metadata, by lower-case name. */
export type HeaderMap = Record<string, string>;

export interface Request {
  readonly wire: Wire;
  readonly operation: Operation;
  /** The parameters, with those of a REST path and query folded in. */
  readonly payload: Payload;
  /** The JSON-RPC id, exactly as it came. */
  readonly id?: Json;
}

/** A result, one event of a stream, or an agent's own error. */
export interface Reply {
  /** The wire that it came on. An error's body has the form of that binding. */
  readonly wire: Wire;
  readonly payload: Payload;
  /** The agent's HTTP status, where it had one. */
  readonly status?: number;
}
