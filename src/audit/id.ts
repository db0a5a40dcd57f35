import { randomUUID } from 'node:crypto';

const UUID_V7 = /^([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}$/;

/** An id for a record or a call: a UUID of version 7 (RFC 9562), which sorts by time and names no replica. */
export function newId(now: number = Date.now()): string {
  const high = Math.floor(now / 0x10000);
  const low = now % 0x10000;
  return `${high.toString(16).padStart(8, '0')}-${low.toString(16).padStart(4, '0')}-7${randomUUID().slice(15)}`;
}

/** When `newId` made an id. */
export function timeOfId(id: string): number | undefined {
  const [, high, low] = UUID_V7.exec(id) ?? [];
  return high && low ? Number.parseInt(high + low, 16) : undefined;
}
