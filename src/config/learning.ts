import { z } from 'zod';

export const learning = z.strictObject({});
