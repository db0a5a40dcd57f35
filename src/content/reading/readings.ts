// Chooses how a text is read: as a URL, a table, JSON or prose, and the same again for each string inside it.
import { decodeText } from '../carriers/encoding.js';
import type { Text } from '../passage.js';
import { csvReadings } from './csv.js';
import { isJson, jsonReadings, type Reader } from './json.js';
import { proseReadings } from './prose.js';
import { asItIs, type Reading } from './reading.js';
import { urlReadings } from './url.js';

/** Documents inside documents. Deeper ones are read as prose, which bounds the work. */
const MAX_DEPTH = 6;
const EMBEDDED_FILE = /(?<=data:[\w/+.;=-]{0,100};base64,)[\w+/-]+={0,2}/y;

export function readingsOf(source: Text, depth = 0): Iterable<Reading> {
  const { text, form, field } = source;
  if (form === 'url') return urlReadings(text);
  if (depth === MAX_DEPTH) return proseReadings(source);
  if (form === 'csv') return tableReadings(source, depth);
  if (isJson(text)) return jsonReadings(text, field, readerAt(depth + 1));
  const readings = proseReadings(source);
  return text.includes(';base64,') ? [...readings, ...embeddedFiles(text, depth + 1)] : readings;
}

/** The rows are read as prose too, for a value may span cells: a first and a last name. */
function* tableReadings(source: Text, depth: number): Generator<Reading> {
  yield* csvReadings(source.text, readerAt(depth + 1));
  yield* proseReadings(source);
}

export function readerAt(depth: number): Reader {
  return (text, field) => readingsOf({ text, field }, depth);
}

/** Text files in `data:` URLs amid prose, as markdown has them. One finding takes the whole file. */
function* embeddedFiles(text: string, depth: number): Generator<Reading> {
  for (const { 0: marker, index } of text.matchAll(/;base64,/g)) {
    const start = index + marker.length;
    const pattern = new RegExp(EMBEDDED_FILE);
    pattern.lastIndex = start;
    const base64 = pattern.exec(text)?.[0];
    const file = base64 && decodeText(Buffer.from(base64, 'base64'));
    if (!base64 || !file) continue;
    const locate = () => [{ start, end: start + base64.length, write: asItIs }];
    for (const reading of readingsOf({ text: file.text }, depth)) yield { ...reading, locate };
  }
}
