import { expect, test } from 'vitest';
import { customs, folder } from '../support/command.js';
import { startAnalyzer } from './analyzer.js';

async function scan(input, args = [], files = {}) {
  const result = await customs(['scan', ...args], { cwd: folder(files), input });
  const lines = result.stdout.split('\n').slice(0, -1);
  return { ...result, answers: lines.map((line) => JSON.parse(line)) };
}

test('with no configuration, each line gets the findings of the built-in detectors', async () => {
  const input = '{"text":"😀\u2028ana@example.com"}\r\n\n{"text":"hi"}\n{"text":"2025550143","field":"phone"}';
  expect(await scan(input)).toMatchObject({
    code: 0,
    answers: [
      { findings: [{ kind: 'email', start: 3, end: 18 }] },
      { findings: [] },
      { findings: [] },
      { findings: [{ kind: 'phone', start: 0, end: 10 }] },
    ],
  });
});

test('a bad line is named without being quoted, and the rest is still scanned', async () => {
  const { code, answers, stderr, stdout } = await scan('ana@example.com\n{"text":1}\n{"text":"10.0.0.1"}\n');
  expect(code).toBe(1);
  expect(answers.map(Object.keys)).toEqual([['error'], ['error'], ['findings']]);
  expect(stderr).toMatch(/^line 1: not JSON.*\nline 2: expected/);
  expect(stdout + stderr).not.toContain('ana@');
});

test('--detect chooses the kinds', async () => {
  const input = '{"text":"ana@example.com 10.0.0.1 536-22-1987"}';
  const { answers } = await scan(input, ['--detect', 'ip,ssn']);
  expect(answers[0].findings.map(({ kind }) => kind)).toEqual(['ip', 'ssn']);
  expect(await scan(input, ['--detect', 'mail'])).toMatchObject({ code: 2, stderr: expect.stringContaining('email') });
});

test("the policy's detectors are used", async () => {
  const { url } = await startAnalyzer();
  const { answers } = await scan('{"text":"Dana Wu is EMP-123456"}', [], {
    'customs.yaml': { version: 1, listen: { internal: { address: '127.0.0.1:0' } } },
    'policies/main.yaml': {
      version: 1,
      detectors: { staff: { pattern: 'EMP-\\d{6}' }, person: { presidio: { url } } },
    },
  });
  expect(answers[0].findings).toEqual([
    { kind: 'person', start: 0, end: 7 },
    { kind: 'staff', start: 11, end: 21 },
  ]);
});

test('a configuration that is named but missing is an error', async () => {
  const { code, stderr, stdout } = await scan('{"text":""}', ['--config', 'missing.yaml']);
  expect({ failed: code !== 0, stdout }).toEqual({ failed: true, stdout: '' });
  expect(stderr).toContain('missing.yaml');
});
