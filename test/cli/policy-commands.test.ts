import { describe, expect, test } from 'vitest';
import { customs, folder } from '../support/command.js';
import { OPEN_POLICY } from '../support/gateway.js';

const FILES = {
  'customs.yaml': {
    version: 1,
    listen: { internal: { address: '127.0.0.1:0' } },
    agents: {
      planner: { side: 'internal', identity: { apiKey: 'the-key-of-planner' } },
      acme: { side: 'external', url: 'http://127.0.0.1:1' },
    },
  },
  'policies/policy.yaml': {
    ...OPEN_POLICY,
    calls: [
      ...OPEN_POLICY.calls,
      { id: 'job', caller: 'any', callee: 'any', when: 'has(metadata.job)', handoff: { require: 'intent' } },
    ],
    flows: [{ id: 'mask', from: 'own', to: { side: 'external' }, redact: [{ detect: 'email', with: 'mask' }] }],
  },
};

const testing = (expectation, ...args) => {
  const tests = expectation
    ? [{ name: 'a <test>', caller: 'planner', callee: 'acme', message: 'a@example.com', expect: expectation }]
    : [];
  return customs(['test', ...args], { cwd: folder({ ...FILES, 'policies/policy.test.yaml': { tests } }) });
};

describe('test', () => {
  test('passes what holds, and names the rule that no test covers', async () => {
    expect(await testing({ message: '[EMAIL]' })).toMatchObject({ code: 0, stdout: expect.stringContaining('job') });
    expect((await testing({ message: '[EMAIL]' }, '--min-coverage', '100')).code).toBe(1);
  });

  test('reports a failure, as JUnit too', async () => {
    const { code, stdout } = await testing('CALL_DENIED', '--junit', '-');
    expect([code, stdout]).toEqual([1, expect.stringMatching(/<testcase name="a &\S+test.+<failure/s)]);
  });

  test.each([
    ['no tests', undefined],
    ['an expectation that checks nothing', {}],
    ['a value said to be lacking that was never sent', { message: { lacks: 'b@example.com' } }],
  ])('fails for %s', async (_name, expectation) => {
    expect((await testing(expectation)).code).toBe(1);
  });
});

describe('explain', () => {
  const explaining = (...args) => customs(['explain', '--offline', ...args], { cwd: folder(FILES) });

  test('shows the tiers, each rule, and the message before and after', async () => {
    const { stdout } = await explaining('planner', 'acme', 'a@example.com');
    expect(stdout).toMatch(/acme \(untrusted\).+unmatched +job.+applied +mask.+a@example.com.+\[EMAIL\]/s);
  });

  test('judges a handoff as the gateway does', async () => {
    expect((await explaining('planner', 'acme', 'go', '--metadata', '{"job":1}')).stdout).toMatch(
      /HANDOFF_INVALID.+intent is missing/s,
    );
  });

  test('suggests the name that was meant', async () => {
    expect(await explaining('planer', 'acme')).toMatchObject({ code: 2, stderr: expect.stringContaining('planner') });
  });
});
