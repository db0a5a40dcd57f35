import { z } from 'zod';
import { httpUrl } from './addresses.js';
import { scope } from './identity.js';
import { duration, list } from './units.js';

const text = z.string().min(1);
const headerValue = z.string().regex(/^[\x20-\x7e]+$/, 'expected one line of printable ASCII');

const header = z.strictObject({
  name: z
    .string()
    .regex(/^[\w!#$%&'*+.^`|~-]+$/, 'expected the name of a header')
    .describe("The header's name."),
  value: headerValue.describe('Its value.'),
});

const tokenClient = z.strictObject({
  tokenUrl: httpUrl.describe("The authorization server's token endpoint."),
  clientId: text.describe("The gateway's client id there."),
  clientSecret: text.describe('Its secret.'),
  clientAuth: z
    .enum(['basic', 'post'])
    .default('basic')
    .describe('Whether the secret goes in the `Authorization` header or in the body.'),
  scopes: list(scope).optional().describe('The most that is ever asked for.'),
  audience: text.optional().describe('Sent as `audience`.'),
  resource: text.optional().describe('Sent as `resource` (RFC 8707).'),
});

const mint = z.strictObject({
  audience: text.optional().describe("The token's `aud`. Default: the agent's `url`."),
  issuer: text.optional().describe("The token's `iss`. Default: the gateway's public URL."),
  ttl: duration.prefault('5m').describe('How long a token lives.'),
  details: list(z.looseObject({ type: text.describe('The type of the authorization detail.') }))
    .default([])
    .describe('`authorization_details` (RFC 9396) that every token carries.'),
});

const AUTHORIZATION_KINDS = ['bearer', 'oauth', 'exchange', 'mint', 'forward'] as const;

const kinds = z
  .strictObject({
    bearer: headerValue.optional().describe('A fixed token, sent as `Authorization: Bearer`.'),
    header: header.optional().describe('A fixed header. It may go with one other kind.'),
    oauth: tokenClient.optional().describe('A token from the client credentials grant.'),
    exchange: tokenClient.optional().describe("A token got in exchange for the caller's (RFC 8693)."),
    mint: mint.optional().describe('A short-lived JWT that the gateway signs.'),
    forward: z.literal(true).optional().describe("The caller's own JWT. An API key is never forwarded."),
  })
  .refine((given) => {
    const fixed = given.header?.name.toLowerCase() === 'authorization' ? 1 : 0;
    return AUTHORIZATION_KINDS.filter((kind) => given[kind] !== undefined).length + fixed <= 1;
  }, 'only one kind can set the `Authorization` header');

/** The kinds that need no settings may be given by name alone: `credentials: forward`. */
export const credentials = z.preprocess((value) => {
  if (value === 'forward') return { forward: true };
  return value === 'mint' ? { mint: {} } : value;
}, kinds);

export type TokenClientConfig = z.output<typeof tokenClient>;
export type MintConfig = z.output<typeof mint>;
