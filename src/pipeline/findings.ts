// What each step finds, and so what is known of a call after it. A step's parameter says which steps come before it.

import type { Request } from '../a2a/exchange.js';
import type { Place } from '../a2a/place.js';
import type { AgentInterface } from '../a2a/protocol.js';
import type { Contents } from '../a2a/walk.js';
import type { Lineage } from '../chain/lineage.js';
import type { OpenCall } from '../chain/open-call.js';
import type { PreparedRecord } from '../features/handoffs/prepare.js';
import type { Hold } from '../features/holds/hold.js';
import type { TaskAccess } from '../features/tasks/access.js';
import type { Listing } from '../features/tasks/lists.js';
import type { Callee } from '../parties/look-up.js';
import type { Party } from '../party.js';
import type { CallDecision, HoldTerms } from '../policy/decision.js';
import type { CallFacts } from '../policy/evaluate/facts.js';
import type { Refusal } from '../refusal.js';
import type { Cleared } from '../release/release.js';
import type { InheritedScopes } from '../server/services.js';
import type { TraceContext } from '../telemetry/trace-context.js';
import type { Flows } from '../transform/shaper.js';
import type { Answer, Forwarding, Target } from '../transport/transport.js';
import type { Scopes } from '../trust/authority/scopes.js';
import type { Caller } from '../trust/identity/caller.js';
import type { Call } from './call.js';

export interface Identity {
  readonly caller: Caller;
  /** Ends the call's claim on `limits.openCalls`, when it has become a stream. */
  readonly leaveCalls: () => void;
}
export type Identified = Call & Identity;

export interface ParsedRequest extends Pick<Identity, 'leaveCalls'> {
  /** The agent that the caller named, and the one that gets the call. */
  readonly asked: Target;
  readonly target: Target;
  readonly streams: boolean;
  readonly request: Request;
  readonly contents: Contents;
  /** Where the call's ids are: the message of a send, else the parameters. */
  readonly subject: Place;
}

export interface TaskLocation {
  /** The call is about a held call's task, which no agent has made its own. The gateway answers for it. */
  readonly held?: Hold;
  /** For a held call's task that an agent has: the id by which the caller knows it. */
  readonly shownTaskId?: string;
  /** Its handoff failed at the agent that was asked, and `target` is the fallback. */
  readonly routed?: boolean;
}
export type Parsed = Identified & ParsedRequest & TaskLocation;

export interface Parties {
  readonly from: Party;
  readonly callee: Callee;
}
export type Classified = Parsed & Parties;

export interface Placement {
  /** Absent if the callee has a fault. */
  readonly endpoint: AgentInterface | undefined;
  readonly access: TaskAccess;
  readonly lineage: Lineage<InheritedScopes>;
  readonly incomingTrace: TraceContext | undefined;
  readonly facts: CallFacts;
}
export type Placed = Classified & Placement;

export interface Authority {
  readonly terms: CallDecision;
  readonly scopes: Scopes;
}
export type Decided = Placed & Authority;

export interface CheckedTarget {
  readonly endpoint: AgentInterface;
  /** The marks that the request will earn. */
  readonly earns: readonly string[];
}
export type Allowed = Decided & CheckedTarget;

export interface Preparation {
  readonly handoff?: PreparedRecord;
  /** The call waits for a person on these terms. */
  readonly hold?: HoldTerms;
  /** Why, if that is because its handoff failed. */
  readonly failure?: Refusal;
}
export type Prepared = Allowed & Preparation;

export interface ChainEntry {
  readonly open: OpenCall;
  /** What the callee is told of the trace. */
  readonly trace: TraceContext | undefined;
}
export type Admitted = Prepared & ChainEntry;

export interface ReleasedRequest {
  /** Absent once a message has been answered, or a stream has opened. */
  readonly sent: Cleared<Forwarding> | undefined;
  readonly flows: Flows;
  /** Only for `ListTasks`. */
  readonly listing: Listing | undefined;
}
export type Released = Admitted & ReleasedRequest;

export type Forwarded = Released & { readonly answer: Answer };
