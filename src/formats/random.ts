// Any pattern turns up in random characters sooner or later, and a signature with a placeholder in it is ruined.
import type { Finding } from '../detect/finding.js';
import { endOfRun, runsIn } from './base64.js';
import { lastFrom } from './offsets.js';

const SHORTEST = 80;
/** So many random characters beside a finding show that it is part of them. */
const BESIDE = 32;
/** Chance does not give so many digits in a row. */
const LONG_NUMBER = /(?:\d[+_-]?){13}/;
/** Any few letters can pass for one of these. */
const SHAPELESS = ['person', 'address', 'identifier'];
const [OTHER, CAPITAL, SMALL] = [-1, 0, 1];
const SORTS = Int8Array.from({ length: 128 }, (_, code) =>
  [/[A-Z]/, /[a-z]/, /\d/].findIndex((sort) => sort.test(String.fromCharCode(code))),
);

/** Drops what was found in the midst of random base64. A finding that starts it, as a long key does, stays. */
export function withoutChance(text: string, findings: readonly Finding[]): readonly Finding[] {
  if (text.length < SHORTEST || findings.every(({ start, end }) => endOfRun(text, start) < end)) return findings;
  const runAt = lastFrom([...runsIn(text, SHORTEST)]);
  return findings.filter(({ kind, start, end }) => {
    const run = runAt(start);
    if (!run || end > run.end || LONG_NUMBER.test(text.slice(start, end))) return true;
    const before = text.slice(Math.max(run.start, start - 2 * BESIDE), start);
    const after = text.slice(end, Math.min(run.end, end + 2 * BESIDE));
    // A key often follows an id in a URL's path, and runs to its end.
    const isAtAnEnd = before === '' || (after.length < BESIDE && before.length < 2 * BESIDE);
    if (isAtAnEnd && !SHAPELESS.includes(kind)) return true;
    return !isRandom(before + after);
  });
}

export function isAmidRandom(text: string, at: number): boolean {
  const around = text.slice(Math.max(0, at - BESIDE), at + BESIDE);
  return /^[A-Za-z\d+/]{48,}$/.test(around) && isRandom(around);
}

/** Capitals and small letters are about equally common, and change places all the time. */
function isRandom(text: string): boolean {
  let [capitals, smalls, runs, last] = [0, 0, 0, OTHER];
  for (let at = 0; at < text.length; at++) {
    const sort = SORTS[text.charCodeAt(at)] ?? OTHER;
    if (sort === CAPITAL) capitals++;
    if (sort === SMALL) smalls++;
    if (sort !== OTHER && sort !== last) runs++;
    last = sort;
  }
  return Math.min(capitals, smalls) > 0.2 * text.length && runs > 0.4 * text.length;
}
