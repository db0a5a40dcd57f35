import { expect, test } from 'vitest';
import { catalogueOf, marked, SAMPLES, unmarked } from './samples.js';

const catalogue = catalogueOf(
  { employee: { pattern: 'EMP-\\d{6}' }, codename: { terms: ['Night Heron'] }, block: { pattern: '(?s)<<.*>>' } },
  ['Dana Okafor'],
);
const scanner = catalogue.scanner(['pii', 'secret', 'employee', 'codename', 'patient']);

/** Chunks are written with | between them; the last release is that of `end`. */
test.each([
  ['mail ana.|ruiz@example.com', 'mail ||«ana.ruiz@example.com»'],
  ['my phone is |202555|0143 today ', 'my phone is ||«2025550143» today |'],
  ['ask Dana |Okafor or |Dana |Smith ', 'ask |«Dana Okafor» or ||Dana Smith |'],
  ['see EMP-123|456 at night |time ', 'see |«EMP-123456» at |night time |'],
  ['4111 1111 1111 1111|1 is none ', '|4111 1111 1111 11111 is none |'],
  ['hi \ud83d|\ude00 ', 'hi |😀 |'],
])('%j is released as %j', (chunks, expected) => {
  const stream = scanner.stream();
  const releases = [...chunks.split('|').map((chunk) => stream.push(chunk)), stream.end()];
  expect(releases.map(({ text, findings }) => marked(text, findings)).join('|')).toBe(expected);
});

test.each(['Hello there ', 'It was done in 2024. ', 'Is that OK?', 'Done!', 'Step 1: ', 'One line\n', '好的。'])(
  '%j is released at once',
  (text) => expect(scanner.stream().push(text).text).toBe(text),
);

test('a long text without spaces is not held', () => {
  const stream = scanner.stream();
  for (let chunk = 0; chunk < 500; chunk++) stream.push('QUJD'.repeat(100));
  expect(stream.state.held.length).toBeLessThan(2000);
  expect(stream.state.before.length).toBeLessThanOrEqual(128);
});

test('a tail that never settles refuses the stream, and is not released', () => {
  const stream = catalogue.scanner(['block']).stream();
  const flood = () => {
    for (let chunk = 0; chunk < 200; chunk++) expect(stream.push('<< more '.repeat(125)).text).toBe('');
  };
  expect(flood).toThrow(expect.objectContaining({ reason: 'TOO_LARGE' }));
});

test('a large text gives the same findings in slices, and lets other work run', async () => {
  const text = `${unmarked(Object.values(SAMPLES).flat().join('\n'))}\n`.repeat(200);
  let ran = false;
  setImmediate(() => {
    ran = true;
  });
  expect(await scanner.scanLarge(text)).toEqual(scanner.scan(text));
  expect(ran).toBe(true);
});

test('a match that is longer than a slice is found whole', async () => {
  const text = `a <<${'x'.repeat(700_000)}>> b`;
  expect(await catalogue.scanner(['block']).scanLarge(text)).toEqual([{ kind: 'block', start: 2, end: 700_006 }]);
});
