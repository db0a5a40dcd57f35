/** The JSON of each way of speaking A2A over HTTP, written out by hand so that it owes nothing to the gateway's code. */
import { randomUUID } from 'node:crypto';
import { keyOf } from '../support/gateway.js';

const current = {
  parts: 'parts',
  tag: () => ({}),
  role: (name) => `ROLE_${name.toUpperCase()}`,
  state: (name) => `TASK_STATE_${name.toUpperCase()}`,
  wrap: (kind, object) => ({ [kind]: object }),
  text: (text) => ({ text }),
  data: (data) => ({ data }),
  bytes: (raw, mediaType, filename) => ({ raw, mediaType, filename }),
  link: (url) => ({ url }),
};

const tagged = {
  parts: 'parts',
  tag: (kind) => ({ kind: kind.replace('Update', '-update') }),
  role: (name) => name,
  state: (name) => name,
  wrap: (kind, object) => ({ ...tagged.tag(kind), ...object }),
  text: (text) => ({ kind: 'text', text }),
  data: (data) => ({ kind: 'data', data }),
  bytes: (bytes, mimeType, name) => ({ kind: 'file', file: { bytes, mimeType, name } }),
  link: (uri) => ({ kind: 'file', file: { uri } }),
};

const proto = {
  ...current,
  parts: 'content',
  data: (data) => ({ data: { data } }),
  bytes: (fileWithBytes, mimeType, name) => ({ file: { fileWithBytes, mimeType, name } }),
  link: (fileWithUri) => ({ file: { fileWithUri } }),
};

export const DIALECTS = [
  { ...current, version: '1.0', binding: 'jsonrpc', send: 'SendMessage', stream: 'SendStreamingMessage' },
  { ...current, version: '1.0', binding: 'rest', send: 'message:send', stream: 'message:stream' },
  { ...tagged, version: '0.3', binding: 'jsonrpc', send: 'message/send', stream: 'message/stream' },
  { ...proto, version: '0.3', binding: 'rest', send: 'v1/message:send', stream: 'v1/message:stream' },
].map((dialect) => ({
  ...dialect,
  name: `${dialect.binding}-${dialect.version.replace('.', '')}`,
  message: (role, parts, more = {}) => ({
    ...dialect.tag('message'),
    messageId: randomUUID(),
    role: dialect.role(role),
    [dialect.parts]: parts,
    ...more,
  }),
  /** A result as the body of a reply, or of an event. Both are JSON texts. */
  reply: (result) => (dialect.binding === 'rest' ? result : `{"jsonrpc":"2.0","id":1,"result":${result}}`),
}));

/** `params` is a JSON text. Gives the status, the headers and the text of the answer. */
export async function post(
  gateway,
  caller,
  callee,
  dialect,
  params,
  { method = 'send', id = 1, query = '', headers = {} } = {},
) {
  const isRest = dialect.binding === 'rest';
  const response = await fetch(`${gateway.urlOf(caller, callee)}${isRest ? dialect[method] : ''}${query}`, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      'a2a-version': dialect.version,
      'x-api-key': keyOf(caller),
      ...headers,
    },
    body: isRest
      ? params
      : `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"method":"${dialect[method]}","params":${params}}`,
  });
  return { status: response.status, headers: Object.fromEntries(response.headers), text: await response.text() };
}
