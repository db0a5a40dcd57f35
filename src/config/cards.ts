import { z } from 'zod';

export const cards = z.strictObject({});
