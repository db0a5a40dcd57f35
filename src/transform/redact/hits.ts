// The findings in one text. A large text can have millions, so most are kept as one small integer each, and become
// objects again a batch at a time.
import type { Json } from '../../a2a/json.js';
import type { Finding, Span } from '../../detect/finding.js';
import type { Reading, Stretch } from '../../formats/offsets.js';
import { withoutChance } from '../../formats/random.js';
import type { PathRedaction } from '../../policy/decision.js';

export interface Hit extends Stretch {
  readonly kind: string;
  /** As the recipient would have understood it. */
  readonly value: string;
  /** For what a path selected. */
  readonly selected?: { readonly rule: PathRedaction; readonly value: Json };
}

export function hitsOf(reading: Reading, findings: readonly Finding[]): Hit[] {
  const hits: Hit[] = [];
  for (const finding of withoutChance(reading.text, findings)) {
    const value = reading.text.slice(finding.start, finding.end);
    for (const { start, end, write } of reading.locate(finding))
      hits.push({ start, end, write, kind: finding.kind, value });
  }
  return hits;
}

const byStart = (a: Span, b: Span) => a.start - b.start;

export function inOrder(local: readonly Finding[], remote: readonly Finding[] = []): readonly Finding[] {
  return remote.length === 0 ? local : [...local, ...remote].sort(byStart);
}

/** So many hits are kept as they come, and make a batch. */
const BATCH = 4096;
/** A packed hit has twelve bits for its offset in its page, twelve for its length, and six for its model. */
const PAGE = 4096;
const MODELS = 64;

export class Hits {
  readonly #text: string;
  #few: Hit[] | undefined = [];
  /** By the page of the text in which they start. */
  readonly #pages: (Hit | number)[][] = [];
  /** One hit for each kind and way of writing. */
  readonly #models: Hit[] = [];

  constructor(text: string) {
    this.#text = text;
  }

  add(hits: readonly Hit[]): this {
    if (this.#few && this.#few.length + hits.length > BATCH) {
      for (const hit of this.#few) this.#pack(hit);
      this.#few = undefined;
    }
    for (const hit of hits) {
      if (this.#few) this.#few.push(hit);
      else this.#pack(hit);
    }
    return this;
  }

  /** Hits that overlap are in one batch, and those that start together are in the order in which they came. */
  batches(): Iterable<readonly Hit[]> {
    return this.#few ? [this.#few] : this.#unpacked();
  }

  #pack(hit: Hit): void {
    const { start, end, kind, write, selected } = hit;
    const isPlain = end - start < PAGE && (selected ?? hit).value === this.#text.slice(start, end);
    let model = isPlain ? this.#models.findIndex((one) => one.kind === kind && one.write === write) : -1;
    if (isPlain && model < 0 && this.#models.length < MODELS) model = this.#models.push(hit) - 1;
    const page = Math.floor(start / PAGE);
    while (this.#pages.length <= page) this.#pages.push([]);
    this.#pages[page]?.push(model < 0 ? hit : (model * PAGE + end - start) * PAGE + (start % PAGE));
  }

  #unpack(packed: number, page: number): Hit {
    const { kind, write, selected } = this.#models[Math.floor(packed / PAGE ** 2)] as Hit;
    const start = page * PAGE + (packed % PAGE);
    const end = start + (Math.floor(packed / PAGE) % PAGE);
    const value = this.#text.slice(start, end);
    return { start, end, write, kind, value, selected: selected && { rule: selected.rule, value } };
  }

  *#unpacked(): Generator<Hit[]> {
    const batch: Hit[] = [];
    let reached = 0;
    for (const [page, kept] of this.#pages.entries()) {
      const hits = kept.map((one) => (typeof one === 'number' ? this.#unpack(one, page) : one));
      for (const hit of hits.sort(byStart)) {
        if (batch.length >= BATCH && hit.start >= reached) yield batch.splice(0);
        batch.push(hit);
        reached = Math.max(reached, hit.end);
      }
    }
    yield batch;
  }
}
