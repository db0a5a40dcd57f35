// A tenant is a caller's or a card's word, and leads nowhere that the rules have not allowed.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { sending } from '../support/fleet.js';
import { OPEN_POLICY, startGateway } from '../support/gateway.js';
import { startRawAgent } from '../support/raw-agent.js';

let gateway;
let server;

beforeAll(async () => {
  server = await startRawAgent();
  const at = (url, tenant) => ({
    ...server.card,
    supportedInterfaces: [{ ...server.card.supportedInterfaces[0], url, tenant }],
  });
  server.cardsAt = {
    '/vault': at(server.url, 'vault'),
    '/safe': at(`${server.url}/safe`),
    '/ana': at(server.url, 'ana@example.com'),
  };
  const listed = ['vault', 'safe', 'ana'].map((name) => [name, { side: 'internal', url: `${server.url}/${name}` }]);
  gateway = await startGateway({
    agents: {
      planner: { side: 'internal' },
      acme: { side: 'external' },
      desk: { side: 'internal', ...server.config },
      ...Object.fromEntries(listed),
    },
    policy: { ...OPEN_POLICY, flows: [{ id: 'mask', from: 'any', to: 'any', redact: { detect: 'email' } }] },
  });
});

afterAll(() => Promise.all([gateway.stop(), server.close()]));

test.each([
  ['vault', 403],
  ['SAFE', 403],
  ['branch-7', 200],
])('the tenant %s at an agent that shares its server gives %i', async (tenant, status) => {
  const { method, params } = sending('go');
  expect((await gateway.rpc('acme', 'desk', { method, params: { ...params, tenant } })).status).toBe(status);
});

test("a card's tenant that a rule would mask is left out, and still reaches the agent", async () => {
  const card = await (await fetch(`${gateway.urlOf('planner', 'ana')}.well-known/agent-card.json`)).text();
  expect(card).toContain('/agents/ana');
  expect(card).not.toContain('ana@');
  await (await gateway.client('planner', 'ana')).send('go');
  expect(JSON.parse(server.requests.at(-1).body).params.tenant).toBe('ana@example.com');
});

test('an outsider cannot name an address in place of an agent over gRPC', async () => {
  const headers = { 'customs-agent': `/via/${server.url.replace('://', '/')}/` };
  const client = await gateway.client('acme', 'desk', { binding: 'grpc', headers });
  await expect(client.send('go')).rejects.toThrow('CALL_DENIED');
});
