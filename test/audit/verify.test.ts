import { createHash, generateKeyPairSync } from 'node:crypto';
import { cpSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compactVerify, createLocalJWKSet } from 'jose';
import { describe, expect, test, vi } from 'vitest';
import { Keyring } from '../../src/keys/keyring.js';
import { loadSigningKeys } from '../../src/keys/signing.js';
import { customs, folder, ROOT, writeFiles } from '../support/command.js';
import { calls, editLines, SENT, site } from './site.js';

const [OLD, NEW] = ['o'.repeat(32), 'n'.repeat(32)];
const edit = (lines, index) => lines.splice(index, 1, lines.at(index).replace(/"(allowed|recorded)"/, '"refused"'));

/** What a careful forger does after an edit. */
function relink(lines) {
  for (let index = 1; index < lines.length; index++) {
    const prev = createHash('sha256')
      .update(lines[index - 1])
      .digest('hex');
    lines[index] = JSON.stringify({ ...JSON.parse(lines[index]), seq: index + 1, prev });
  }
  return lines;
}

describe('in a closed log of a checkpoint, six records and a checkpoint, verify finds', () => {
  test.each([
    ['an edit', (lines) => edit(lines, 3), 4, 'record 4 was edited'],
    ['an edit of the first line', (lines) => edit(lines, 0), 1, 'record 1 was edited'],
    ['an edit of the last line', (lines) => edit(lines, -1), 8, 'an edit in record 8'],
    ['an edit with all hashes made anew', (lines) => edit(lines, 3) && relink(lines), 7, 'an edit in records 1 to 7'],
    ['a gap', (lines) => lines.splice(2, 2), 3, 'records 3 to 4 should come before'],
    [
      'a gap with all hashes made anew',
      (lines) => lines.splice(2, 1) && relink(lines),
      6,
      'not what the gateway sealed',
    ],
    ['a reordering', (lines) => lines.splice(2, 2, lines[3], lines[2]), 4, 'record 3 is out of order'],
    ['a repeated line', (lines) => lines.splice(2, 0, lines[2]), 4, 'out of order'],
    ['a cut end', (lines) => lines.splice(-3), 6, 'records 6 to 8 should follow'],
    ['an emptied file', (lines) => lines.splice(0), 1, 'records 1 to 8 should follow'],
    ['a cut beginning', (lines) => lines.splice(0, 2), 1, 'the beginning is cut off'],
    ['an added record', (lines) => lines.push(lines[2]) && relink(lines), 9, 'added after the chain was closed'],
    ['a line of rubbish', (lines) => lines.splice(4, 0, 'null'), 5, 'not a record'],
  ])('%s', async (_, tamper, line, message) => {
    const log = site();
    await log.record(calls(6));
    const [file] = log.named('.jsonl');
    editLines(file, tamper);
    expect((await log.verify()).faults).toContainEqual({ file, line, message: expect.stringContaining(message) });
  });
});

describe('verify finds', () => {
  test.each([
    [0, 'the beginning is cut off'],
    [1, 'there is a gap'],
    [-1, 'the end is cut off'],
  ])('that file %i was deleted', async (index, message) => {
    const log = site({ audit: { rotateSize: '4KiB' } });
    await log.record(calls(40));
    rmSync(log.named('.jsonl').at(index));
    expect((await log.verify()).faults).toMatchObject([{ message: expect.stringContaining(message) }]);
  });

  test.each([
    ['every file of records is gone', (log) => rmSync(log.named('.jsonl')[0]), 'the end is cut off'],
    ['the head is gone', (log) => rmSync(log.named('.head')[0]), 'head is missing'],
    ['the folder is gone', (log) => rmSync(log.dir, { recursive: true }), 'no audit log'],
    ['a file was planted', (log) => cpSync(log.named('.jsonl')[0], join(log.dir, 'more.jsonl')), 'another chain'],
    [
      'the last line was cut in two',
      (log) => truncateSync(log.named('.jsonl')[0], statSync(log.named('.jsonl')[0]).size - 9),
      'has no end',
    ],
    [
      "a checkpoint's seal was put in the head's place",
      (log) => writeFileSync(log.named('.head')[0], log.records()[0].facts.seal),
      'signature is not valid',
    ],
  ])('that %s', async (_, tamper, message) => {
    const log = site();
    await log.record(calls(3));
    tamper(log);
    expect((await log.verify()).faults).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining(message) }),
    );
  });

  test.each([
    ['an edit of the very last record', (log) => editLines(log.named('.jsonl')[0], (lines) => edit(lines, -1))],
    ['its removal', (log) => editLines(log.named('.jsonl')[0], (lines) => lines.pop())],
    ['the removal of the tip', (log) => rmSync(log.named('.tip')[0])],
  ])('after kill -9, before any head was signed, %s', async (_, tamper) => {
    const log = site({ audit: { syncEvery: '1h' } });
    const writer = log.spawn('once');
    await vi.waitFor(() => expect(writer.said).toHaveLength(3), 15_000);
    await writer.kill();
    expect((await log.verify()).faults).toEqual([]);
    tamper(log);
    expect((await log.verify()).faults).toHaveLength(1);
  });

  test('a record that was slipped into the live log', async () => {
    const log = site({ audit: { syncEvery: '20ms' } });
    await (await log.open()).append(SENT);
    editLines(log.named('.jsonl')[0], (lines) => lines.push(lines[1]) && relink(lines));
    await vi.waitFor(async () => expect((await log.verify()).faults).toMatchObject([{ line: 3 }]), 15_000);
  });

  test('a whole log that was made with another secret', async () => {
    const [log, forged] = [site(), site()];
    await Promise.all([log.record(calls(3)), forged.record(calls(2))]);
    rmSync(log.dir, { recursive: true });
    cpSync(forged.dir, log.dir, { recursive: true });
    expect((await log.verify()).faults).toMatchObject([{ message: expect.stringContaining('unknown key') }]);
  });
});

