// Cuts a large JSON value into slices, each of which is printed or parsed in about a millisecond.

import { SLICE } from '../../yield-to-event-loop.js';
import { isObject, type Json, type JsonObject, objectOf, stringifyJson } from '../json.js';
import { slicesAt } from './long-texts.js';

/** From this many bytes, or this weight, a body is worth the trip to a worker thread. */
export const LARGE = 512 * 1024;
/** What it costs to take up a value at all, in characters. */
const OVERHEAD = 16;

/** The least weight of objects with thousands of keys, since merely listing those takes milliseconds each time. */
const wide = new WeakMap<object, number>();

/** About the work that a value makes, in characters. The count stops once it is over `most`. */
function weigh(value: Json | undefined, most: number): number {
  if (typeof value === 'string') return OVERHEAD + value.length;
  let weight = OVERHEAD;
  if (Array.isArray(value)) {
    for (let at = 0; at < value.length && weight <= most; at++) weight += weigh(value[at], most - weight);
  } else if (isObject(value)) {
    const known = wide.get(value) ?? 0;
    if (known > most) return known;
    const keys = Object.keys(value);
    if (keys.length * OVERHEAD > SLICE) wide.set(value, keys.length * OVERHEAD);
    for (const key of keys) {
      if (weight > most) break;
      weight += key.length + weigh(value[key], most - weight);
    }
  }
  return weight;
}

export function isLarge(value: Json): boolean {
  return weigh(value, LARGE) > LARGE;
}

type Sliceable = string | Json[] | JsonObject;

export function needsSlicing(value: Json): value is Sliceable {
  return weigh(value, SLICE) > SLICE;
}

/** V8 never moves a string this long, so the slices of a text cost its garbage collector nothing. */
export const TEXT_SLICE = 4 * SLICE;

/** None ends in half a character. */
export function* slicesOfText(holder: object, key: string | number): Generator<string> {
  const known = slicesAt(holder, key);
  if (known) return yield* known;
  const text: string = Reflect.get(holder, key);
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + TEXT_SLICE + Number((text.codePointAt(start + TEXT_SLICE - 1) ?? 0) > 0xffff);
    yield text.slice(start, end);
  }
}

/** Some members as the JSON of a list or an object, or one member that needs slicing itself. */
type Slice = string | { readonly key: string | number };

export function* slicesOfMembers(holder: Json[] | JsonObject): Generator<Slice> {
  const isList = Array.isArray(holder);
  const members: [string, Json][] = [];
  const items: Json[] = [];
  let weight = 0;
  const take = () => {
    weight = 0;
    return stringifyJson(isList ? items.splice(0) : objectOf(members.splice(0)));
  };
  for (const key of isList ? holder.keys() : Object.keys(holder)) {
    const value: Json = Reflect.get(holder, key);
    const own = weigh(value, SLICE);
    if (weight > 0 && weight + own > SLICE) yield take();
    if (own > SLICE) {
      yield { key };
      continue;
    }
    if (typeof key === 'number') items.push(value);
    else members.push([key, value]);
    weight += typeof key === 'number' ? own : own + key.length;
  }
  if (weight > 0) yield take();
}
