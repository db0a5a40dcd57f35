import { ClientFactory } from '@a2a-js/sdk/client';
import { ClientFactory as LegacyClientFactory } from 'a2a-sdk-03/client';
import { describe, expect, test } from 'vitest';
import { readCard } from '../../src/trust/cards/card.js';
import { rewriteCard } from '../../src/trust/cards/rewrite.js';
import { listenerSchemes } from '../../src/trust/cards/security.js';
import { cardAt, configure, legacyCardAt, listen, sendJson } from './setting.js';

describe('reading', () => {
  const A = 'https://a.test/';
  const one = (fields) => ({ supportedInterfaces: [{ url: A, ...fields }] });

  test.each([
    [{ url: A }, ['jsonrpc 0.3']],
    [{ url: A, protocolVersion: '1.0', preferredTransport: 'REST' }, ['rest 0.3']],
    [{ url: A, additional_interfaces: [{ url: A, transport: 'GRPC' }, { url: A }] }, ['jsonrpc 0.3', 'grpc 0.3']],
    [one({ protocolBinding: 'json-rpc', protocolVersion: '1.0.1' }), ['jsonrpc 1.0']],
    [{ ...one({ protocolVersion: '1.0' }), url: A, protocolVersion: '0.3.0' }, ['jsonrpc 1.0', 'jsonrpc 0.3']],
    [{ ...one({ protocolVersion: '1.0' }), url: A }, ['jsonrpc 1.0']],
    [one({ protocolVersion: '2.0' }), []],
    [one({ transport: 'stdio' }), []],
    [{ url: 'file:///agent' }, []],
  ])('%j speaks %j', (json, wires) => {
    expect(readCard(json).interfaces.map(({ binding, version }) => `${binding} ${version}`)).toEqual(wires);
  });

  test.each([
    ['http://0.0.0.0:8080/rpc', ['http://127.0.0.1:4001'], 'http://127.0.0.1:4001/rpc'],
    ['http://localhost:4001/rpc', ['http://127.0.0.1:4001'], 'http://127.0.0.1:4001/rpc'],
    ['http://localhost:4002/rpc', ['http://127.0.0.1:4001'], 'http://localhost:4002/rpc'],
    ['http://127.0.0.1:9999/rpc?k=1', ['https://a.test'], 'https://a.test/rpc?k=1'],
    ['http://a.test/rpc', ['https://a.test'], 'https://a.test/rpc'],
    ['http://localhost//evil.test/rpc', ['https://a.test'], 'https://a.test//evil.test/rpc'],
    ['/rpc', ['https://a.test'], 'https://a.test/rpc'],
    ['https://user:pw@b.test/rpc', ['https://a.test'], 'https://b.test/rpc'],
    ['a.test:50051', ['https://a.test', 'http://a.test:50051'], 'http://a.test:50051/'],
    ['a.test:50051', ['https://a.test'], 'https://a.test:50051/'],
    ['0.0.0.0:50051', ['http://a.test', 'http://a.test:50051'], 'http://a.test:50051/'],
  ])('the endpoint %s, found at %j, is called at %s', (url, home, called) => {
    expect(readCard({ url }, home).interfaces[0].url).toBe(called);
  });

  test('a sound card has no warnings, and faults are named by their place', () => {
    expect([cardAt(A), legacyCardAt(A)].flatMap((json) => readCard(json).warnings)).toEqual([]);
    const faulty = cardAt(A, {
      capabilities: ['streaming'],
      skills: [{ id: 'a', name: 'A', tags: 'x' }],
      trustTier: 9,
    });
    expect(readCard(faulty).warnings).toEqual([
      '`capabilities` is not an object',
      '`skills[].description` is missing',
      '`skills[].tags` is not a list',
      'the card claims a level of trust for itself, which earns nothing',
    ]);
  });
});

