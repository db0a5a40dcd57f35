// Follows JSON through text that may be prose, or unfinished. It looks only backwards, so it tells the same of a
// stream however that is cut.
import { z } from 'zod';

export const nestingSchema = z.object({
  depth: z.number(),
  /** `bracket` may still turn out to be prose, as in `[INFO]`. */
  in: z.enum(['prose', 'bracket', 'structure', 'string', 'escape']),
});
export type Nesting = z.infer<typeof nestingSchema>;

const BETWEEN_STRINGS = /[\s\d,:.+\-Eaeflnrstu]/;
const NOTABLE = { prose: /[[{]/g, string: /["\\\n]/g };

export class JsonTracker {
  readonly #text: string;
  #at = 0;
  #depth: number;
  #in: Nesting['in'];

  /** A text that starts with a quote may be all one string. */
  constructor(text: string, start: Nesting = { depth: 0, in: text.startsWith('"') ? 'bracket' : 'prose' }) {
    this.#text = text;
    this.#depth = start.depth;
    this.#in = start.in;
  }

  /** The state before the character at `offset`. Offsets must not go back. */
  at(offset: number): Nesting {
    const from = this.#at;
    const text = this.#text.slice(from, offset);
    this.#at = Math.max(from, offset);
    if (this.#in === 'prose' && !text.includes('[') && !text.includes('{')) return { depth: this.#depth, in: 'prose' };
    for (let at = 0; at < text.length; at++) {
      if (this.#in === 'prose' || this.#in === 'string') {
        const pattern = NOTABLE[this.#in];
        pattern.lastIndex = at;
        if (!pattern.test(text)) break;
        at = pattern.lastIndex - 1;
      }
      this.#in = this.#after(text.charAt(at));
      if (this.#in === 'prose') this.#depth = 0;
    }
    return { depth: this.#depth, in: this.#in };
  }

  #after(character: string): Nesting['in'] {
    if (this.#in === 'escape') return 'string';
    if (this.#in === 'string' && character === '\\') return 'escape';
    if (this.#in === 'string') return character === '"' && this.#depth > 0 ? 'structure' : 'prose';
    if (character === '"') return 'string';
    if (character === '{' || character === '[') {
      this.#depth++;
      return this.#in === 'prose' ? 'bracket' : this.#in;
    }
    if (character === '}' || character === ']') return --this.#depth > 0 ? this.#in : 'prose';
    return BETWEEN_STRINGS.test(character) ? this.#in : 'prose';
  }
}
