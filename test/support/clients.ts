/** Unmodified SDK clients, which find their way from the served card alone. All take and give A2A 1.0's JSON. */
import * as types from '@a2a-js/sdk';
import * as sdk10 from '@a2a-js/sdk/client';
import * as sdk03 from 'a2a-sdk-03/client';
import { eventFrom03, from03, messageOf, messageTo03, textOf } from './sdk-forms.js';

export { textOf };

async function factoryOf(sdk, loadGrpc, binding, headers, options) {
  const fetchImpl = (url, init = {}) => fetch(url, { ...init, headers: { ...init.headers, ...headers } });
  const transport =
    binding === 'grpc'
      ? new (await loadGrpc()).GrpcTransportFactory(options)
      : new sdk[binding === 'rest' ? 'RestTransportFactory' : 'JsonRpcTransportFactory']({ fetchImpl, ...options });
  return new sdk.ClientFactory({
    transports: [transport],
    cardResolver: new sdk.DefaultAgentCardResolver({ fetchImpl }),
  });
}

async function* mapped(events, map) {
  for await (const event of events) yield map(event);
}

function operations10(client, options) {
  const { SendMessageRequest, StreamResponse, Task, Message, TaskPushNotificationConfig: Config } = types;
  const request = (content, others) => SendMessageRequest.fromJSON({ message: messageOf(content), ...others });
  return {
    async send(content, others) {
      const reply = await client.sendMessage(request(content, others), options);
      return 'messageId' in reply ? { message: Message.toJSON(reply) } : { task: Task.toJSON(reply) };
    },
    stream: (content, others) =>
      mapped(client.sendMessageStream(request(content, others), options), StreamResponse.toJSON),
    subscribe: (id) => mapped(client.resubscribeTask({ id, tenant: '' }, options), StreamResponse.toJSON),
    getTask: async (id, others) => Task.toJSON(await client.getTask({ id, tenant: '', ...others }, options)),
    cancelTask: async (id) => Task.toJSON(await client.cancelTask({ id, tenant: '' }, options)),
    async listTasks(filter = {}) {
      const list = await client.listTasks(types.ListTasksRequest.fromJSON(filter), options);
      return { ...list, tasks: list.tasks.map(Task.toJSON) };
    },
    createPush: async (config) =>
      Config.toJSON(await client.createTaskPushNotificationConfig(Config.fromJSON(config), options)),
    getPush: async (taskId, id) =>
      Config.toJSON(await client.getTaskPushNotificationConfig({ taskId, id, tenant: '' }, options)),
    async listPush(taskId) {
      const query = types.ListTaskPushNotificationConfigsRequest.fromJSON({ taskId });
      return (await client.listTaskPushNotificationConfig(query, options)).configs.map(Config.toJSON);
    },
    deletePush: (taskId, id) => client.deleteTaskPushNotificationConfig({ taskId, id, tenant: '' }, options),
    extendedCard: () => client.getAgentCard(options),
  };
}

function operations03(client, options) {
  const flat = ({ taskId, pushNotificationConfig }) => ({ taskId, ...pushNotificationConfig });
  const request = (content, { configuration = {}, metadata } = {}) => {
    const { returnImmediately, taskPushNotificationConfig, ...others } = configuration;
    const settings = { ...others, blocking: !returnImmediately, pushNotificationConfig: taskPushNotificationConfig };
    return { message: messageTo03(messageOf(content)), configuration: settings, metadata };
  };
  return {
    send: async (content, others) => eventFrom03(await client.sendMessage(request(content, others), options)),
    stream: (content, others) => mapped(client.sendMessageStream(request(content, others), options), eventFrom03),
    subscribe: (id) => mapped(client.resubscribeTask({ id }, options), eventFrom03),
    getTask: async (id, others) => from03(await client.getTask({ id, ...others }, options)),
    cancelTask: async (id) => from03(await client.cancelTask({ id }, options)),
    createPush: async ({ taskId, ...pushNotificationConfig }) =>
      flat(await client.setTaskPushNotificationConfig({ taskId, pushNotificationConfig }, options)),
    getPush: async (id, pushNotificationConfigId) =>
      flat(await client.getTaskPushNotificationConfig({ id, pushNotificationConfigId }, options)),
    listPush: async (id) => (await client.listTaskPushNotificationConfig({ id }, options)).map(flat),
    deletePush: (id, pushNotificationConfigId) =>
      client.deleteTaskPushNotificationConfig({ id, pushNotificationConfigId }, options),
    extendedCard: () => client.getAgentCard(options),
  };
}

const VERSIONS = {
  '1.0': [sdk10, () => import('@a2a-js/sdk/client/grpc'), operations10],
  '0.3': [sdk03, () => import('a2a-sdk-03/client/grpc'), operations03],
};

/**
 * A client of the agent at `baseUrl`. `send(content, { configuration, metadata })` takes text, parts or a message, and
 * gives `{ message }` or `{ task }`; `ask` gives just the reply's text; `stream` and `subscribe` give events. `sdk` is
 * the SDK's own client.
 */
export async function connect(
  baseUrl,
  { apiKey, version = '1.0', binding = 'jsonrpc', headers = {}, signal, transport } = {},
) {
  const [sdk, loadGrpc, operationsOf] = VERSIONS[version];
  const sent = { ...(apiKey && { authorization: `Bearer ${apiKey}` }), ...headers };
  const factory = await factoryOf(sdk, loadGrpc, binding, sent, transport);
  const client = await factory.createFromUrl(baseUrl.replace(/\/?$/, '/'));
  const operations = operationsOf(client, { serviceParameters: binding === 'grpc' ? sent : {}, signal });
  return { ...operations, sdk: client, ask: async (content, others) => textOf(await operations.send(content, others)) };
}

export async function collect(events) {
  const all = [];
  for await (const event of events) all.push(event);
  return all;
}
