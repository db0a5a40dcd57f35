import fc from 'fast-check';
import { RE2JS } from 're2js';
import { expect, test } from 'vitest';
import { fold } from '../../src/detect/fold.js';
import { BUILT_IN_KINDS } from '../../src/detect/kinds.js';
import { catalogueOf, SAMPLES, unmarked } from '../detect/samples.js';

const RUNS = { numRuns: Number(process.env.FUZZ_RUNS ?? 300), seed: Number(process.env.FUZZ_SEED ?? 1) };

const DEFINITIONS = {
  employee: { pattern: 'EMP-\\d{6}' },
  anchored: { pattern: '(?m)^a+$|\\bb.{0,5}?c\\b|é+|😀\\d' },
  codename: { terms: ['Night Heron', 'heron 7', 'C++', '青鳥', '파랑새', 'ガス'] },
};
const catalogue = catalogueOf(DEFINITIONS, ['José Okafor', '536221987', '山田太郎', 'night nurse office']);
const KINDS = [...BUILT_IN_KINDS, ...Object.keys(DEFINITIONS), 'patient'];

const samples = Object.values(SAMPLES).flat().map(unmarked);
const values = Object.values(SAMPLES).flatMap((texts) => texts.flatMap((text) => text.split(/[«»]/)));
const WORDS = ['EMP-123456', 'Night', 'heron', 'nurse', 'office', 'Jose\u0301', 'Okafor', 'C++', '青鳥', '山田', '太郎']
  .concat([
    '파랑새'.normalize('NFD'),
    'ｶﾞｽ',
    'phone ',
    'call ',
    'card ',
    'ssn ',
    'password',
    'born ',
    '536',
    '22',
    '1987',
  ])
  .concat([' '.repeat(39), 'x'.repeat(70), '\u0301'.repeat(35), '\u200b'.repeat(5), '\\n']);
const CHARACTERS = [...' \n.,-:=+()@"\'\\/_017abcenx\u0301\u200b\u3099ﬁé😀𝟒１…\u{e0041}\u{1d400}', '\ud83d', '\ude00'];

const piece = fc.oneof(
  { weight: 1, arbitrary: fc.constantFrom(...samples) },
  { weight: 3, arbitrary: fc.constantFrom(...values) },
  { weight: 4, arbitrary: fc.constantFrom(...WORDS) },
  { weight: 6, arbitrary: fc.constantFrom(...CHARACTERS) },
  { weight: 3, arbitrary: fc.constant(' ') },
);
const text = fc.array(piece, { maxLength: 25, size: 'max' }).map((pieces) => pieces.join(''));
const sizes = fc.oneof(fc.constant([1]), fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 }));

/** Each chunk goes to a new stream, by way of JSON, as it would between replicas. */
function streamed(scanner, whole, chunkSizes, hint = {}) {
  const result = { text: '', findings: [] };
  const take = ({ text, findings }) => {
    const offset = result.text.length;
    result.findings.push(
      ...findings.map(({ kind, start, end }) => ({ kind, start: start + offset, end: end + offset })),
    );
    result.text += text;
  };
  let state;
  for (let at = 0, turn = 0; at < whole.length; turn++) {
    const stream = scanner.stream(state, hint);
    const end = at + chunkSizes[turn % chunkSizes.length];
    take(stream.push(whole.slice(at, end)));
    state = JSON.parse(JSON.stringify(stream.state));
    at = end;
  }
  take(scanner.stream(state, hint).end());
  return result;
}

test.each(KINDS)('%s: every sample, a character at a time, gives the findings of the whole', (kind) => {
  const scanner = catalogue.scanner([kind]);
  const whole = [...samples, ...WORDS].join(' ');
  expect(streamed(scanner, whole, [1])).toEqual({ text: whole, findings: scanner.scan(whole) });
});

test('any chunking gives the text and the findings of the whole', () => {
  // A kind by itself is the harder case: no other detector holds text back for it.
  const kinds = fc.oneof(fc.subarray(KINDS, { minLength: 1, maxLength: 2 }), fc.subarray(KINDS));
  const field = fc.constantFrom(undefined, undefined, 'phone', 'password', 'dob');
  const property = fc.property(kinds, text, sizes, field, (kinds, whole, chunkSizes, field) => {
    const scanner = catalogue.scanner(kinds);
    const findings = scanner.scan(whole, { field });
    expect(streamed(scanner, whole, chunkSizes, { field })).toEqual({ text: whole, findings });
  });
  fc.assert(property, RUNS);
});

test('folding maps every character back into the original, in order', () => {
  const property = fc.property(fc.oneof(text, fc.string({ unit: 'binary' })), (original) => {
    const folded = fold(original);
    const starts = Array.from({ length: folded.text.length }, (_, index) => folded.startOf(index));
    expect(starts).toEqual(starts.toSorted((a, b) => a - b));
    expect(starts.every((start, index) => start < folded.endOf(index + 1))).toBe(true);
    expect(folded.endOf(folded.text.length)).toBeLessThanOrEqual(original.length);
  });
  fc.assert(property, RUNS);
});

const { pattern } = fc.letrec((tie) => ({
  pattern: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom('a', 'b', '(?i:B)', '.', '(?s:.)', '[^a]', '\\s', '😀', '\\b', '\\B', '^', '$', '(?m:^)', '(?m:$)'),
    fc.tuple(tie('pattern'), tie('pattern')).map((parts) => parts.join('')),
    fc.tuple(tie('pattern'), tie('pattern')).map((parts) => `(${parts.join('|')})`),
    fc
      .tuple(tie('pattern'), fc.constantFrom('*', '+', '?', '+?', '{2,3}'))
      .map(([inner, times]) => `(?:${inner})${times}`),
  ),
}));

test('a pattern finds what re2js finds, whole and in chunks', () => {
  const input = fc.string({ unit: fc.constantFrom(...'aab B\n😀'), maxLength: 20 });
  const property = fc.property(pattern, pattern, input, sizes, (before, after, whole, chunkSizes) => {
    const source = `${before}[ab]${after}`;
    const expected = [];
    for (const matcher = RE2JS.compile(source).matcher(whole); matcher.find(); ) {
      expected.push({ kind: 'own', start: matcher.start(), end: matcher.end() });
    }
    const scanner = catalogueOf({ own: { pattern: source } }).scanner(['own']);
    expect(scanner.scan(whole)).toEqual(expected);
    expect(streamed(scanner, whole, chunkSizes).findings).toEqual(expected);
  });
  fc.assert(property, RUNS);
});
