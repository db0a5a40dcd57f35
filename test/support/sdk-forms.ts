/** Tests write and read A2A 1.0's JSON. This turns it into each SDK's own objects and back, with none of the gateway's code. */
import { randomUUID } from 'node:crypto';

/** Text, one part, or a list of either, as parts. */
export function partsOf(content) {
  return [content].flat().map((part) => (typeof part === 'string' ? { text: part } : part));
}

/** A whole message, or just its content. */
export function messageOf(content, role = 'ROLE_USER') {
  const given = content?.parts ? content : { parts: content };
  return { messageId: randomUUID(), role, ...given, parts: partsOf(given.parts) };
}

/** All the text in a message, task, artifact, event or list of them, but for a task's history. */
export function textOf(value) {
  if (Array.isArray(value)) return value.map(textOf).join('');
  if (!value) return '';
  const { parts, task, artifacts, artifactUpdate, artifact, statusUpdate, status, message } = value;
  return value.text ?? textOf([parts, task, artifacts, artifactUpdate, artifact, statusUpdate, status, message]);
}

export const stateOf = (state) => `TASK_STATE_${state.toUpperCase().replace('-', '_')}`;

const tidy = (value) => JSON.parse(JSON.stringify(value));

function partTo03({ text, data, raw, url, filename, mediaType, metadata }) {
  if (text !== undefined) return { kind: 'text', text, metadata };
  if (data !== undefined) return { kind: 'data', data, metadata };
  return { kind: 'file', file: { bytes: raw, uri: url, name: filename, mimeType: mediaType }, metadata };
}

function partFrom03({ text, data, file = {}, metadata }) {
  return { text, data, raw: file.bytes, url: file.uri, filename: file.name, mediaType: file.mimeType, metadata };
}

export const artifactTo03 = (artifact) => tidy({ ...artifact, parts: artifact.parts.map(partTo03) });

export function messageTo03(message) {
  return { kind: 'message', ...artifactTo03(message), role: message.role === 'ROLE_USER' ? 'user' : 'agent' };
}

/** A message, task, artifact or event of 0.3. */
export function from03({ kind: _kind, final: _final, role, parts, status, artifact, artifacts, history, ...others }) {
  return tidy({
    ...others,
    role: role && `ROLE_${role.toUpperCase()}`,
    parts: parts?.map(partFrom03),
    status: status && { ...status, state: stateOf(status.state), message: status.message && from03(status.message) },
    artifact: artifact && from03(artifact),
    artifacts: artifacts?.map(from03),
    history: history?.map(from03),
  });
}

const WRAPPERS = {
  task: 'task',
  message: 'message',
  'status-update': 'statusUpdate',
  'artifact-update': 'artifactUpdate',
};

export const eventFrom03 = (event) => ({ [WRAPPERS[event.kind]]: from03(event) });
