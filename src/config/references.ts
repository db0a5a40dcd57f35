import { z } from 'zod';

export const references = z.strictObject({});
