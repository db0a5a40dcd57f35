import { z } from 'zod';

export const learning = z.strictObject({
  maxValues: z
    .int()
    .positive()
    .max(10_000_000)
    .default(1_000_000)
    .describe('How many learned values are remembered at a time. A message that would teach one more is refused.'),
});
