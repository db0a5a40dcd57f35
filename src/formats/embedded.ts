// The files that are written in a text, at any depth: base64, `data:` URLs and the parts of an e-mail.
import { base64Files } from './base64.js';
import { dataUrlFile } from './data-url.js';
import { mimeFiles } from './mime.js';
import { asItIs, withoutOverlaps } from './offsets.js';
import type { EmbeddedFile, Text } from './reader.js';
import { type Value, valuesIn } from './values.js';

/** `names` are those of the value that it is, and count for a file of one line. */
export type InnerFile = EmbeddedFile & { readonly names?: Pick<Text, 'field' | 'labels' | 'form' | 'keys'> };

const SHORTEST = 12;
const NONE: readonly InnerFile[] = [];

/** In order, with offsets into the text as it was sent. */
export function filesIn(source: Text): readonly InnerFile[] {
  const { text, form, seams } = source;
  if (text.length < SHORTEST) return NONE;
  // Unless an escape or a seam hides a file, the outermost text shows whether there is any.
  const outermost = filesOf(text);
  if (outermost.length === 0 && !text.includes('\\') && !seams?.length && !text.includes('"data:')) return NONE;
  const files: InnerFile[] = [];
  for (const value of valuesIn(source, true)) {
    if (value.json !== undefined || value.text.length < SHORTEST) continue;
    for (const file of value.text === text ? outermost : filesOfInner(value))
      files.push(placed(file, value, form === 'url' ? encodeURIComponent : asItIs));
  }
  // Of two findings of one file, the later is the inner, which has the names.
  return withoutOverlaps(files.reverse());
}

function filesOf(text: string): EmbeddedFile[] {
  const [parts, runs] = [mimeFiles(text), base64Files(text)];
  return parts.length === 0 ? runs : withoutOverlaps([...parts, ...runs]);
}

/** A string of its own may be a `data:` URL that is percent-encoded. */
function filesOfInner({ text, keys }: Value): EmbeddedFile[] {
  const url = keys && dataUrlFile(text);
  return url ? [url] : filesOf(text);
}

function placed(file: EmbeddedFile, value: Value, inUrl: (text: string) => string): InnerFile {
  const { start, end, write } = value.locate({ start: file.start, end: file.end, write: inUrl });
  const { text, field, labels, form, keys } = value;
  const isWhole = file.end - file.start === text.trim().length;
  const names = isWhole ? { field, labels, keys, form: form === 'csv' ? form : undefined } : undefined;
  return { ...file, start, end, names, gap: write(file.gap), encode: (bytes) => write(file.encode(bytes)) };
}
