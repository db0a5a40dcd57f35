import { isIP } from 'node:net';
import { z } from 'zod';

export const httpUrl = z
  .url({ protocol: /^https?$/, abort: true })
  .refine((text) => !/^https?:\/\/[^/]*@/i.test(text), 'a URL takes no user or password; put them in `credentials`');

/** `https://host:port`, in the spelling that `URL.origin` gives. */
export const origin = httpUrl
  .refine((text) => new URL(text).pathname === '/', 'expected an origin with no path, such as https://agents.example')
  .transform((text) => new URL(text).origin);

/** Whether `text` is one address, or a range in CIDR notation. */
export function isAddressRange(text: string): boolean {
  const [, address = '', bits = '0'] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const family = isIP(address);
  return family !== 0 && Number(bits) <= (family === 4 ? 32 : 128);
}

export const addressRange = z.string().refine(isAddressRange, 'expected an address or a range, such as 10.20.0.0/16');
