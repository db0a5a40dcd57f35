import { z } from 'zod';
import { duration } from './units.js';

export const cards = z.strictObject({
  refresh: duration.prefault('1m').describe('A card that is older than this is fetched again at its next use.'),
  maxStale: duration
    .prefault('10m')
    .describe('How long past `refresh` the evidence of a card that cannot be fetched still counts.'),
  coolDown: duration.prefault('1s').describe('The longest pause after a failed fetch.'),
  timeout: duration.prefault('5s').describe('How long a fetch may take.'),
  maxUnlisted: z.int().positive().default(256).describe('How many cards of unlisted agents are kept.'),
});

export type CardsConfig = z.output<typeof cards>;
