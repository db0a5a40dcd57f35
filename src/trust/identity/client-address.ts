// Only a trusted load balancer may say who the client is, and only in the entry that it added itself.
import { type AddressRanges, canonicalAddress } from '../addresses.js';

/** Stands for a client that a load balancer failed to name. It is in no range. */
const UNKNOWN = 'unknown';

/** Reads `X-Forwarded-For` from the right, up to the first address that is no trusted load balancer. */
export function clientAddress(remote: string | undefined, forwardedFor: string | undefined, trusted: AddressRanges) {
  let address = canonicalAddress(remote ?? '') ?? UNKNOWN;
  if (forwardedFor === undefined) return address;
  for (const entry of forwardedFor.split(',').reverse()) {
    if (!trusted.has(address)) break;
    address = canonicalAddress(withoutPort(entry.trim())) ?? UNKNOWN;
  }
  return address;
}

function withoutPort(entry: string): string {
  const [, bracketed, dotted] = /^(?:\[([^\]]+)\]|([\d.]+))(?::\d+)?$/.exec(entry) ?? [];
  return bracketed ?? dotted ?? entry;
}
