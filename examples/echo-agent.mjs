// An A2A agent that answers with the parts that it received: `node echo-agent.mjs PORT`.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const port = Number(process.argv[2] ?? 4100);
const card = {
  name: 'Echo',
  description: 'Answers with what it received.',
  version: '1.0.0',
  supportedInterfaces: [{ url: `http://127.0.0.1:${port}/`, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }],
  capabilities: {},
  defaultInputModes: ['text/plain'],
  defaultOutputModes: ['text/plain'],
  skills: [{ id: 'echo', name: 'Echo', description: 'Repeats a message.', tags: ['sample'] }],
};

createServer(async (req, res) => {
  res.setHeader('content-type', 'application/json');
  if (req.method === 'GET') return res.end(JSON.stringify(card));
  const { id, params } = await json(req).catch(() => ({}));
  const message = { messageId: randomUUID(), role: 'ROLE_AGENT', parts: params?.message?.parts ?? [] };
  res.end(JSON.stringify({ jsonrpc: '2.0', id, result: { message } }));
}).listen(port, '127.0.0.1');
