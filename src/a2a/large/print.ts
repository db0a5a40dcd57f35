// A large body is printed where it lies, in slices: to hand it to a worker would cost as much as to print it.
import { inTurns } from '../../yield-to-event-loop.js';
import { type Json, stringifyJson } from '../json.js';
import { isLarge, needsSlicing, slicesOfMembers, slicesOfText, TEXT_SLICE } from './slices.js';

/** What `stringifyJson` gives, between `before` and `after`. `escaped` is applied to pieces of whole characters. */
export function printJson(
  value: Json,
  before = '',
  after = '',
  escaped = (text: string) => text,
): string | Promise<Buffer> {
  if (!needsSlicing(value)) return before + escaped(stringifyJson(value)) + after;
  if (!isLarge(value)) return before + [...piecesAt([value], 0)].map(escaped).join('') + after;
  const pieces: (string | Buffer)[] = [before];
  // The garbage collector would copy a short string while it waits, but leaves a long one where it is.
  const keep = (piece: string) => pieces.push(piece.length < TEXT_SLICE ? Buffer.from(piece) : piece);
  const printing = inTurns(piecesAt([value], 0), (piece) => keep(escaped(piece)));
  return printing.then(() => joinInTurns([...pieces, after]));
}

function* piecesAt(holder: object, key: string | number): Generator<string> {
  const value: Json = Reflect.get(holder, key);
  if (!needsSlicing(value)) return yield stringifyJson(value);
  if (typeof value === 'string') {
    yield '"';
    for (const slice of slicesOfText(holder, key)) yield withEscapes(slice);
    return yield '"';
  }
  yield Array.isArray(value) ? '[' : '{';
  let comma = '';
  for (const slice of slicesOfMembers(value)) {
    // Members that are `undefined` are not printed.
    if (slice === '{}') continue;
    yield comma;
    comma = ',';
    if (typeof slice === 'string') yield slice.slice(1, -1);
    else {
      if (typeof slice.key === 'string') yield `${JSON.stringify(slice.key)}:`;
      yield* piecesAt(value, slice.key);
    }
  }
  yield Array.isArray(value) ? ']' : '}';
}

const UNESCAPED = /[ !#-[\]-\ud7ff\ue000-\uffff]*/y;

/** Base64 has nothing to escape, and to see that takes a quarter of the time that `JSON.stringify` does. */
function withEscapes(text: string): string {
  UNESCAPED.lastIndex = 0;
  UNESCAPED.test(text);
  return UNESCAPED.lastIndex === text.length ? text : JSON.stringify(text).slice(1, -1);
}

/** The result shares its memory with nothing, so it can be transferred to another thread. */
export async function joinInTurns(pieces: readonly (string | Buffer)[]): Promise<Buffer<ArrayBuffer>> {
  let size = 0;
  await inTurns(pieces, (piece) => (size += Buffer.byteLength(piece)));
  const whole = Buffer.allocUnsafeSlow(size);
  let at = 0;
  await inTurns(pieces, (piece) => (at += typeof piece === 'string' ? whole.write(piece, at) : piece.copy(whole, at)));
  return whole;
}
