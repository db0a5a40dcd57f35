import { z } from 'zod';
import { list } from './units.js';

export const reviewer = z.strictObject({
  token: z.string().min(1).describe('What this person shows to answer a hold. Each reviewer has their own.'),
  groups: list(z.string().min(1)).default([]).describe("The groups that a rule's `approvers` can name."),
});
