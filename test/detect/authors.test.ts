import { expect, test } from 'vitest';
import { Catalogue } from '../../src/detect/catalogue.js';
import { detectorDefinition } from '../../src/detect/definition.js';
import { catalogueOf, marked, unmarked } from './samples.js';

const scannerOf = (definition) => catalogueOf({ own: detectorDefinition.parse(definition) }).scanner(['own']);

test.each([
  [{ pattern: 'EMP-\\d{6}' }, '😀 «EMP-123456», «ＥＭＰ－１２３\u200b４５６», emp-123456, EMP-12345'],
  [{ pattern: '(?i)\\bcase \\d+\\b' }, '«Case 12», showcase 12, case 12b'],
  [{ pattern: 'Müller' }, '«Müller» «Mu\u0308ller» Muller'],
  [{ pattern: '（[０-９]+）' }, '«（１２）» «(12)» 12'],
  [{ pattern: '^\\d+$' }, '«123»'],
  [
    { terms: ['Bluebird', 'Night Heron'] },
    "«BLUEBIRD»'s, **«night\n heron»**, «NightHeron», «Bluebird»™, bluebirds, night",
  ],
  [{ terms: ['C++', '#ops', 'Acme Inc.'] }, '«c++» and C, «#ops» and ops, «acme inc».'],
  [{ terms: ['Straße', '青鳥', '파랑새'] }, `«STRASSE» これは«青鳥»です «${'파랑새'.normalize('NFD')}»는`],
])('%j finds %j', (definition, sample) => {
  const text = unmarked(sample);
  expect(marked(text, scannerOf(definition).scan(text))).toBe(sample);
});

test.each([
  [{}, 'exactly one'],
  [{ pattern: 'a', terms: ['a'] }, 'exactly one'],
  [{ pattern: '(?<=a)b' }, 'no look-around'],
  [{ pattern: 'a*' }, 'matches empty text'],
  [{ pattern: '(abcdefgh){1000}' }, 'too large'],
  [{ terms: [] }, 'at least one'],
  [{ terms: ['--'] }, 'a letter or a digit'],
  [{ presidio: { url: 'ftp://analyzer' } }, 'URL'],
])('%j is rejected', (definition, message) => {
  expect(detectorDefinition.safeParse(definition).error?.issues[0].message).toContain(message);
});

test('a pattern that backtracking engines choke on is harmless', () => {
  expect(scannerOf({ pattern: '(a+)+b' }).scan('a'.repeat(100_000))).toEqual([]);
});

test('a pattern whose work grows faster than the text refuses the message, and works again afterwards', () => {
  const scanner = scannerOf({ pattern: 'a*b|a' });
  expect(() => scanner.scan('a'.repeat(50_000))).toThrow(expect.objectContaining({ reason: 'TOO_LARGE' }));
  expect(scanner.scan('aab')).toEqual([{ kind: 'own', start: 0, end: 3 }]);
});

test('an unknown kind is an error, not a scanner that finds nothing', () => {
  expect(() => new Catalogue().scanner(['constructor'])).toThrow('no detector is named constructor');
});
