/** Unmodified SDK servers on loopback ports, scripted in a few lines, which record all that reaches them. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { AgentCard, Artifact, Message, Task, TaskStatus } from '@a2a-js/sdk';
import * as sdk10 from '@a2a-js/sdk/server';
import * as http10 from '@a2a-js/sdk/server/express';
import * as sdk03 from 'a2a-sdk-03/server';
import * as http03 from 'a2a-sdk-03/server/express';
import express from 'express';
import { artifactTo03, from03, messageOf, messageTo03, partsOf, stateOf, textOf } from './sdk-forms.js';

export { textOf };

export const TRANSPORTS = { jsonrpc: 'JSONRPC', rest: 'HTTP+JSON', grpc: 'GRPC' };

const VERSIONS = {
  '1.0': {
    sdk: sdk10,
    http: http10,
    loadGrpc: () => import('@a2a-js/sdk/server/grpc'),
    read: (message) => Message.toJSON(message),
    card: (common, interfaces, tenant) => ({
      ...common,
      capabilities: { ...common.capabilities, extendedAgentCard: true },
      supportedInterfaces: interfaces.map(({ url, transport }) => {
        return { url, protocolBinding: transport, protocolVersion: '1.0', tenant };
      }),
    }),
    parseCard: (card) => AgentCard.fromJSON(card),
    message: (message) => sdk10.AgentEvent.message(Message.fromJSON(message)),
    task: (task) => sdk10.AgentEvent.task(Task.fromJSON({ ...task, status: { state: stateOf('submitted') } })),
    status: (ids, state, message) =>
      sdk10.AgentEvent.statusUpdate({ ...ids, status: TaskStatus.fromJSON({ state: stateOf(state), message }) }),
    artifact: (event) => sdk10.AgentEvent.artifactUpdate({ ...event, artifact: Artifact.fromJSON(event.artifact) }),
  },
  '0.3': {
    sdk: sdk03,
    http: http03,
    loadGrpc: () => import('a2a-sdk-03/server/grpc'),
    read: from03,
    card: (common, interfaces) => ({
      ...common,
      protocolVersion: '0.3.0',
      url: interfaces[0].url,
      preferredTransport: interfaces[0].transport,
      additionalInterfaces: interfaces,
      supportsAuthenticatedExtendedCard: true,
    }),
    parseCard: (card) => card,
    message: messageTo03,
    task: (task) => ({ kind: 'task', ...task, history: task.history.map(messageTo03), status: { state: 'submitted' } }),
    status: (ids, state, message) => {
      const status = { state, message: message && messageTo03(message) };
      return { kind: 'status-update', ...ids, status, final: state !== 'working' };
    },
    artifact: (event) => ({ kind: 'artifact-update', ...event, artifact: artifactTo03(event.artifact) }),
  },
};

function executorOf(agent, forms) {
  const running = new Map();
  return {
    async execute(context, bus) {
      const { taskId, contextId } = context;
      const ids = { taskId, contextId };
      const message = forms.read(context.userMessage);
      const cancellation = new AbortController();
      let state: string | undefined;
      const begin = () => {
        if (state === undefined) bus.publish(forms.task({ id: taskId, contextId, history: [message] }));
        state ??= 'submitted';
      };
      const status = (next, content) => {
        begin();
        state = next;
        bus.publish(forms.status(ids, next, content && { ...messageOf(content, 'ROLE_AGENT'), ...ids }));
      };
      const artifact = (content, { append = false, lastChunk = false, ...about } = {}) => {
        begin();
        const made = { artifactId: 'answer', ...about, parts: partsOf(content) };
        bus.publish(forms.artifact({ ...ids, artifact: made, append, lastChunk }));
      };
      const chunks = (pieces) => {
        for (const [at, piece] of pieces.entries())
          artifact(piece, { append: at > 0, lastChunk: at === pieces.length - 1 });
      };
      const canceled = once(cancellation.signal, 'abort');
      running.set(taskId, { bus, ids, cancellation });
      agent.messages.push(message);
      const { headers } = context.context?.user ?? {};
      const call = { message, text: textOf(message), headers, ...ids, status, artifact, chunks, canceled };
      const answer = await agent.execute(call);
      if (cancellation.signal.aborted) return;
      if (state === undefined) bus.publish(forms.message({ ...messageOf(answer ?? '', 'ROLE_AGENT'), contextId }));
      else if (state === 'submitted' || state === 'working') status('completed', answer);
      bus.finished();
    },
    async cancelTask(taskId, bus) {
      const { ids, cancellation } = running.get(taskId);
      cancellation.abort();
      bus.publish(forms.status(ids, 'canceled'));
      bus.finished();
    },
  };
}

async function startGrpc(closers) {
  const { Server, ServerCredentials } = await import('@grpc/grpc-js');
  const server = new Server();
  const port = await new Promise((resolve, reject) => {
    server.bindAsync('127.0.0.1:0', ServerCredentials.createInsecure(), (error, bound) =>
      error ? reject(error) : resolve(bound),
    );
  });
  closers.push(() => server.forceShutdown());
  return { server, address: `127.0.0.1:${port}` };
}

/**
 * Starts an agent. `execute(call)` (which can be replaced later, as `agent.execute`) gets the `message` in 1.0's JSON,
 * its `text`, and the `headers`. What it returns is the reply: text, parts or a message. If it calls `status(state,
 * content)`, `artifact(content, { append, lastChunk })` or `chunks([...])`, the reply is a task instead, which is
 * completed when it returns; `await canceled` keeps the task open. To call onward, use a client of clients.ts in it.
 *
 * `agent.messages` are the messages that reached the executor. `agent.requests` are all calls as they arrived:
 * `{ method, url, headers, body }` with the raw text, or over gRPC the decoded message as JSON. `agent.config` is the
 * `url` (and `origins`) for customs.yaml. `agent.card` is served as it stands, so a test may edit or sign it.
 */
