// Counts wrong credentials by address. It is asked only after a credential has failed, so it never locks out a right one.
import { LRUCache } from 'lru-cache';
import type { Clock } from '../../clock.js';
import { clientNetwork } from '../addresses.js';

const WINDOW = 60_000;
const MAX_ADDRESSES = 20_000;

export class FailedLogins {
  readonly #windows = new LRUCache<string, { count: number; ends: number }>({ max: MAX_ADDRESSES });
  readonly #limit: number;
  readonly #clock: Clock;

  constructor(limit: number, clock: Clock) {
    this.#limit = limit;
    this.#clock = clock;
  }

  /** Past the limit, gives the seconds until the address starts afresh. */
  record(address: string): number | undefined {
    const now = this.#clock();
    const network = clientNetwork(address);
    let window = this.#windows.get(network);
    if (!window || window.ends <= now) {
      window = { count: 0, ends: now + WINDOW };
      this.#windows.set(network, window);
    }
    return ++window.count > this.#limit ? Math.ceil((window.ends - now) / 1000) : undefined;
  }
}
