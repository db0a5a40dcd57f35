import { z } from 'zod';
import { size } from './units.js';

const webhook = z.strictObject({
  url: z.url({ protocol: /^https?$/ }).describe('Gets a POST for each new hold. It holds no content.'),
  secret: z
    .string()
    .min(24, 'a secret needs 24 characters or more')
    .describe('Signs it as Standard Webhooks says. A secret that starts with `whsec_` is read as base64.'),
});

export const holds = z.strictObject({
  webhook: webhook.optional().describe('Where holds are announced.'),
  perCaller: z.int().positive().default(1000).describe('How many calls of one caller may wait at once.'),
  size: size.prefault('4MiB').describe('The largest request that can be held.'),
});
