// A request that is no A2A call (a card, a push, a reference) has a ledger too, and is refused in the same way.
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { AuditEvent } from '../audit/record.js';
import type { Connection } from './ends.js';
import { Ledger } from './ledger.js';
import { sendRefusal } from './listeners/plain-refusal.js';
import type { Gateway } from './services.js';

export interface PlainRequest {
  readonly gateway: Gateway;
  readonly connection: Connection;
  readonly ledger: Ledger;
  readonly req: IncomingMessage;
  readonly res: ServerResponse;
}

/** `answer` records what it allows, before it sends anything. What it throws is recorded here. */
export async function answerPlainly(
  gateway: Gateway,
  { side }: Pick<Connection, 'side'>,
  event: AuditEvent,
  res: ServerResponse,
  answer: (ledger: Ledger) => Promise<void>,
): Promise<void> {
  const ledger = new Ledger(gateway, event);
  try {
    await answer(ledger);
  } catch (error) {
    const { refusal, decision } = await ledger.recordRefusal(error);
    sendRefusal(res, refusal, { decision, explain: side === 'internal' });
  }
}
