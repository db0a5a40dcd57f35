import type { Detector } from './detector.js';
import type { Span } from './finding.js';
import { fold } from './fold.js';

/** A shorter value is part of too many words and numbers, so it counts only where it stands alone. */
const SHORTEST_INSIDE_WORDS = 4;
const WORD = /[\p{L}\p{N}]/u;

/** Finds exactly these values, whatever they are joined to. The sorted list serves as a trie, so it is cheap to make. */
export function literalsDetector(values: Iterable<string>): Detector {
  const sorted = [...new Set(Array.from(values, (value) => fold(value).text.trim()))].filter(Boolean).sort();
  const initials = new Set(sorted.map((value) => value.charCodeAt(0)));
  const longest = sorted.reduce((most, { length }) => Math.max(most, length), 0);

  /** The first value of the range whose character at `depth` is `code` or above. One that has ended is below all. */
  const bound = (from: number, to: number, depth: number, code: number): number => {
    let [low, high] = [from, to];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((sorted[middle]?.charCodeAt(depth) ?? 0) >= code) high = middle;
      else low = middle + 1;
    }
    return low;
  };

  /** Where the longest value that starts here ends, and whether the text ran out before that was settled. */
  const follow = (text: string, start: number): { end: number; open: boolean } => {
    let [low, high, end] = [0, sorted.length, start];
    for (let at = start; at < text.length; at++) {
      const [depth, code] = [at - start, text.charCodeAt(at)];
      low = bound(low, high, depth, code);
      high = bound(low, high, depth, code + 1);
      if (low === high) return { end, open: false };
      if (sorted[low]?.length !== depth + 1) continue;
      if (depth + 1 >= SHORTEST_INSIDE_WORDS || !WORD.test(text.charAt(start - 1) + text.charAt(at + 1))) end = at + 1;
    }
    return { end, open: true };
  };

  return {
    find(text, from) {
      const found: Span[] = [];
      for (let start = from; start < text.length; start++) {
        const end = initials.has(text.charCodeAt(start)) ? follow(text, start).end : start;
        if (end > start) found.push({ start, end });
      }
      return found;
    },
    undecidedFrom(text, from) {
      let start = Math.max(from, text.length - longest);
      while (start < text.length && !follow(text, start).open) start++;
      return start;
    },
  };
}
