// Sample agents and clients on the official SDK. None of them knows that there is a gateway.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { AgentCard, Message, SendMessageRequest, type Task } from '@a2a-js/sdk';
import { type Client, ClientFactory, DefaultAgentCardResolver, JsonRpcTransportFactory } from '@a2a-js/sdk/client';
import { AgentEvent, type AgentExecutor, DefaultRequestHandler, InMemoryTaskStore } from '@a2a-js/sdk/server';
import { jsonRpcHandler, UserBuilder } from '@a2a-js/sdk/server/express';
import express from 'express';
import type { JsonObject } from '../../a2a/json.js';

export interface SampleAgent {
  readonly url: string;
  /** Served as it stands. */
  card: JsonObject;
  answer(message: Message): string | Promise<string>;
  /** The last message that reached it. */
  received?: Message;
  close(): void;
}

export function textOf(message: Message | undefined): string {
  return message?.parts.flatMap(({ content }) => (content?.$case === 'text' ? content.value : [])).join('\n') ?? '';
}

export async function startSampleAgent(name: string, description: string): Promise<SampleAgent> {
  const app = express();
  const server = createServer(app).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const agent: SampleAgent = {
    url,
    card: {
      name,
      description,
      version: '1.0.0',
      supportedInterfaces: [{ url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }],
      capabilities: { streaming: true },
      defaultInputModes: ['*/*'],
      defaultOutputModes: ['text/plain'],
      skills: [{ id: 'answer', name: 'Answer', description, tags: ['sample'] }],
    },
    answer: (message) => `I received: ${textOf(message)}`,
    close: () => server.close().closeAllConnections(),
  };
  const executor: AgentExecutor = {
    async execute({ userMessage, contextId }, bus) {
      agent.received = userMessage;
      const parts = [{ text: await agent.answer(userMessage) }];
      bus.publish(
        AgentEvent.message(Message.fromJSON({ messageId: randomUUID(), contextId, role: 'ROLE_AGENT', parts })),
      );
      bus.finished();
    },
    cancelTask: async () => {},
  };
  const requestHandler = new DefaultRequestHandler(AgentCard.fromJSON(agent.card), new InMemoryTaskStore(), executor);
  app.get('/.well-known/agent-card.json', (_req, res) => res.json(agent.card));
  app.use(
    express.json({ limit: '4mb' }),
    jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }),
  );
  return agent;
}

export function connect(baseUrl: string, key: string): Promise<Client> {
  const fetchImpl: typeof fetch = (url, init) =>
    fetch(url, { ...init, headers: { ...init?.headers, 'x-api-key': key } });
  const cardResolver = new DefaultAgentCardResolver({ fetchImpl });
  return new ClientFactory({ transports: [new JsonRpcTransportFactory({ fetchImpl })], cardResolver }).createFromUrl(
    baseUrl,
  );
}

export function send(client: Client, parts: JsonObject[], metadata?: JsonObject): Promise<Message | Task> {
  const message = { messageId: randomUUID(), role: 'ROLE_USER', parts, metadata };
  return client.sendMessage(SendMessageRequest.fromJSON({ message }));
}