export async function startAgent({
  name = 'agent',
  version = '1.0',
  bindings = ['jsonrpc'],
  tenant = undefined,
  card = {},
  extendedCard = {},
  execute = ({ text }) => `heard: ${text}`,
} = {}) {
  const forms = VERSIONS[version];
  const app = express();
  const server = createServer(app).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const closers = [() => server.close().closeAllConnections()];
  const grpc = bindings.includes('grpc') ? await startGrpc(closers) : undefined;
  const urls = { jsonrpc: `${url}/rpc`, rest: `${url}/rest`, grpc: grpc?.address };

  const common = {
    name,
    description: `The ${name} of a test.`,
    version: '1.0.0',
    capabilities: { streaming: true, pushNotifications: true },
    defaultInputModes: ['text/plain'],
    defaultOutputModes: ['text/plain'],
    skills: [{ id: 'answer', name: 'Answer', description: 'Answers.', tags: ['test'] }],
  };
  const interfaces = bindings.map((binding) => ({ url: urls[binding], transport: TRANSPORTS[binding] }));
  const agent = {
    url,
    urls,
    config: grpc ? { url, origins: [`http://${grpc.address}`] } : { url },
    card: { ...forms.card(common, interfaces, tenant), ...card },
    execute,
    messages: [],
    requests: [],
    close: async () => {
      for (const close of closers) close();
    },
  };

  const { DefaultRequestHandler, InMemoryTaskStore } = forms.sdk;
  const [own, extended] = [agent.card, { ...agent.card, ...extendedCard }].map(forms.parseCard);
  const defaults = [undefined, undefined, undefined];
  const requestHandler = new DefaultRequestHandler(
    own,
    new InMemoryTaskStore(),
    executorOf(agent, forms),
    ...defaults,
    extended,
  );
  // To this agent every caller is the same user, so that it keeps nobody's tasks from anybody.
  const user = (headers) => ({ isAuthenticated: true, userName: 'anyone', headers });

  app.get('/.well-known/agent-card.json', (_req, res) => res.json(agent.card));
  const keepRaw = (req, _res, bytes) => Object.assign(req, { raw: bytes.toString() });
  app.use(express.json({ limit: '64mb', type: ['application/json', 'application/a2a+json'], verify: keepRaw }));
  app.use(({ method, url, headers, raw = '' }, _res, next) => {
    agent.requests.push({ method, url, headers, body: raw });
    next();
  });
  const handlerOptions = { requestHandler, userBuilder: async (req) => user(req.headers) };
  if (bindings.includes('jsonrpc')) app.use('/rpc', forms.http.jsonRpcHandler(handlerOptions));
  if (bindings.includes('rest')) app.use('/rest', forms.http.restHandler(handlerOptions));
  if (grpc) {
    const { A2AService, grpcService } = await forms.loadGrpc();
    const userBuilder = async (call) => {
      const headers = call.metadata.getMap();
      agent.requests.push({ method: 'POST', url: call.getPath(), headers, body: JSON.stringify(call.request) });
      return user(headers);
    };
    grpc.server.addService(A2AService, grpcService({ requestHandler, userBuilder }));
  }
  return agent;
}
