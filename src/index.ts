// What the package exports: the gateway, to run inside another program, and the types of the handoff extension.
export { HANDOFF } from './a2a/protocol.js';
export type { AuditRecord } from './audit/record.js';
export { InvalidFiles } from './config/diagnostic.js';
export { type Customs, type ListenerName, startCustoms } from './customs.js';
export type { GatewayOptions } from './gateway/gateway.js';
export type { HandoffReceipt } from './handoff/receipt.js';
export type { HandoffRecord } from './handoff/record.js';
export type { Reason } from './refusal.js';
