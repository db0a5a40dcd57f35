/**
 * 0.3's protobuf names things by path (`tasks/T/pushNotificationConfigs/C`), where its JSON-RPC has plain ids. The
 * pipeline sees plain ids only, so a name cannot point at another task than the one whose owner was checked.
 */
import { ambiguous } from '../ambiguity.js';
import { isObject, type Json, type JsonObject } from '../json.js';
import { Place } from '../place.js';
import type { Operation, PayloadType } from '../protocol.js';

const CONFIGS = 'pushNotificationConfigs';
const NAME = /^tasks\/([^/]+)(?:\/pushNotificationConfigs(?:\/([^/]*))?)?$/;

/** Sets a field that may have been given already. The two must then agree. */
export function fold(place: Place, name: string, value: Json | undefined): void {
  if (value === undefined || value === '') return;
  const given = place.get(name);
  if (given === undefined || given === '') place.set(name, value);
  else if (given !== value) throw ambiguous(place.pathOf(name), 'is given twice, with different values');
}

function parseName(name: Json | undefined): { taskId?: string; configId?: string } {
  if (!name) return {};
  const [, taskId, configId] = (typeof name === 'string' && NAME.exec(name)) || [];
  if (taskId === undefined) throw ambiguous('a resource name', 'must have the form tasks/ID');
  return { taskId, configId };
}

function nameOf(taskId: string | undefined, configId?: string): string {
  if (`${taskId}${configId}`.includes('/')) throw ambiguous('an id', 'cannot hold a slash in A2A 0.3');
  return configId === undefined ? `tasks/${taskId ?? ''}` : `tasks/${taskId ?? ''}/${CONFIGS}/${configId}`;
}

function readConfig({ name, ...config }: JsonObject, parent?: Json, givenId?: Json): JsonObject {
  const place = new Place('0.3-proto', 'pushConfig', config);
  const named = parseName(name);
  fold(place, 'taskId', named.taskId);
  fold(place, 'taskId', parseName(parent).taskId);
  const webhook = place.child('webhook');
  // Python's client sends a `configId` of its own making beside the config's id, and servers go by the latter.
  if (webhook && !webhook.string('configId')) fold(webhook, 'configId', named.configId || givenId);
  return config;
}

function writeConfig(node: JsonObject): JsonObject {
  const place = new Place('0.3-proto', 'pushConfig', { ...node });
  const name = nameOf(place.string('taskId'), place.child('webhook')?.string('configId') ?? '');
  place.set('taskId', undefined);
  return { ...place.node, name };
}

function readCreate(body: JsonObject): JsonObject {
  const { parent, configId, config_id, config, ...others } = body;
  if (config === undefined) return readConfig(others, parent, configId ?? config_id);
  if (!isObject(config)) throw ambiguous('config', 'must be an object');
  return readConfig(config, parent, configId ?? config_id);
}

function writeCreate(body: JsonObject): JsonObject {
  const place = new Place('0.3-proto', 'pushConfig', body);
  const configId = place.child('webhook')?.string('configId');
  return { parent: nameOf(place.string('taskId')), ...(configId && { configId }), config: writeConfig(body) };
}

/** The field of a request that holds a resource name. */
const NAMED_BY: Partial<Record<PayloadType, 'name' | 'parent'>> = {
  GetTask: 'name',
  CancelTask: 'name',
  SubscribeToTask: 'name',
  GetTaskPushNotificationConfig: 'name',
  DeleteTaskPushNotificationConfig: 'name',
  ListTaskPushNotificationConfigs: 'parent',
};

function mapConfigs(body: JsonObject, map: (config: JsonObject) => JsonObject): JsonObject {
  if (!Array.isArray(body.configs)) return body;
  return { ...body, configs: body.configs.map((config) => (isObject(config) ? map(config) : config)) };
}

export function namesToIds(type: PayloadType, body: JsonObject): JsonObject {
  if (type === 'CreateTaskPushNotificationConfig') return readCreate(body);
  if (type === 'pushConfig') return readConfig(body);
  if (type === 'pushConfigList') return mapConfigs(body, (config) => readConfig(config));
  const key = NAMED_BY[type];
  if (!key) return body;
  const { [key]: name, ...others } = body;
  const place = new Place('0.3-proto', type as Operation, others);
  const { taskId, configId } = parseName(name);
  fold(place, 'taskId', taskId);
  if (place.shape.byName.has('configId')) fold(place, 'configId', configId);
  return others;
}

export function idsToNames(type: PayloadType, body: JsonObject): JsonObject {
  if (type === 'CreateTaskPushNotificationConfig') return writeCreate(body);
  if (type === 'pushConfig') return writeConfig(body);
  if (type === 'pushConfigList') return mapConfigs(body, writeConfig);
  const key = NAMED_BY[type];
  if (!key) return body;
  const place = new Place('0.3-proto', type as Operation, body);
  return { ...body, [key]: nameOf(place.string('taskId'), place.string('configId')) };
}
