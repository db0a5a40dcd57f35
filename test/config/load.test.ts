import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadConfig } from '../../src/config/load.js';
import { duration, size } from '../../src/config/units.js';
import { folder } from '../support/command.js';

const START = 'version: 1\nlisten: {}\n';

function load(text, { env = {}, files = {}, ...options } = {}) {
  return loadConfig(join(folder({ 'customs.yaml': START + text, ...files }), 'customs.yaml'), { env, ...options });
}

test('values come from the environment and from files, and cannot change the shape of the configuration', () => {
  const config = load(
    [
      'limits: { depth: "${DEPTH}" }',
      'agents:',
      '  a:',
      '    side: ${SIDE:-internal}',
      '    identity: { apiKey: "${file:key.txt}" }',
      '    labels: { odd: "${ODD}", literal: "$${ODD}", room: 007, pci: true }',
    ].join('\n'),
    { env: { DEPTH: '64', ODD: '"}\n$& ${DEPTH}' }, files: { 'key.txt': '\uFEFFs3cret\r\n' } },
  );
  expect(config.limits.depth).toBe(64);
  expect(config.agents.a).toMatchObject({
    side: 'internal',
    identity: { apiKey: ['s3cret'] },
    labels: { odd: '"}\n$& ${DEPTH}', literal: '${ODD}', room: '007', pci: 'true' },
  });
  expect(config.files).toEqual([config.file, join(config.dir, 'key.txt')]);
  expect(config.policies).toBe(join(config.dir, 'policies'));
});

const internal = (keys) => `{ side: internal, ${keys} }`;

test.each([
  ['secret: "${NOPE}"', ':3:10: error: the environment variable NOPE is not set'],
  ['secret: "${constructor}"', 'constructor is not set'],
  ['secret: "${file:gone}"', 'it does not exist'],
  ['secret: "${NOPE"', 'expected `${NAME}`'],
  ['store: redis://127.0.0.1:6379', '`store` needs `secret`'],
  ['agents: { anonymous: { side: external } }', 'the caller that shows no credential'],
  [
    `agents: { a: ${internal('identity: { apiKey: k }')}, b: ${internal('identity: { apiKey: [j, k] }')} }`,
    '`agents.a` has the same credential',
  ],
  [`agents: { a: ${internal('host: a.example')}, b: ${internal('host: A.example')} }`, '`agents.a` has the same host'],
  ['reviewers: { a: { token: t }, b: { token: t } }', '`reviewers.a` has the same credential'],
  [`agents: { a: ${internal('card: a.json')} }`, '`customs card pin a` writes it'],
  [`agents: { a: ${internal('adoptTasks: first-calller')} }`, 'did you mean `first-caller`?'],
  ['signingKeys: .', 'it is a folder'],
  ['data_dir: x', 'did you mean `dataDir`?'],
  ['---\nversion: 1', 'one document'],
  ['agents: *gone', 'no anchor'],
  ['agents: &self { a: *self }', 'holds itself'],
])('%s is an error', (text, expected) => {
  expect(() => load(text)).toThrow(expected);
});

test('a command that writes a pin can load a configuration that names it', () => {
  expect(load(`agents: { a: ${internal('card: a.json')} }`, { allowMissingFiles: true }).agents.a.card).toBe('a.json');
});

test.each([
  'secret: hunter2',
  'secret: "${KEY}"',
  'logLevel: "${KEY}"',
  'store: redis://user:hunter2@127.0.0.1',
  'previousSecrets:\n  - hunter2',
  'secret: "hunter2',
  'secret: |hunter2',
  'secret: !hunter2',
  'secret: @hunter2',
  'secret: hunter2: x',
  'secret: a\nsecret: hunter2',
  `agents: { a: ${internal('identity: { api_key: hunter2 }')} }`,
  `agents: { a: ${internal('credentials: { bearer: hunter2 }, lables: {}')} }`,
])('the diagnostic for %j shows no secret', (text) => {
  const loading = () => load(text, { env: { KEY: 'hunter2' } });
  expect(loading).toThrow(/customs\.yaml:\d+:\d+: error/);
  expect(loading).not.toThrow(/hunter2/);
});

test('customs.yml is found, and a missing file says how to get one', () => {
  expect(loadConfig(join(folder({ 'customs.yml': START }), 'customs.yaml')).file).toMatch(/customs\.yml$/);
  expect(() => loadConfig(join(folder(), 'customs.yaml'))).toThrow('customs init');
});

test.each([
  ['15 min', 900_000],
  ['1h30m', 5_400_000],
  ['1.5 Hours', 5_400_000],
  ['minute', 60_000],
  ['250ms', 250],
  [0, 0],
  [15, /needs a unit/],
  ['1M', /minutes or months/],
  ['1,5h', /comma/],
  ['-1s', /expected a duration/],
  ['1h30', /expected a duration/],
])('the duration %j', (text, expected) => {
  const { data, error } = duration.safeParse(text);
  expect(data ?? error.message).toEqual(typeof expected === 'number' ? expected : expect.stringMatching(expected));
});

test.each([
  ['8KiB', 8192],
  ['10 MB', 10_000_000],
  ['1.5 mi', 1_572_864],
  [512, 512],
  ['1,000 B', /comma/],
  ['8 parsecs', /expected a size/],
])('the size %j', (text, expected) => {
  const { data, error } = size.safeParse(text);
  expect(data ?? error.message).toEqual(typeof expected === 'number' ? expected : expect.stringMatching(expected));
});
