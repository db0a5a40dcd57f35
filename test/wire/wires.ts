/** Every way of speaking A2A, and what the tests of all of them share. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { OPEN_POLICY } from '../support/gateway.js';

export const WIRES = ['1.0', '0.3'].flatMap((version) =>
  ['jsonrpc', 'rest', 'grpc'].map((binding) => ({ version, binding, name: `${binding}-${version.replace('.', '')}` })),
);

/** Addresses are masked wherever they go. */
export const MASKING_POLICY = {
  ...OPEN_POLICY,
  flows: [{ id: 'mask', from: 'any', to: 'any', redact: [{ detect: 'email', with: 'mask' }] }],
};

/** A subscriber's webhook. `received` holds `{ url, headers, body }`; it answers with `status`. */
export async function startWebhook() {
  const server = createServer(async (req, res) => {
    webhook.received.push({ url: req.url, headers: req.headers, body: JSON.parse(await text(req)) });
    res.writeHead(webhook.status).end('words of the subscriber');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const webhook = {
    url: `http://127.0.0.1:${server.address().port}`,
    received: [],
    status: 200,
    at: (path) => webhook.received.filter(({ url }) => url === path),
    close: () => server.close().closeAllConnections(),
  };
  return webhook;
}
