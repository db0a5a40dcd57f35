// Decides how much of a stream's text may leave. A table's row, a file and a JSON document whose values are named from
// afar wait until they are whole, and are then read as in a complete text. The prose around them waits only by its tail.
import type { Span } from '../../detect/finding.js';
import { filesIn, type InnerFile } from '../../formats/embedded.js';
import { stringsFrom } from '../../formats/json.js';
import { documentsIn } from '../../formats/json-documents.js';
import { asItIs } from '../../formats/offsets.js';
import { firstRowsIn } from '../../formats/tables.js';
import { contextOf, unfinishedIn } from '../../formats/unfinished.js';
import { constructsIn, mayHoldValues, type Value, valuesIn } from '../../formats/values.js';
import { Refusal } from '../../refusal.js';
import type { Memo } from '../editor.js';
import type { Text } from '../passage.js';
import type { Finder } from './finder.js';
import type { Hit } from './hits.js';
import { type Judged, settleProse } from './settle-prose.js';

/** The kind of a hit that marks a file, or something unfinished. It is no finding, but may hold some. */
export const UNREAD = 'unread text';
const LONGEST_WAIT = 8 * 1024 * 1024;
const SHORT_TAIL = 256;
/** How often a cut may be moved out of a file or a value before nothing is let go this time. */
const ROUNDS = 8;

/** `files` are those before the cut. */
export async function settle(
  finder: Finder,
  source: Text,
  start: Memo | undefined,
  final: boolean,
): Promise<Judged & { readonly files: readonly InnerFile[] }> {
  const { text, form } = source;
  const memo = start ?? { before: '' };
  if (!final && text.length < (memo.due ?? 0)) return { cut: 0, hits: [], files: [], memo };
  const context = memo.context ?? (memo.header === undefined ? '' : `${memo.header}\n`);
  const all = { text: context + text, form, seams: source.seams?.map((seam) => seam + context.length) };
  const inText = <One extends Span>(spans: readonly One[]) =>
    spans
      .filter(({ end }) => end > context.length)
      .map((span) => ({ ...span, start: Math.max(0, span.start - context.length), end: span.end - context.length }));

  const embedded = filesIn(all);
  const limit = final ? text.length : Math.max(0, finishedLength(all, embedded, finder) - context.length);
  const files = inText(embedded);
  const inner = limit > 0 && mayHoldValues(all) ? inText(await hitsInside(all, context.length, limit, finder)) : [];
  const whole: Span[] = [
    ...files,
    ...inner,
    ...(inner.length > 0 ? inText(sourcesOf(all, context.length, inner)) : []),
  ];
  const breaks = limit > 0 ? firstRowsIn(all).map((row) => row - context.length) : [];
  const judged = await settleOutside(whole, limit, (end) => {
    const seams = source.seams?.filter((seam) => seam <= end);
    return settleProse(finder, { text: text.slice(0, end), seams, breaks }, memo, final);
  });

  const {
    cut,
    hits,
    memo: { before, nesting },
  } = judged ?? { cut: 0, hits: [], memo };
  const isDone = ({ end }: Span) => end <= cut;
  const unread = limit < text.length ? [...files, { start: limit, end: text.length }] : files;
  const tail = text.length - cut;
  return {
    cut,
    hits: inner.filter(isDone).concat(
      hits,
      unread.map(({ start, end }) => ({ start, end, kind: UNREAD, value: '', write: asItIs })),
    ),
    files: files.filter(isDone),
    memo: {
      before,
      nesting,
      context: cut === 0 || final ? context : contextOf(context + text.slice(0, cut), form === 'csv'),
      due: tail > SHORT_TAIL ? Math.ceil(tail * 1.125) : undefined,
    },
  };
}

function finishedLength({ text, form }: Text, files: readonly Span[], { selector }: Finder): number {
  const { from, mustWait } = unfinishedIn(text, form === 'csv', files, selector !== undefined);
  if (text.length - from <= LONGEST_WAIT) return from;
  if (!mustWait) return text.length;
  const detail = `a file or a JSON document in a stream's text may have ${LONGEST_WAIT} characters`;
  throw new Refusal('TOO_LARGE', 'the stream cannot be inspected', { detail });
}

/** The hits in the cells and the JSON of a text, but not in the text as prose. `length` counts from `from`. */
async function hitsInside(source: Text, from: number, length: number, finder: Finder): Promise<Hit[]> {
  const hits = (await finder.find([source], true, () => valuesBetween(source, from, from + length))).get(source);
  return hits ? [...hits.batches()].flat() : [];
}

function* valuesBetween(source: Text, from: number, to: number): Generator<Value> {
  let isOutermost = true;
  for (const value of valuesIn(source)) {
    if (isOutermost) yield { ...value, isCovered: true };
    else {
      const { start, end } = value.locate({ start: 0, end: value.text.length, write: asItIs });
      if (end > from && start < to) yield value;
    }
    isOutermost = false;
  }
}

/** The documents, constructs and pieces that hits were found in. Cut in two, they would not show them again. */
function sourcesOf({ text, seams = [] }: Text, shift: number, hits: readonly Hit[]): Span[] {
  const last = shift + hits.reduce((end, hit) => Math.max(end, hit.end), 0);
  const { complete, open } = documentsIn(text);
  const [string] = stringsFrom(text, open);
  const start = Math.min(string?.start ?? last, seams.findLast((offset) => offset < last) ?? last);
  const constructs = [...constructsIn(text)].filter(({ texts }) => texts.length > 0);
  return [...complete, ...constructs, { start, end: last }];
}

async function settleOutside(
  spans: readonly Span[],
  limit: number,
  settleUpTo: (end: number) => Promise<Judged>,
): Promise<Judged | undefined> {
  for (let round = 0, end = limit; round < ROUNDS && end > 0; round++) {
    const judged = await settleUpTo(end);
    const split = spans.find((span) => span.start < judged.cut && judged.cut < span.end);
    if (!split) return judged;
    end = split.start;
  }
  return undefined;
}
