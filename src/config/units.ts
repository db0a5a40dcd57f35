import { z } from 'zod';

/** A list, or one value where a list is expected. */
export function list<Item extends z.ZodType>(item: Item) {
  return z.preprocess((value) => (Array.isArray(value) || value === undefined ? value : [value]), z.array(item));
}

const MILLISECONDS: Record<string, number> = { ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5 };
const BYTES: Record<string, number> = { B: 1, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 };

function quantity(units: Record<string, number>) {
  return z.string().transform((text) => Number.parseFloat(text) * (units[text.replace(/^[\d.]+/, '')] ?? Number.NaN));
}

/** `15m`, in milliseconds. */
export const duration = quantity(MILLISECONDS);

/** `8KiB`, in bytes. */
export const size = quantity(BYTES);
