// Decides how much of a stream's prose may leave: what every reading of it has finished with. The rest is a tail that
// could still become a match, and is read again with the next chunk.
import type { Finding } from '../../detect/finding.js';
import { beforeUnfinishedEscape } from '../../formats/escapes.js';
import { JsonTracker } from '../../formats/nesting.js';
import { type Prose, type ProseReading, proseReadings } from '../../formats/prose.js';
import { Refusal } from '../../refusal.js';
import type { Memo } from '../editor.js';
import type { Finder } from './finder.js';
import { type Hit, hitsOf, inOrder } from './hits.js';

const LONGEST_TAIL = 128 * 1024;
/** Longer than any tail, so that each slice gets further. */
const SLICE = 2 * LONGEST_TAIL;
/** How often the readings may push each other's cut back before nothing is let go this time. */
const ROUNDS = 8;

export interface Judged {
  readonly cut: number;
  readonly hits: Hit[];
  readonly memo: Memo;
}

/** What one reading has finished with. */
interface Verdict {
  readonly reading: ProseReading;
  readonly released: string;
  readonly findings: readonly Finding[];
  readonly cut: number;
  readonly before: string;
}

/** With `keep`, the hits go to that a slice at a time, and none is returned. */
export async function settleProse(
  finder: Finder,
  source: Prose,
  start: Memo | undefined,
  final: boolean,
  keep?: (hits: Hit[]) => void,
): Promise<Judged> {
  const { text, field, seams = [] } = source;
  let memo = start ?? { before: '' };
  let hits: Hit[] = [];
  for (let at = 0; ; await finder.pace.rest()) {
    const end = Math.min(at + SLICE, text.length);
    const inSlice = seams.filter((seam) => seam >= at && seam <= end).map((seam) => seam - at);
    const breaks = source.breaks?.map((offset) => offset - at);
    const slice = { text: text.slice(at, end), field, seams: inSlice, breaks };
    const judged = await settleSlice(finder, slice, memo, final && end === text.length);
    const found = at === 0 ? judged.hits : judged.hits.map((hit) => shifted(hit, at));
    if (keep) keep(found);
    else hits = hits.concat(found);
    at += judged.cut;
    const tail = end - at;
    if (tail > LONGEST_TAIL) {
      const detail = `more than ${LONGEST_TAIL} characters could still become one match`;
      throw new Refusal('TOO_LARGE', 'the stream cannot be inspected', { detail });
    }
    memo = judged.memo;
    if (end === text.length) return { cut: at, hits, memo };
  }
}

function shifted({ start, end, write, kind, value }: Hit, by: number): Hit {
  return { start: start + by, end: end + by, write, kind, value };
}

async function settleSlice(finder: Finder, source: Prose, memo: Memo, final: boolean): Promise<Judged> {
  const { text } = source;
  const verdicts = agree(finder, source, memo, final);
  const cut = verdicts[0]?.cut ?? 0;
  if (cut === 0) return { cut, hits: [], memo };

  const { scanner } = finder;
  const remote = scanner.remote ? await scanner.scanRemote(verdicts.map(({ released }) => released)) : [];
  const hasAny = remote.length > 0 || verdicts.some(({ findings }) => findings.length > 0);
  const hits = hasAny
    ? verdicts.flatMap(({ reading, findings }, at) => hitsOf(reading, inOrder(findings, remote[at])))
    : [];
  const before = verdicts.findLast(({ reading }) => !reading.apart)?.before ?? '';
  return { cut, hits, memo: { before, nesting: new JsonTracker(text, memo.nesting).at(cut) } };
}

/** The verdicts of all readings on one and the same cut, or none. */
function agree(finder: Finder, { text, field, seams, breaks }: Prose, memo: Memo, final: boolean): Verdict[] {
  const hint = { field, exempt: finder.exempt };
  const judge = (reading: ProseReading, length: number): Verdict => {
    const stream = finder.scanner.stream({ before: memo.before, held: reading.text.slice(0, length) }, hint);
    const { text: released, findings } = final ? stream.end() : stream.push('');
    return { reading, released, findings, cut: reading.source(released.length), before: stream.state.before };
  };
  const whole = final ? text : text.slice(0, beforeUnfinishedEscape(text));
  const readings = proseReadings(
    { text: whole, seams: seams?.filter((seam) => seam <= whole.length), breaks },
    memo.nesting,
  );
  let verdicts = readings.map((reading) => judge(reading, reading.text.length));
  for (let round = 0; round < ROUNDS; round++) {
    const cut = Math.min(...verdicts.map((verdict) => verdict.cut));
    if (verdicts.every((verdict) => verdict.cut === cut)) return verdicts;
    verdicts = verdicts.map((one) => (one.cut === cut ? one : judge(one.reading, one.reading.offsetOf(cut))));
  }
  return [];
}
