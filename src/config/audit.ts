import { z } from 'zod';

export const audit = z.strictObject({});
