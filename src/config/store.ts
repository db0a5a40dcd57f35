import { z } from 'zod';

export const store = z.string();
