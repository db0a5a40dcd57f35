// Runs the detectors over every reading of a text, and says which of the characters that were sent hold a finding.
import { LARGE } from '../../a2a/large/slices.js';
import type { Finding, Hint } from '../../detect/finding.js';
import type { Scanner } from '../../detect/scanner.js';
import type { Reading } from '../../formats/offsets.js';
import { proseReadings } from '../../formats/prose.js';
import { type LongProse, readingsIn, readingsOf } from '../../formats/readings.js';
import { type Value, valuesIn } from '../../formats/values.js';
import type { PathRedaction } from '../../policy/decision.js';
import { leniency } from '../../policy/evaluate/flow-plan.js';
import { Refusal } from '../../refusal.js';
import { Pace, SLICE } from '../../yield-to-event-loop.js';
import type { Text } from '../passage.js';
import { Selector } from '../selector.js';
import { type Hit, Hits, hitsOf, inOrder } from './hits.js';
import { settleProse } from './settle-prose.js';

/** The kind of a file that cannot be read. */
export const OPAQUE = 'opaque';

/** A longer text seldom comes twice, and would be slow to look up. */
const LONGEST_REPEATED = 128;

export class Finder {
  readonly scanner: Scanner;
  readonly exempt: Hint['exempt'];
  /** Absent if no rule has a path. */
  readonly selector: Selector<PathRedaction> | undefined;
  readonly pace = new Pace();

  constructor(scanner: Scanner, paths: readonly PathRedaction[], exempt?: Hint['exempt']) {
    this.scanner = scanner;
    this.selector = paths.length > 0 ? new Selector(paths.toSorted((a, b) => leniency(a) - leniency(b))) : undefined;
    this.exempt = exempt;
  }

  /**
   * The hits of each text, which may overlap. A remote detector is asked once for them all. With `selects`, what the
   * paths select comes first; the kind of each is the place of its rule in the selector's list.
   */
  async find<Source extends Text>(
    sources: readonly Source[],
    selects = false,
    values?: () => Iterable<Value>,
  ): Promise<Map<Source, Hits>> {
    const { scanner, selector, exempt, pace } = this;
    const found = new Map<Source, Hits>();
    const keep = (source: Source, hits: readonly Hit[]) => {
      if (hits.length > 0) found.set(source, (found.get(source) ?? new Hits(source.text)).add(hits));
    };
    const remote: { source: Source; reading: Reading; local: Finding[] }[] = [];
    const longest = scanner.remote ? undefined : LARGE;
    // The keys of a list of records, and many of its values, come again in each.
    const clean = new Map<string, Text>();
    for (const source of sources) {
      for (const value of selects && selector ? (values?.() ?? valuesIn(source)) : []) {
        for (const { start, end, write, ...selected } of selector?.selectedIn(value) ?? [])
          keep(source, [
            { start, end, write, kind: `$${selector?.rules.indexOf(selected.rule)}`, value: '', selected },
          ]);
        if (pace.due(0)) await pace.rest();
      }
      const mayRepeat = source.text.length <= LONGEST_REPEATED && !scanner.remote;
      if (mayRepeat && readsLike(source, clean.get(source.text))) continue;
      for (const reading of values ? readingsIn(values(), longest) : readingsOf(source, longest)) {
        if ('outer' in reading) {
          await this.#findInWindows(reading, (hits) => keep(source, placed(hits, reading)));
          continue;
        }
        const { text, field } = reading;
        const hint = { field, exempt };
        const local = text.length > SLICE ? await scanner.scanLarge(text, hint) : scanner.scan(text, hint);
        if (scanner.remote) remote.push({ source, reading, local });
        else if (local.length > 0) keep(source, hitsOf(reading, local));
        if (pace.due(text.length)) await pace.rest();
      }
      if (mayRepeat && !found.has(source)) clean.set(source.text, source);
    }
    const answers = remote.length > 0 ? await scanner.scanRemote(remote.map(({ reading }) => reading.text)) : [];
    for (const [index, { source, reading, local }] of remote.entries())
      keep(source, hitsOf(reading, inOrder(local, answers[index])));
    return found;
  }

  /** As a stream is read, so that only one window's readings and findings exist at a time. */
  async #findInWindows(prose: LongProse, keep: (hits: Hit[]) => void): Promise<void> {
    try {
      await settleProse(this, prose, undefined, true, keep);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // A pattern has no bound, so no window is sure to hold its match.
      const hint = { field: prose.field, exempt: this.exempt };
      for (const reading of proseReadings(prose))
        keep(hitsOf(reading, await this.scanner.scanLarge(reading.text, hint)));
    }
  }
}

/** For two sources with the same text. */
function readsLike({ field, labels, form, seams }: Text, other: Text | undefined): boolean {
  return !!other && other.field === field && other.labels === labels && other.form === form && other.seams === seams;
}

/** In the offsets of the outermost text. */
function placed(hits: readonly Hit[], { outer }: LongProse): Hit[] {
  return hits.map((hit) => {
    const { start, end, write } = outer(hit);
    return { start, end, write, kind: hit.kind, value: hit.value };
  });
}
