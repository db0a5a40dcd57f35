/** A seeded generator (xorshift), so that every run measures the same inputs. */
export class Random {
  #state: number;

  constructor(seed = 1) {
    this.#state = Math.imul(seed, 0x9e3779b1) || 1;
  }

  /** From `least` to `most`, both included. */
  int(least: number, most: number): number {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return least + Math.floor(((this.#state >>> 0) / 2 ** 32) * (most - least + 1));
  }

  pick<Item>(items: ArrayLike<Item>): Item {
    return items[this.int(0, items.length - 1)] as Item;
  }

  text(alphabet: string, length: number): string {
    return Array.from({ length }, () => this.pick(alphabet)).join('');
  }

  digits(length: number): string {
    return this.int(1, 9) + this.text('0123456789', length - 1);
  }

  hex(length: number): string {
    return this.text('0123456789abcdef', length);
  }
}
