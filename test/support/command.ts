import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const COMMAND = join(ROOT, 'dist/cli/main.js');

/** Writes files under `dir`. A string or a Buffer is written as it is, anything else as JSON or YAML by its name. */
export function writeFiles(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    const encode = name.endsWith('.json') ? JSON.stringify : stringify;
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), typeof content === 'string' || Buffer.isBuffer(content) ? content : encode(content));
  }
  return dir;
}

/** A new folder that holds `files`. It is removed with all the others when the test run ends. */
export function folder(files = {}) {
  return writeFiles(mkdtempSync(join(process.env.CUSTOMS_TEST_DIR ?? tmpdir(), 'case-')), files);
}

/** Runs the built command to its end. */
export function customs(args, { cwd = ROOT, env = {}, input = '' } = {}) {
  const child = spawn(process.execPath, [COMMAND, ...args], { cwd, env: { ...process.env, ...env } });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  child.stdin.on('error', () => {}).end(input);
  return new Promise((resolve) => child.on('close', (code) => resolve({ code, ...output })));
}
