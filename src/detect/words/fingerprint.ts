/**
 * A keyed 64-bit hash of letters, which takes no notice of the gaps between words. It is made to be computed for every
 * word of every message, not to resist analysis, so it never leaves memory unencrypted.
 */
export class Fingerprint {
  high = 0;
  low = 0;
  readonly #highKey: number;
  readonly #lowKey: number;

  constructor(key: Buffer) {
    this.#highKey = key.readInt32LE(0);
    this.#lowKey = key.readInt32LE(4);
    this.restart();
  }

  restart(): void {
    this.high = this.#highKey;
    this.low = this.#lowKey;
  }

  read(codePoint: number): void {
    const high = Math.imul(this.high ^ codePoint, 0x9e3779b1);
    const low = Math.imul(this.low ^ codePoint, 0x85ebca6b) + high;
    this.high = high ^ (high >>> 15);
    this.low = low ^ (low >>> 13);
  }
}
