import { AgentCard, verifyAgentCardSignature } from '@a2a-js/sdk';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readCard } from '../../src/trust/cards/card.js';
import { rewriteCard } from '../../src/trust/cards/rewrite.js';
import { signCard } from '../../src/trust/cards/signatures.js';
import { keyPair } from '../trust/setting.js';

const runs = { numRuns: Number(process.env.FUZZ_RUNS ?? 200), seed: Number(process.env.FUZZ_SEED ?? 1) };
const HOME = 'http://bot.internal:4001';
const WORDS = [
  HOME,
  `see ${HOME}/x`,
  '0.0.0.0:1',
  'a:99999',
  '//',
  '/rpc',
  'GRPC',
  '1.0',
  '0.3',
  '\ud800',
  'http://[::]',
];
const NAMES = [
  ...['name', 'url', 'id', 'uri', 'tags', 'params', 'required', 'provider', 'organization', 'capabilities', 'skills'],
  ...['extensions', 'streaming', 'supportedInterfaces', 'additional_interfaces', 'protocolBinding', 'protocolVersion'],
  ...[
    'defaultInputModes',
    'input_modes',
    'securitySchemes',
    'signatures',
    'iconUrl',
    '__proto__',
    'toString',
    'toJSON',
  ],
];

const { object: anyCard } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 4 }, fc.constantFrom(...WORDS, null, true, 7), fc.string(), tie('list'), tie('object')),
  list: fc.array(tie('value'), { maxLength: 3 }),
  object: fc.array(fc.tuple(fc.constantFrom(...NAMES), tie('value')), { maxLength: 8 }).map(Object.fromEntries),
}));

test('any JSON object is read, and is served as a sound, signed card that hides the agent', async () => {
  const key = keyPair();
  const baseUrl = 'https://gateway.test/agents/bot/';
  const offer = {
    version: '1.0',
    baseUrl,
    interfaces: [{ url: baseUrl, binding: 'jsonrpc', version: '1.0' }],
    schemes: [],
  };
  const property = fc.asyncProperty(anyCard, async (json) => {
    const card = readCard(json, [HOME]);
    for (const { url } of card.interfaces) expect(new URL(url).protocol).toMatch(/^https?:$/);
    const served = rewriteCard(card, offer);
    expect(readCard(served).warnings).toEqual([]);
    expect(AgentCard.fromJSON(served).supportedInterfaces.map(({ url }) => url)).toEqual([baseUrl]);
    expect(JSON.stringify(served, (name, value) => (name === 'uri' ? '' : value))).not.toContain('bot.internal');
    await verifyAgentCardSignature(async () => key.publicKey)(await signCard(served, { current: key }));
  });
  await fc.assert(property, runs);
});
