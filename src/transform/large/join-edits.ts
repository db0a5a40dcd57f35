// An edit takes more memory than a line of text, so in a large text those that lie close together are made one.
import { LARGE } from '../../a2a/large/slices.js';
import { countUpTo } from '../../formats/offsets.js';
import type { Edit, Passage } from '../passage.js';

const LONGEST_GAP = 256;
const asTheyAre = (edits: Edit[]) => edits;

/** None is joined over the end of a part or of a file, where what it covers would move to another or go unread. */
export function joinerOf(source: Omit<Passage, 'apply'>): (edits: Edit[]) => Edit[] {
  if (source.text.length <= LARGE || source.isFormatted) return asTheyAre;
  const { text, seams = [], ends = [], files = [] } = source;
  const borders = [...seams, ...ends, ...files.flatMap(({ start, end }) => [start, end])].sort((a, b) => a - b);
  return (edits) => joined(edits, text, borders);
}

function joined(edits: readonly Edit[], text: string, borders: readonly number[]): Edit[] {
  const runs: { start: number; end: number; border: number; pieces: string[] }[] = [];
  for (const { start, end, text: other } of edits) {
    const run = runs.at(-1);
    if (run && start - run.end <= LONGEST_GAP && end < run.border) {
      run.pieces.push(text.slice(run.end, start), other);
      run.end = end;
    } else runs.push({ start, end, border: borders[countUpTo(borders, start)] ?? text.length, pieces: [other] });
  }
  return runs.map(({ start, end, pieces }) => ({ start, end, text: pieces.join('') }));
}
