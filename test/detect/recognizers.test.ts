import { parseRegExpLiteral, visitRegExpAST } from '@eslint-community/regexpp';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Catalogue } from '../../src/detect/catalogue.js';
import { BUILT_IN } from '../../src/detect/kinds.js';
import { Candidate, CUE_REACH, Surroundings } from '../../src/detect/recognizers/candidate.js';
import { outline } from '../../src/detect/recognizers/outline.js';
import { RecognizerSet, Search } from '../../src/detect/recognizers/recognizer-set.js';
import { PERSONAL } from './personal-samples.js';
import { marked, SAMPLES, unmarked } from './samples.js';
import { filledIn, NO_SECRETS, SECRETS } from './secret-samples.js';

const catalogue = new Catalogue();
const cases = Object.entries({ ...PERSONAL, secret: [...SECRETS, ...NO_SECRETS] }).flatMap(([kind, samples]) =>
  samples.map((sample) => [kind, sample]),
);

function streamed(scanner, text) {
  const stream = scanner.stream();
  const releases = [...[...text].map((character) => stream.push(character)), stream.end()];
  return releases.map(({ text, findings }) => marked(text, findings)).join('');
}

test.each(cases)('%s, whole and a character at a time: %j', (kind, sample) => {
  const [scanner, text] = [catalogue.scanner([kind]), unmarked(sample)];
  expect(marked(text, scanner.scan(text))).toBe(sample);
  expect(streamed(scanner, text)).toBe(sample);
});

test.each([
  ['password', 'Must be at least 12 characters', []],
  ['password', '{{ vault_password }}', []],
  ['apiKey', 'YOUR_API_KEY', []],
  ['existingSecret', 'orders-db', []],
  ['paginationToken', 'HEX', []],
  ['idempotencyKey', 'HEX', []],
  ['token', 'HEX', ['secret']],
  ['AZURE_OPENAI_KEY', 'HEX', ['secret']],
  ['senha', 'PW', ['secret']],
  ['customerId', '7', ['identifier']],
  ['Employee No.', 'E 7741', ['identifier']],
  ['user_name', 'odilem', ['identifier']],
  ['license_plate', 'GOFAST', ['identifier']],
  ['latitude', '-40.7128', ['identifier']],
  ['userId', 'unknown', []],
  ['customerId', 'The id of the customer', []],
  ...['taskId', 'contextId', 'messageId', 'requestId', 'artifactId', 'id'].map((key) => [key, 'a-48213', []]),
  ['cvv', '737', ['card-security']],
  ['pin', '4821', ['card-security']],
  ['expiry', '12/27', ['card-security']],
  ['sortCode', '200000', ['bank-account']],
])('under the key %s, %j is %j', (field, value, kinds) => {
  const text = filledIn(value);
  const scanner = catalogue.scanner(['secret', 'identifier', 'card-security', 'bank-account']);
  expect(scanner.scan(text, { field })).toEqual(kinds.map((kind) => ({ kind, start: 0, end: text.length })));
});

/** Tries a recognizer at every place of the text. */
function withoutPrefilter(kind, { regex, mayStart = () => true, accept = () => true }, text) {
  const search = new RegExp(regex, `${regex.flags}g`);
  const found = [];
  for (let match = search.exec(text); match; match = search.exec(text)) {
    const candidate = new Candidate(match, new Surroundings(text, 0, undefined));
    const verdict = mayStart(text, match.index) && accept(candidate);
    const end = candidate.start + (verdict === true ? candidate.value.length : verdict);
    if (verdict) found.push({ kind, lead: match.index, start: candidate.start, end });
    search.lastIndex = verdict ? end : match.index + 1;
  }
  return found;
}

test('the prefilter loses no finding, in steps of any length', () => {
  const samples = [...Object.values(SAMPLES).flat(), ...cases.map(([, sample]) => sample)].map(unmarked);
  const edit = fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom('', ...' \n\\-_.:=/@"(+aAxZ019é密'));
  const edited = fc.tuple(fc.constantFrom(...samples), fc.array(edit, { maxLength: 3 })).map(([sample, edits]) =>
    edits.reduce((text, [place, cut, put]) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + put + text.slice(at + cut);
    }, sample),
  );
  // The words in front shift each value over the borders of the lanes in which a long text is read.
  const texts = fc
    .tuple(fc.nat(600), fc.array(edited, { minLength: 1, maxLength: 4 }), fc.nat(200))
    .map(([before, pieces, after]) => [''.padEnd(before, 'so '), ...pieces, ''.padEnd(after, 'so ')].join(' '));
  const set = new RecognizerSet(BUILT_IN);
  const inOrder = (matches) => matches.map((match) => JSON.stringify(match)).sort();
  const kindsFound = new Set();
  const property = fc.property(texts, fc.integer({ min: 1, max: 1200 }), (text, step) => {
    const search = new Search(text, 0, undefined);
    for (let from = 0; from < text.length; from += step) set.find(search, from, from + step);
    const expected = BUILT_IN.flatMap(({ name, recognizers = [] }) =>
      recognizers.flatMap((one) => (one.field ? [] : withoutPrefilter(name, one, text))),
    );
    expect(inOrder(search.matches)).toEqual(inOrder(expected));
    for (const { kind } of expected) kindsFound.add(kind);
  });
  fc.assert(property, { numRuns: Number(process.env.FUZZ_RUNS ?? 2000), seed: 1 });
  expect(kindsFound.size).toBe(BUILT_IN.filter(({ recognizers }) => recognizers).length);
}, 120_000);

test('no recognizer looks further back for a name than it is tried after one', () => {
  const reaches = [];
  const onAssertionEnter = ({ kind, negate, alternatives }) => {
    if (kind === 'lookbehind' && !negate)
      reaches.push(...alternatives.map(({ raw }) => outline(new RegExp(raw)).reach));
  };
  for (const { regex, behind } of BUILT_IN.flatMap(({ recognizers = [] }) => recognizers))
    if (behind) visitRegExpAST(parseRegExpLiteral(regex), { onAssertionEnter });
  expect(Math.max(...reaches)).toBeGreaterThan(CUE_REACH / 2);
  expect(Math.max(...reaches)).toBeLessThanOrEqual(CUE_REACH);
});
