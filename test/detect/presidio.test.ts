import { expect, test } from 'vitest';
import { detectorDefinition } from '../../src/detect/definition.js';
import { startAnalyzer } from './analyzer.js';
import { catalogueOf, marked, unmarked } from './samples.js';

function scannerOf(presidio) {
  return catalogueOf({ person: detectorDefinition.parse({ presidio }) }).scanner(['person']);
}

test('the strings of a message go in one request, and findings come back in their own UTF-16 offsets', async () => {
  const { url, requests } = await startAnalyzer();
  const samples = ['Hi 😀 «Dana Wu»', '', 'nobody', '«Ｄａ\u200bna Wu»!', 'Hi 😀 «Dana Wu»', 'to «Dana»', '«Wu» too'];
  const texts = samples.map(unmarked);
  const found = await scannerOf({ url, entities: 'PERSON', threshold: 0.6 }).scanRemote(texts);
  expect(texts.map((text, place) => marked(text, found[place]))).toEqual(samples);
  expect(requests).toMatchObject([{ language: 'en', entities: ['PERSON'], score_threshold: 0.6 }]);
});

test('a message with no words asks nothing', async () => {
  const { url, requests } = await startAnalyzer();
  expect(await scannerOf({ url }).scanRemote(['', ' - '])).toEqual([[], []]);
  expect(requests).toEqual([]);
});

test.each([49_497, 49_700, 49_997])('a name at %i of a long text is found once', async (start) => {
  const { url, requests } = await startAnalyzer();
  const found = await scannerOf({ url }).scanRemote([`${'.'.repeat(start)}Dana Wu${'.'.repeat(20_000)}`]);
  expect(found).toEqual([[{ kind: 'person', start, end: start + 7 }]]);
  expect(requests).toHaveLength(2);
});

test.each([
  ['an error', (response) => response.writeHead(500).end('[]')],
  ['no JSON', (response) => response.end('<html>')],
  ['other JSON', (response) => response.end('{}')],
  ['a span outside the text', (response) => response.end('[{"start":0,"end":99}]')],
  ['a redirect', (response) => response.writeHead(307, { location: '/analyze' }).end()],
  ['a broken connection', (response) => response.destroy()],
  ['silence', () => {}],
  ['half an answer', (response) => response.write('[')],
])('%s refuses the call', async (_, answer) => {
  const { url } = await startAnalyzer((_, response) => answer(response));
  await expect(scannerOf({ url, timeout: '300ms' }).scanRemote(['Dana Wu'])).rejects.toMatchObject({
    reason: 'UNAVAILABLE',
    detail: expect.stringContaining('detector person'),
  });
});

test('a stream releases whole sentences', async () => {
  const { url } = await startAnalyzer();
  const stream = scannerOf({ url }).stream();
  const released = ['Ask Dr. Dana ', 'Wu. She ', 'knows\n'].map((chunk) => stream.push(chunk).text);
  expect(released).toEqual(['', 'Ask Dr. Dana Wu. ', 'She knows\n']);
});
