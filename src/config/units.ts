// Values as people write them. What could mean two things is an error that says so, never a guess.
import { z } from 'zod';

/** A list, or one value where a list is expected. */
export function list<Item extends z.ZodType>(item: Item) {
  return z.preprocess((value) => (Array.isArray(value) || value === undefined ? value : [value]), z.array(item));
}

/** For where an empty list can only be a slip. */
export function oneOrMore<Item extends z.ZodType>(item: Item) {
  return list(item).refine((items) => items.length > 0, 'expected at least one value');
}

function spellings(units: readonly (readonly [factor: number, names: string])[]): ReadonlyMap<string, number> {
  return new Map(units.flatMap(([factor, names]) => names.split(' ').map((name) => [name, factor] as const)));
}

const MILLISECONDS = spellings([
  [1, 'ms msec msecs millisecond milliseconds'],
  [1e3, 's sec secs second seconds'],
  [6e4, 'm min mins minute minutes'],
  [36e5, 'h hr hrs hour hours'],
  [864e5, 'd day days'],
  [7 * 864e5, 'w wk week weeks'],
  [365 * 864e5, 'y yr yrs year years'],
]);

const BYTES = spellings([
  [1, 'b byte bytes'],
  [1e3, 'k kb kilobyte kilobytes'],
  [1e6, 'm mb megabyte megabytes'],
  [1e9, 'g gb gigabyte gigabytes'],
  [1e12, 't tb terabyte terabytes'],
  [2 ** 10, 'ki kib'],
  [2 ** 20, 'mi mib'],
  [2 ** 30, 'gi gib'],
  [2 ** 40, 'ti tib'],
]);

const TERM = /(\d+(?:\.\d+)?)\s*([a-z]+)\s*/gy;

/** Adds up terms such as `1h 30m`. NaN unless the whole text is such terms. */
function sum(text: string, units: ReadonlyMap<string, number>): number {
  const terms = [...text.toLowerCase().matchAll(TERM)];
  if (terms.length === 0 || terms.map(([term]) => term).join('').length < text.length) return Number.NaN;
  return Math.round(terms.reduce((total, [, count, unit = '']) => total + Number(count) * (units.get(unit) ?? NaN), 0));
}

/** The amount, or why there is none. */
type Reading = number | string;

const COMMA = 'a comma could mark thousands or decimals; write the number without one, as in 1500 or 1.5';

function readDuration(text: string): Reading {
  if (text === '0') return 0;
  if (/^[\d.]+$/.test(text)) return 'a duration needs a unit: ms, s, m, h or d';
  if (/\d\s*M$/.test(text)) return '`M` could mean minutes or months; write `m` for minutes, or count in days';
  if (/\d,\d/.test(text)) return COMMA;
  // A unit alone is one of it: `per: minute`.
  const amount = MILLISECONDS.get(text.toLowerCase()) ?? sum(text, MILLISECONDS);
  return Number.isSafeInteger(amount) ? amount : 'expected a duration, such as 30s, 15m, 1h30m or 7d';
}

function readSize(text: string): Reading {
  if (/\d,\d/.test(text)) return COMMA;
  const amount = /^\d+$/.test(text) ? Number(text) : sum(text, BYTES);
  return Number.isSafeInteger(amount) ? amount : 'expected a size, such as 512B, 8KiB or 10MB';
}

function quantity(title: string, read: (text: string) => Reading) {
  return z
    .union([z.string(), z.number()])
    .meta({ title })
    .transform((input, context) => {
      const reading = read(String(input).trim());
      if (typeof reading === 'number') return reading;
      context.addIssue({ code: 'custom', message: reading });
      return z.NEVER;
    });
}

/** `15m`, `15 min` or `1h30m`, in milliseconds. */
export const duration = quantity('duration', readDuration);

/** `8KiB` (powers of 1024) or `10 MB` (powers of 1000), in bytes. */
export const size = quantity('size', readSize);

const TIME_UNITS = Object.entries({ d: 864e5, h: 36e5, m: 6e4, s: 1e3 });
const SIZE_UNITS = Object.entries({ MiB: 2 ** 20, MB: 1e6, KiB: 2 ** 10, kB: 1e3 });

function inUnits(units: readonly [string, number][], base: string) {
  return (amount: number): string => {
    const [unit, factor] = units.find(([, one]) => amount >= one && amount % one === 0) ?? [base, 1];
    return `${amount / factor}${unit}`;
  };
}

/** In the largest unit that leaves a whole number. */
export const showTime = inUnits(TIME_UNITS, 'ms');
export const showSize = inUnits(SIZE_UNITS, 'B');

export const period = duration.refine((milliseconds) => milliseconds > 0, 'expected a duration above zero');
