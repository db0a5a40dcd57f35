/** Parts, read from and written to any dialect. */
import { isObject, type Json, type JsonObject } from './json.js';
import { Place } from './place.js';
import type { Dialect } from './protocol.js';

export type PartContent =
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'data'; readonly data: Json }
  /** An inline file, as base64. */
  | { readonly kind: 'bytes'; readonly bytes: string }
  | { readonly kind: 'url'; readonly url: string }
  | { readonly kind: 'empty' };

export type Part = PartContent & {
  readonly filename?: string;
  readonly mediaType?: string;
  readonly metadata?: JsonObject;
};

/** 0.3 allows only objects as data. The SDKs send any other value as `{ value }`, with this flag in the metadata. */
export const WRAPPED = 'data_part_compat';

/** Whether the data at this place is such a wrapper. */
export function wrapsValue(place: Place): boolean {
  if (place.dialect === '1.0' || place.closest('part')?.object('metadata')?.[WRAPPED] !== true) return false;
  return place.object('data')?.value !== undefined;
}

export function readPart(part: Place): Part {
  const file = part.child('file') ?? part;
  const holder = part.child('data') ?? part;
  const about = { filename: file.string('filename'), mediaType: file.string('mediaType') };
  const metadata = part.object('metadata');
  const [text, bytes, url, data] = [part.get('text'), file.get('bytes'), file.get('url'), holder.get('data')];
  if (typeof text === 'string') return { kind: 'text', text, metadata, ...about };
  if (typeof bytes === 'string') return { kind: 'bytes', bytes, metadata, ...about };
  if (typeof url === 'string') return { kind: 'url', url, metadata, ...about };
  if (data === undefined) return { kind: 'empty', metadata, ...about };
  if (!isObject(data) || !wrapsValue(holder)) return { kind: 'data', data, metadata, ...about };
  const { [WRAPPED]: _, ...others } = metadata ?? {};
  return { kind: 'data', data: data.value ?? null, metadata: Object.keys(others).length > 0 ? others : undefined };
}

/** In 0.3 only a file has a name and a media type. */
export function writePart(dialect: Dialect, part: Part): JsonObject {
  const place = new Place(dialect, 'part', {});
  const isFile = part.kind === 'bytes' || part.kind === 'url';
  let { metadata } = part;
  if (dialect === '0.3-jsonrpc' && part.kind !== 'empty') place.set('kind', isFile ? 'file' : part.kind);
  if (dialect !== '1.0' && isFile) place.set('file', {});
  const file = place.child('file') ?? place;

  if (part.kind === 'text') place.set('text', part.text);
  if (part.kind === 'bytes') file.set('bytes', part.bytes);
  if (part.kind === 'url') file.set('url', part.url);
  if (part.kind === 'data') {
    const wrap = dialect !== '1.0' && !isObject(part.data);
    const data = wrap ? { value: part.data } : part.data;
    if (wrap) metadata = { ...metadata, [WRAPPED]: true };
    place.set('data', dialect === '0.3-proto' ? { data } : data);
  }
  if (dialect === '1.0' || isFile) {
    file.set('filename', part.filename);
    file.set('mediaType', part.mediaType);
  }
  place.set('metadata', metadata);
  return place.node;
}
