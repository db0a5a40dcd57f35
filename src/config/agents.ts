import { z } from 'zod';
import { list } from './units.js';

export const agent = z.strictObject({
  side: z.enum(['internal', 'external']).describe('Whether it is ours.'),
  url: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe('Its card is under here. Omit it for a pure caller.'),
  identity: z.strictObject({ apiKey: z.string().optional() }).optional(),
  labels: z.record(z.string(), z.string()).default({}).describe('Facts that selectors and conditions can ask for.'),
  host: z.string().optional().describe("Also serve it at this host's root."),
  publicCard: z.boolean().default(false).describe('Serve its card to anyone on the external listener.'),
  card: z.string().optional().describe('The pinned copy of its card.'),
  expect: z.string().optional().describe('At any other tier, its calls are `CARD_INVALID`.'),
  credentials: z.strictObject({ bearer: z.string().optional() }).optional(),
  originates: z
    .boolean()
    .optional()
    .describe(
      'It also starts work of its own while it serves, so no parent is inferred. Default: for external agents.',
    ),
  adoptTasks: z
    .string()
    .optional()
    .describe('Who may use tasks that the gateway has no record of: an agent by name, or `first-caller` for ours.'),
});

export const signer = z.strictObject({ jwks: z.string(), origins: list(z.string()) });

export const egress = z.strictObject({ allow: list(z.string()).default([]) });

export type AgentConfig = z.output<typeof agent>;