describe('customs audit verify', () => {
  test('passes on a live log, and exits 1 with file and line once it is edited', async () => {
    const log = site();
    const audit = await log.open();
    await Promise.all(calls(3).map((call) => audit.append(call)));
    expect(await log.audit('verify')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('4 records in 1 chain'),
    });
    const [file] = log.named('.jsonl');
    editLines(file, (lines) => edit(lines, 1));
    expect(await log.audit('verify')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(`${file}:2: record 2`),
    });
    expect(JSON.parse((await log.audit('verify', '--json')).stdout)).toMatchObject({
      ok: false,
      faults: [{ line: 2 }],
    });
  });

  test('serves an auditor who has a copy and the public keys, as does any JOSE library', async () => {
    const log = site();
    await log.record(calls(3));
    const jwks = (await log.audit('keys')).stdout;
    const cwd = folder({ 'keys.json': jwks, 'rubbish.json': '{}' });
    cpSync(log.dir, join(cwd, 'copy'), { recursive: true });
    const verify = (keys) => customs(['audit', 'verify', '--dir', 'copy', '--jwks', keys], { cwd });
    expect((await verify('keys.json')).code).toBe(0);
    expect((await verify(join(ROOT, 'test/fixtures/audit-format-1/jwks.json'))).code).toBe(1);
    expect(await verify('rubbish.json')).toMatchObject({ code: 2, stderr: expect.stringContaining('expected a JWKS') });

    const head = readFileSync(log.named('.head')[0], 'utf8').trim();
    const { payload } = await compactVerify(head, createLocalJWKSet(JSON.parse(jwks)));
    expect(JSON.parse(Buffer.from(payload).toString())).toMatchObject({ seq: 5, closed: true });
  });

  test('opens a log of format 1', async () => {
    const cwd = join(ROOT, 'test/fixtures/audit-format-1');
    const { code, stdout } = await customs(['audit', 'verify', '--dir', '.', '--jwks', 'jwks.json', '--json'], { cwd });
    expect([code, JSON.parse(stdout).records]).toEqual([0, 8]);
    const refused = await customs(['audit', 'query', '--dir', '.', '--outcome', 'refused', '--json'], { cwd });
    expect(JSON.parse(refused.stdout)).toMatchObject({ from: 'acme', to: 'planner', reason: 'LOOP_DETECTED' });
  });
});

describe('when keys change', () => {
  test('the log verifies through a new secret, and after the old one is dropped', async () => {
    const log = site({ secret: OLD });
    await log.record(calls(2));
    await log.record(calls(1), { role: 'command' });
    const [idleHead] = log.named('.head').filter((file) => file.includes('.command-'));
    const signedBefore = readFileSync(idleHead, 'utf8');

    log.configure({ secret: NEW, previousSecrets: [OLD], audit: { syncEvery: '20ms' } });
    expect((await log.verify()).faults).toEqual([]);
    const audit = await log.open();
    await vi.waitFor(() => expect(readFileSync(idleHead, 'utf8')).not.toBe(signedBefore), 15_000);
    await audit.close();

    log.configure({ secret: NEW });
    expect(await log.verify()).toMatchObject({ ok: true, chains: [{ closed: true }, { closed: true }] });
    editLines(log.named('.jsonl')[0], (lines) => edit(lines, 1) && relink(lines));
    expect((await log.verify()).ok).toBe(false);
  });

  test('a running gateway takes them without a restart', async () => {
    const log = site({ secret: OLD });
    const audit = await log.open();
    const keyring = new Keyring(NEW, [OLD]);
    audit.useKeys(keyring, loadSigningKeys({ dir: log.home, signingKeys: [] }, keyring));
    await audit.append({ event: 'reload', outcome: 'recorded' });
    log.configure({ secret: NEW });
    await vi.waitFor(async () => expect((await log.verify()).faults).toEqual([]), 15_000);
  });

  test.each([
    ['ec', { namedCurve: 'P-384' }],
    ['ed25519', {}],
    ['rsa', { modulusLength: 2048 }],
  ])('the chain goes on under a key file of type %s', async (type, options) => {
    const log = site();
    await log.record(calls(1));
    const { privateKey } = generateKeyPairSync(type, options);
    writeFiles(log.home, { 'key.pem': privateKey.export({ format: 'pem', type: 'pkcs8' }) });
    log.configure({ signingKeys: ['key.pem'] });
    await log.record(calls(1));
    expect(await log.verify()).toMatchObject({ ok: true, chains: [{ checkpoints: 4 }] });
  });
});
