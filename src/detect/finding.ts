/** A stretch of text, in UTF-16 offsets. `end` is exclusive. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Finding extends Span {
  readonly kind: string;
}

/** What is known about a text from outside it. */
export interface Hint {
  /** The JSON key that holds the text. It counts as a context word. */
  readonly field?: string;
  /** Asked about each match of a learned value, with the matched text. `true` drops the match. */
  readonly exempt?: (matched: string, kind: string) => boolean;
}

/** Leftmost first, then longest. */
export function byPosition(a: Span, b: Span): number {
  return a.start - b.start || b.end - a.end;
}

/**
 * Joins findings that overlap into one that covers them all, so that no piece of any is left in the clear.
 * It takes the kind with the highest `rank`, and among equals that of the longest finding.
 */
export function mergeOverlaps(findings: readonly Finding[], rank: (kind: string) => number = () => 0): Finding[] {
  const merged: { kind: string; start: number; end: number }[] = [];
  let longest = 0;
  for (const { kind, start, end } of findings.length < 2 ? findings : findings.toSorted(byPosition)) {
    const last = merged.at(-1);
    if (last && start < last.end) {
      last.end = Math.max(last.end, end);
      if ((rank(kind) - rank(last.kind) || end - start - longest) <= 0) continue;
      last.kind = kind;
    } else merged.push({ kind, start, end });
    longest = end - start;
  }
  return merged;
}

/** Joins overlapping findings of one kind, and sorts them all. Those of different kinds may still overlap. */
export function mergeByKind(findings: Finding[]): Finding[] {
  if (findings.length < 2) return findings;
  const merged: { kind: string; start: number; end: number }[] = [];
  const lastOf = new Map<string, (typeof merged)[number]>();
  for (const { kind, start, end } of findings.sort(byPositionAndKind)) {
    const last = lastOf.get(kind);
    if (last && start < last.end) last.end = Math.max(last.end, end);
    else {
      const finding = { kind, start, end };
      merged.push(finding);
      lastOf.set(kind, finding);
    }
  }
  return merged.length < findings.length ? merged.sort(byPositionAndKind) : merged;
}

function byPositionAndKind(a: Finding, b: Finding): number {
  return byPosition(a, b) || (a.kind < b.kind ? -1 : 1);
}
