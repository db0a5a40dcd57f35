/** A phrase ends at this fingerprint. */
export const WHOLE = 2;
/** A longer phrase starts with it. */
export const PREFIX = 3;
export type Role = typeof WHOLE | typeof PREFIX;

/** A slot is four numbers: the fingerprint's two halves, then the second until which it has each role. */
const SLOT = 4;
const FEWEST_SLOTS = 64;
const MAX_LOAD = 0.75;
export const FOREVER = 0xffff_ffff;

/** Fingerprints that expire, in one typed array with open addressing: 16 bytes a slot, and no work for the collector. */
export class FingerprintTable {
  #slots = new Uint32Array(FEWEST_SLOTS * SLOT);
  #size = 0;
  #firstExpiry = FOREVER;

  /** Expired fingerprints count until the next `sweep`. */
  get size(): number {
    return this.#size;
  }

  /** The slot that has this fingerprint, or the empty one that it would take. */
  slotOf(high: number, low: number): number {
    const slots = this.#slots;
    const mask = slots.length - 1;
    for (let slot = (low * SLOT) & mask; ; slot = (slot + SLOT) & mask) {
      if (slots[slot] === high >>> 0 && slots[slot + 1] === low >>> 0) return slot;
      if (slots[slot + WHOLE] === 0 && slots[slot + PREFIX] === 0) return slot;
    }
  }

  until(slot: number, role: Role): number {
    return this.#slots[slot + role] ?? 0;
  }

  has(high: number, low: number): boolean {
    return lastExpiry(this.#slots, this.slotOf(high, low)) > 0;
  }

  /** Never shortens a fingerprint's life. */
  put(high: number, low: number, role: Role, until: number): void {
    if (this.#size >= (this.#slots.length / SLOT) * MAX_LOAD) this.#rebuild(this.#slots.length * 2, 0);
    const slot = this.slotOf(high, low);
    if (lastExpiry(this.#slots, slot) === 0) this.#size++;
    this.#slots[slot] = high;
    this.#slots[slot + 1] = low;
    this.#slots[slot + role] = Math.max(until, this.until(slot, role));
    this.#firstExpiry = Math.min(this.#firstExpiry, until);
  }

  /** Frees what has expired. */
  sweep(now: number): void {
    if (now < this.#firstExpiry) return;
    let live = 0;
    for (let slot = 0; slot < this.#slots.length; slot += SLOT) if (lastExpiry(this.#slots, slot) > now) live++;
    const slots = 2 ** Math.ceil(Math.log2(Math.max(FEWEST_SLOTS, (live + 1) / MAX_LOAD)));
    this.#rebuild(slots * SLOT, now);
  }

  #rebuild(length: number, now: number): void {
    const old = this.#slots;
    this.#slots = new Uint32Array(length);
    this.#size = 0;
    this.#firstExpiry = FOREVER;
    for (let from = 0; from < old.length; from += SLOT) {
      const expiry = lastExpiry(old, from);
      if (expiry <= now) continue;
      const to = this.slotOf(old[from] ?? 0, old[from + 1] ?? 0);
      for (let part = 0; part < SLOT; part++) this.#slots[to + part] = old[from + part] ?? 0;
      this.#size++;
      this.#firstExpiry = Math.min(this.#firstExpiry, expiry);
    }
  }
}

function lastExpiry(slots: Uint32Array, slot: number): number {
  return Math.max(slots[slot + WHOLE] ?? 0, slots[slot + PREFIX] ?? 0);
}
