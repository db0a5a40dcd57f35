/**
 * JSON that survives the trip: number text and key order are kept, and repeated keys, which receivers
 * resolve in different ways, are refused. Ordinary documents take the engine's own parser and printer.
 */
import { Refusal } from '../refusal.js';
import { surveyText, tokensOf } from './json-text.js';

export type Json = null | boolean | number | string | ExactNumber | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json;
}

/** A number that a JavaScript number would not print as it was written: `1.0`, `1e3`, `12345678901234567890`. */
export class ExactNumber {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  toString(): string {
    return this.text;
  }

  toJSON(): number {
    return Number(this.text);
  }
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber);
}

/** A value costs far more memory than its text, so the size of a body is no bound on what parsing it takes. */
export interface Bounds {
  readonly depth: number;
  readonly values: number;
}

/** Is told how many values a body has, and throws if there is no room for them. */
export type Admit = (values: number) => void;

/** For what the gateway has stored, which passed its limits then. */
export const UNBOUNDED: Bounds = { depth: Number.POSITIVE_INFINITY, values: Number.POSITIVE_INFINITY };
const USUAL: Bounds = { depth: 128, values: 2_000_000 };

export function checkBounds(found: Bounds, { depth, values }: Bounds): void {
  if (found.depth > depth) {
    throw new Refusal('TOO_LARGE', `the content is nested more than ${depth} deep`, { detail: 'limits.depth' });
  }
  if (found.values > values) {
    throw new Refusal('TOO_LARGE', `the content has more than ${values} values`, { detail: 'limits.values' });
  }
}

export function parseJson(text: string, bounds = USUAL, admit?: Admit): Json {
  const survey = surveyText(text);
  checkBounds(survey, bounds);
  admit?.(survey.values);
  let value: Json;
  try {
    value = JSON.parse(text);
  } catch {
    // The engine's message quotes the input, so it goes no further.
    throw new Refusal('MALFORMED', 'the body is not valid JSON', { protocol: 'ParseError' });
  }
  if (countKeys(value) !== survey.keys) throw new Refusal('MALFORMED', 'a JSON object repeats a key');
  return survey.needsExact ? parseExactly(text) : value;
}

export function stringifyJson(value: Json): string {
  if (!holdsExactNumber(value)) return JSON.stringify(value);
  return stringifyExactly(value);
}

/** The same value with ordinary numbers, for conditions, paths and schemas. It is not copied if it has none other. */
export function plain(value: Json): unknown {
  return holdsExactNumber(value) ? mapNumbers(value, (number) => number.toJSON()) : value;
}

export function cloneJson<Value extends Json>(value: Value): Value {
  return mapNumbers(value, (number) => number) as Value;
}

/** Once an object has had this key, the engine no longer gives it an array, which for the one key `1000` takes 12 KB. */
const LAST_INDEX = '4294967294';

/**
 * An object with these entries in this order. JavaScript moves integer-like keys to the front, so where that would
 * change the order, now or once a long number among the keys is redacted, it is a proxy that remembers its order.
 */
export function objectOf(entries: readonly (readonly [string, Json])[]): JsonObject {
  if (!entries.some(([key]) => /^\d+$/.test(key))) return Object.fromEntries(entries);
  const keys = entries.map(([key]) => key);
  const object: JsonObject = Object.fromEntries([[LAST_INDEX, null], ...entries]);
  if (!keys.includes(LAST_INDEX)) delete object[LAST_INDEX];
  const isInOrder = Object.keys(object).every((key, at) => key === keys[at] && !/^\d{5}/.test(key));
  return isInOrder || keys.length === 1 ? object : new Proxy(object, new KeyOrder(keys));
}

/** An assignment to `__proto__` would make no member. */
export function setMember(holder: object, key: string | number, value: Json): void {
  Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true });
}

/** An empty object that keeps whatever keys it is given in their order. */
export function orderedObject(): JsonObject {
  return new Proxy({}, new KeyOrder([]));
}

class KeyOrder implements ProxyHandler<JsonObject> {
  readonly #keys: Set<string | symbol>;

  constructor(keys: readonly string[]) {
    this.#keys = new Set(keys);
  }

  ownKeys(): (string | symbol)[] {
    return [...this.#keys];
  }

  defineProperty(target: JsonObject, key: string | symbol, descriptor: PropertyDescriptor): boolean {
    this.#keys.add(key);
    return Reflect.defineProperty(target, key, descriptor);
  }

  deleteProperty(target: JsonObject, key: string | symbol): boolean {
    this.#keys.delete(key);
    return Reflect.deleteProperty(target, key);
  }
}

function mapNumbers(value: Json, map: (number: ExactNumber) => Json): Json {
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof ExactNumber) return map(value);
  if (Array.isArray(value)) return value.map((item) => mapNumbers(item, map));
  return objectOf(Object.entries(value).map(([key, item]) => [key, mapNumbers(item, map)]));
}

function countKeys(value: Json): number {
  if (typeof value !== 'object' || value === null) return 0;
  const items = Array.isArray(value) ? value : Object.values(value);
  let count = items === value ? 0 : items.length;
  for (const item of items) count += countKeys(item);
  return count;
}

function holdsExactNumber(value: Json): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (value instanceof ExactNumber) return true;
  return (Array.isArray(value) ? value : Object.values(value)).some(holdsExactNumber);
}

function stringifyExactly(value: Json): string {
  if (value instanceof ExactNumber) return value.text;
  if (Array.isArray(value)) return `[${value.map(stringifyExactly).join(',')}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const members = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${stringifyExactly(item)}`);
  return `{${members.join(',')}}`;
}

/** Builds the value of text that is known to be valid, so commas, colons and spaces can all be skipped alike. */
function parseExactly(text: string): Json {
  const tokens = tokensOf(text);
  const read = (token: string): Json => {
    if (token === '[') {
      const items: Json[] = [];
      for (let item = tokens(); item !== ']'; item = tokens()) items.push(read(item));
      return items;
    }
    if (token === '{') {
      const entries: [string, Json][] = [];
      for (let key = tokens(); key !== '}'; key = tokens()) entries.push([JSON.parse(key), read(tokens())]);
      return objectOf(entries);
    }
    const value: Json = JSON.parse(token);
    return typeof value === 'number' && String(value) !== token ? new ExactNumber(token) : value;
  };
  return read(tokens());
}
