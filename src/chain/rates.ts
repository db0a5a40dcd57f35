// `rate`: at most `limit` calls under a rule from one caller, in a window that opens with the first of them.
import { Refusal } from '../refusal.js';
import type { Write } from '../store/store.js';

const RATES = { name: 'rates', volatile: true };

export interface Rate {
  readonly rule: string;
  readonly limit: number;
  readonly per: number;
}

/** One write for each rate, in their order. `caller` is an agent's name, or the digest of an address. */
export function counting(rates: readonly Rate[], caller: string): Write[] {
  return rates.map(({ rule, limit, per }) => ({
    add: { space: RATES, id: `${caller} ${per} ${rule}` },
    amount: 1,
    ttl: per,
    max: limit,
  }));
}

export function rateLimited({ rule, limit, per }: Rate, lapsesIn = per): Refusal {
  return new Refusal('RATE_LIMITED', 'too many calls; try again later', {
    detail: `the limit is ${limit} in ${per / 1000} s`,
    rules: [rule],
    headers: { 'retry-after': String(Math.max(1, Math.ceil(lapsesIn / 1000))) },
  });
}
