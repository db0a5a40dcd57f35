import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './support/command.js';

const sources = readdirSync(join(ROOT, 'src'), { recursive: true }).filter((file) => /\.tsx?$/.test(file));
const partOf = (file) => file.split('/')[0];

/** Each file's own imports that match, as paths under src/ with no extension. */
const importsBy = (pattern) =>
  new Map(
    sources.map((file) => {
      const named = readFileSync(join(ROOT, 'src', file), 'utf8').matchAll(pattern);
      return [file.replace(/\.tsx?$/, ''), [...named].map(([, path]) => join(dirname(file), path))];
    }),
  );
const imports = importsBy(/(?:from |import\()'(\.[^']+)\.js'/g);
const importsOfValues = importsBy(/(?:^(?:import|export) (?!type )[^;']*from |import\()'(\.[^']+)\.js'/gm);

/** The table in the docs is the rule. */
const rows = readFileSync(join(ROOT, 'docs/architecture.md'), 'utf8').matchAll(/^\| `(\w+)\/` \|.+\| (.+) \|$/gm);
const table = new Map([...rows].map(([, part, allowed]) => [part, allowed.split(', ')]));
const WHOLE = ['index', 'customs'];
const LEAVES = [
  'config',
  'keys',
  'change',
  'clock',
  'collect-garbage',
  'error-code',
  'sync-folder',
  'yield-to-event-loop',
  'log',
  'package',
  'party',
  'refusal',
  'thread-queue',
  'workers',
];

test('imports follow the table in docs/architecture.md', () => {
  const allowed = (from, to) => {
    const above = [...table.keys()].slice(0, [...table.keys()].indexOf(from));
    const named = table.get(from) ?? [];
    return (
      from === to ||
      WHOLE.includes(from) ||
      (from === 'cli' && WHOLE.includes(to)) ||
      LEAVES.includes(to) ||
      (named[0] === 'all above' ? above : named).includes(to)
    );
  };
  const strays = [...importsOfValues].flatMap(([file, paths]) =>
    paths.filter((path) => !allowed(partOf(file), partOf(path))).map((path) => `${file} imports ${path}`),
  );
  expect(strays).toEqual([]);
});

test('no file is in a cycle of imports', () => {
  const left = new Map(importsOfValues);
  const isLeaf = ([, paths]) => !paths.some((path) => left.has(path));
  for (let leaves = [...left].filter(isLeaf); leaves.length > 0; leaves = [...left].filter(isLeaf)) {
    for (const [file] of leaves) left.delete(file);
  }
  expect([...left.keys()]).toEqual([]);
});

test('every source file is reached from an entry point', () => {
  const reached = new Set([
    'cli/main',
    'index',
    'features/handoffs/extension',
    'admin/console/main',
    'formats/documents/worker',
    'transform/large/worker',
    'transport/body-worker',
  ]);
  for (const file of reached) for (const path of imports.get(file) ?? []) reached.add(path);
  expect([...imports.keys()].filter((file) => !reached.has(file))).toEqual([]);
});