describe('serving', () => {
  const UPSTREAM = 'http://bot.internal:4001';
  const BASE = 'https://gateway.test/agents/bot/';
  const serve = (json, offer = {}, baseUrl = BASE) => {
    const interfaces = ['jsonrpc', 'rest'].flatMap((binding) => {
      return ['0.3', '1.0'].map((version) => ({ binding, version, url: baseUrl }));
    });
    return rewriteCard(readCard(json, [UPSTREAM]), { baseUrl, interfaces, schemes: ['bearer', 'mtls'], ...offer });
  };
  const CARDS = [
    ['1.0', cardAt(UPSTREAM)],
    ['0.3', legacyCardAt(UPSTREAM, { securitySchemes: { own: { type: 'apiKey' } }, security: [{ own: [] }] })],
    ['faulty', { url: UPSTREAM, provider: 'Acme', capabilities: 'all', skills: ['a'], default_input_modes: 'text' }],
  ];

  test.each(CARDS)('default clients of both versions reach a %s agent through the served card', async (_, json) => {
    const gateway = await listen(async (request, response) => {
      const version = request.headers['a2a-version'];
      if (request.method === 'GET')
        return sendJson(response, serve(json, { version }, `${gateway.origin}/agents/bot/`));
      const { id, method } = JSON.parse(Buffer.concat(await request.toArray()));
      sendJson(response, { jsonrpc: '2.0', id, result: { kind: 'task', id: `${method} ${request.url}` } });
    });
    const taskVia = async (factory) => {
      return (await (await factory.createFromUrl(`${gateway.origin}/agents/bot/`)).getTask({ id: 't' })).id;
    };
    expect(await taskVia(new ClientFactory())).toBe('GetTask /agents/bot/');
    expect(await taskVia(new LegacyClientFactory())).toBe('tasks/get /agents/bot/');
  });

  test('a faulty card is mended to the 1.0 schema', () => {
    expect(serve(CARDS[2][1], { version: '1.0', schemes: ['bearer'] })).toMatchObject({
      name: 'agent',
      provider: { organization: 'Acme', url: '' },
      defaultInputModes: ['text'],
      skills: [{ id: 'a', name: 'a', description: '', tags: [] }],
      capabilities: { streaming: false, pushNotifications: false, extendedAgentCard: false },
      securitySchemes: { bearer: { httpAuthSecurityScheme: { scheme: 'bearer' } } },
      securityRequirements: [{ schemes: { bearer: { list: [] } } }],
    });
  });

  test("the agent's own binding comes first, and 0.3 has its two forms of security", () => {
    const json = legacyCardAt(UPSTREAM, { preferredTransport: 'HTTP+JSON', supportsAuthenticatedExtendedCard: true });
    const card = serve(json);
    expect(card).toMatchObject({ preferredTransport: 'HTTP+JSON', supportsAuthenticatedExtendedCard: true });
    expect(card.supportedInterfaces[0]).toEqual({ url: BASE, protocolBinding: 'HTTP+JSON', protocolVersion: '1.0' });
    expect(card.security).toEqual([{ bearer: [] }, { mtls: [] }]);
    expect(serve(json, { binding: 'rest' }).security[0]).toEqual({ schemes: { bearer: { list: [] } } });
  });

  test('no address, scheme or signature of the agent is left, and unknown fields stay', () => {
    const json = cardAt(`${UPSTREAM}/rpc`, {
      description: 'Call HTTP://BOT.internal:4001/rpc. Or bot.internal:4001, but not http://bot.internal:40012.',
      iconUrl: `${UPSTREAM}/icon.png`,
      documentationUrl: 'https://docs.test/',
      additional_interfaces: [{ url: 'grpc.internal:50051', transport: 'GRPC' }],
      skills: [{ id: 'a', security: [{ own: [] }], examples: ['try grpc.internal:50051'] }],
      signatures: [{ protected: 'a', signature: 'b' }],
      links: { [UPSTREAM]: null },
    });
    const card = serve(json, { version: '1.0' });
    expect(card.description).toBe(`Call ${BASE}. Or ${BASE}, but not http://bot.internal:40012.`);
    expect(card).toMatchObject({ documentationUrl: 'https://docs.test/', links: { [BASE]: null } });
    expect(JSON.stringify({ ...card, description: '' })).not.toMatch(/internal|icon|"own"|signature/);
  });

  test('skills and extensions are cut to what the rules let pass', () => {
    const json = cardAt(UPSTREAM, { skills: ['a', 'b'], capabilities: { extensions: ['urn:a', 'urn:b'] } });
    const card = serve(json, { advertise: ['b'], extensions: ['urn:a'] });
    expect([card.skills.map(({ id }) => id), card.capabilities.extensions]).toEqual([['b'], [{ uri: 'urn:a' }]]);
  });

  test('a listener offers the schemes of its own side', () => {
    const ours = { side: 'internal', identity: { apiKey: 'k' } };
    const config = configure({ agents: { ours, theirs: { side: 'external', identity: { mtls: { subject: 'x' } } } } });
    expect(['internal', 'external'].map((side) => listenerSchemes(config, side))).toEqual([
      ['bearer', 'apiKey'],
      ['mtls'],
    ]);
  });
});
