import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { appendFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { newId, timeOfId } from '../../src/audit/id.js';
import { calls, editLines, linesIn, SENT, site } from './site.js';

const soon = (check) => vi.waitFor(check, { timeout: 15_000, interval: 20 });
const chainsOf = (log) => new Set(log.records().map(({ replica }) => replica));
const requests = (log) => log.records().filter(({ event }) => event === 'request');

describe('a record', () => {
  test.each(['interval', 'always'])('is in the file when append resolves, with sync: %s', async (sync) => {
    const log = site({ audit: { sync } });
    const audit = await log.open();
    const ids = Array.from({ length: 20 }, () => newId());
    for (const id of ids.slice(0, 3)) await audit.append({ ...SENT, id });
    await Promise.all(ids.slice(3).map((id) => audit.append({ ...SENT, id })));
    expect(requests(log).map(({ id }) => id)).toEqual(ids);
    expect(requests(log)[0]).toMatchObject({ v: 1, ...SENT, rules: [], changes: [] });
  });

  test('holds the SHA-256 of the line before it', async () => {
    const log = site();
    await log.record([{ ...SENT, from: 'Zoë \ud800\n' }]);
    const [, line, next] = linesIn(log.named('.jsonl')[0]);
    expect(JSON.parse(next).prev).toBe(createHash('sha256').update(line).digest('hex'));
    expect((await log.verify()).ok).toBe(true);
  });

  test('takes no field that the format does not have', async () => {
    const log = site();
    await log.record([{ ...SENT, message: 'ana@example.com', seq: 99 }]);
    expect(requests(log)[0].seq).toBe(2);
    expect(JSON.stringify(log.records())).not.toContain('ana@');
  });

  test('keeps the count of very many changes, though not every path', async () => {
    const log = site();
    const changes = Array.from({ length: 5000 }, (_, at) => ({
      action: 'mask',
      kind: 'ssn',
      path: `[${at}]`,
      count: 2,
    }));
    await log.record([{ ...SENT, changes }]);
    expect(requests(log)[0].changes).toHaveLength(501);
    expect(requests(log)[0].changes.at(-1)).toEqual({ action: 'mask', kind: 'ssn', path: '*', count: 9000 });
  });

  test('reaches subscribers and stdout, whatever another subscriber does', async () => {
    const log = site({ audit: { stdout: true } });
    const stdout = new PassThrough();
    const audit = await log.open({ stdout });
    const seen = [];
    audit.subscribe(() => JSON.parse('{'));
    const unsubscribe = audit.subscribe((record) => seen.push(record));
    await audit.append(SENT);
    unsubscribe();
    await audit.close();
    expect(seen).toEqual(requests(log));
    expect(String(stdout.read())).toBe(`${linesIn(log.named('.jsonl')[0]).join('\n')}\n`);
  });

  test('is written if it came before close, and refused after', async () => {
    const log = site();
    const audit = await log.open();
    await Promise.all([audit.append(SENT), audit.close()]);
    await expect(audit.append(SENT)).rejects.toMatchObject({ reason: 'UNAVAILABLE' });
    expect(requests(log)).toHaveLength(1);
  });

  test('has an id that sorts by time', () => {
    const times = [0, 65_535, 65_536, 1_800_000_000_000];
    expect(times.map(newId).sort().map(timeOfId)).toEqual(times);
    expect(newId()).toMatch(/^[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/);
  });
});

describe('a chain', () => {
  test('goes on after a restart', async () => {
    const log = site();
    await log.record(calls(2));
    await log.record(calls(2));
    expect(log.records().map(({ seq }) => seq)).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
    expect(await log.verify()).toMatchObject({ ok: true, chains: [{ closed: true }] });
  });

  test('keeps every confirmed record through kill -9, and goes on past a torn line and a stale lock', async () => {
    const log = site({ audit: { rotateSize: '16KiB' } });
    const writer = log.spawn('busy');
    await soon(() => expect(writer.said.length).toBeGreaterThan(200));
    await writer.kill();
    expect(requests(log).map(({ id }) => id)).toEqual(expect.arrayContaining(writer.said));
    appendFileSync(log.named('.jsonl').at(-1), '{"v":1,"id":"01');
    expect(await log.verify()).toMatchObject({ ok: true, chains: [{ closed: false }] });

    await log.record(calls(1));
    expect(chainsOf(log).size).toBe(1);
    expect(log.records().filter(({ facts }) => facts?.cause === 'crash')).toHaveLength(1);
    expect(await log.verify()).toMatchObject({ ok: true, chains: [{ closed: true, notes: [] }] });
  });

  test('is never shared: three processes and a command write to one folder, which verifies all the while', async () => {
    const log = site({ audit: { rotateSize: '32KiB', syncEvery: '20ms', checkpointEvery: '50ms' } });
    await log.record([]);
    const writers = [log.spawn('busy'), log.spawn('busy'), log.spawn('busy')];
    await soon(() => expect(Math.min(...writers.map(({ said }) => said.length))).toBeGreaterThan(30));
    await log.record(calls(3), { role: 'command' });
    for (let round = 0; round < 5; round++) expect((await log.verify()).faults).toEqual([]);
    await Promise.all(writers.map(({ kill }) => kill()));
    expect(chainsOf(log).size).toBe(4);
    expect((await log.verify()).faults).toEqual([]);
  });

  test('that another container holds is taken only when its lease has lapsed', async () => {
    const log = site();
    await log.record([]);
    const [lock] = log.named('.lock-1');
    writeFileSync(lock, 'another-container\n1\n1');
    const second = await log.open();
    expect(chainsOf(log).size).toBe(2);
    utimesSync(lock, new Date(0), new Date(0));
    await log.record([]);
    await second.close();
    expect(chainsOf(log).size).toBe(2);
  });

  test('that was taken over during a long pause is left to its new holder', async () => {
    const log = site({ audit: { syncEvery: '20ms' } });
    const audit = await log.open();
    writeFileSync(log.named('.lock-1')[0].replace(/1$/, '2'), 'another-container\n1\n1');
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000 });
    onTestFinished(() => vi.useRealTimers());
    await soon(() => audit.append(SENT));
    expect(requests(log).map(({ seq }) => seq)).toEqual([expect.any(Number)]);
    expect(chainsOf(log).size).toBe(2);
    expect((await log.verify()).faults).toEqual([]);
  });

  test('whose end was cut while the gateway was down is not signed again', async () => {
    const log = site();
    await log.record(calls(3));
    const [file] = log.named('.jsonl');
    editLines(file, (lines) => lines.splice(-2));
    await log.record(calls(1));
    expect(chainsOf(log).size).toBe(2);
    expect((await log.verify()).faults).toMatchObject([{ file, line: 4 }]);
  });
});

describe('when the log cannot be written', () => {
  // A limit on file size gives what a full disk gives, a write that stops half-way, and can be lifted again.
  test.skipIf(spawnSync('prlimit', ['--version']).error)('calls are refused until there is room', async () => {
    const log = site({ audit: { syncEvery: '20ms' } });
    const writer = log.spawn('busy');
    const limit = (bytes) => execFileSync('prlimit', [`--pid=${writer.pid}`, `--fsize=${bytes}:`]);
    await soon(() => expect(writer.said.length).toBeGreaterThan(9));
    limit(statSync(log.named('.jsonl')[0]).size + 20_001);
    await soon(() => expect(writer.said.slice(-30)).toEqual(Array(30).fill('UNAVAILABLE healthy=false')));
    limit('unlimited');
    await soon(() => expect(timeOfId(writer.said.at(-1))).toBeDefined());
    await writer.kill();

    const confirmed = writer.said.filter(timeOfId);
    const recorded = requests(log).map(({ id }) => id);
    expect(recorded.slice(0, confirmed.length)).toEqual(confirmed);
    expect((await log.verify()).faults).toEqual([]);
  });

  test('it becomes healthy again with no call to try it', async () => {
    const log = site({ audit: { syncEvery: '20ms' } });
    const audit = await log.open();
    rmSync(log.dir, { recursive: true });
    writeFileSync(log.dir, 'in the way');
    await expect(audit.append(SENT)).rejects.toMatchObject({ reason: 'UNAVAILABLE', status: 503 });
    expect(audit.healthy()).toBe(false);
    rmSync(log.dir);
    await soon(() => expect(audit.healthy()).toBe(true));
    await audit.append(SENT);
    expect(requests(log)).toHaveLength(1);
  });

  test.each([
    ['file', (log) => rmSync(log.named('.jsonl')[0])],
    ['folder', (log) => rmSync(log.dir, { recursive: true })],
  ])('a deleted %s loses no later record, and verify tells of the earlier ones', async (_, remove) => {
    const log = site();
    const audit = await log.open();
    await audit.append(SENT);
    remove(log);
    await audit.append({ ...SENT, to: 'later' });
    expect(requests(log)).toMatchObject([{ to: 'later' }]);
    await audit.close();
    expect((await log.verify()).faults).toMatchObject([{ message: expect.stringContaining('records 1 to 2') }]);
  });

  test('a file that was moved away is not written to for long', async () => {
    const log = site({ audit: { syncEvery: '20ms' } });
    await log.open();
    renameSync(log.named('.jsonl')[0], join(log.home, 'moved'));
    await soon(() => expect(log.named('.jsonl')).toHaveLength(1));
  });
});

describe('rotation and retention', () => {
  const DAY = 86_400_000;
  const daysAgo = (days) => ({ clock: () => Date.now() - days * DAY });

  test('a file is closed with a checkpoint at its size', async () => {
    const log = site({ audit: { rotateSize: '4KiB' } });
    await log.record(calls(40));
    expect(log.named('.jsonl').length).toBeGreaterThan(2);
    for (const file of log.named('.jsonl')) expect(JSON.parse(linesIn(file).at(-1)).event).toBe('checkpoint');
    expect((await log.verify()).ok).toBe(true);
  });

  test('a file is closed at its age, also across a restart', async () => {
    const log = site({ audit: { syncEvery: '20ms' } });
    await log.record(calls(1), daysAgo(2));
    await log.open();
    await soon(() => expect(log.named('.jsonl')).toHaveLength(2));
  });

  test('retention deletes old files, and verify tells that from one more being deleted', async () => {
    const log = site({ audit: { rotateSize: '4KiB' } });
    await log.record(calls(40), daysAgo(40));
    await log.record(calls(40).map((call) => ({ ...call, to: 'recent' })));
    const [oldest] = log.named('.jsonl');
    log.configure({ audit: { syncEvery: '20ms', retention: '30d' } });
    const audit = await log.open();
    await soon(() => expect(log.named('.jsonl')).not.toContain(oldest));
    await audit.close();
    expect(requests(log).filter(({ to }) => to === 'recent')).toHaveLength(40);
    expect(await log.audit('verify')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('retention has removed'),
    });
    rmSync(log.named('.jsonl')[0]);
    expect((await log.verify()).faults).toMatchObject([{ message: expect.stringContaining('not by retention') }]);
  });

  test('a forged date does not get a file deleted', async () => {
    const log = site({ audit: { rotateSize: '4KiB' } });
    await log.record(calls(40));
    const files = log.named('.jsonl');
    editLines(files[0], (lines) => lines.push(lines.pop().replace(/"time":"\d{4}/, '"time":"2001')));
    log.configure({ audit: { syncEvery: '20ms', checkpointEvery: '1ms', retention: '30d' } });
    const audit = await log.open();
    await audit.append(SENT);
    await soon(() => expect(log.records().at(-1).facts?.cause).toBe('interval'));
    await audit.close();
    expect(log.named('.jsonl')).toEqual(files);
  });

  test('the chain of a replica that never came back expires too', async () => {
    const log = site({ audit: { replica: 'old-pod' } });
    await log.record(calls(3), daysAgo(40));
    log.configure({ audit: { replica: 'new-pod', syncEvery: '20ms', retention: '30d' } });
    await log.open();
    await soon(() => expect(log.named('').join()).not.toContain('old-pod'));
    expect(await log.verify()).toMatchObject({ ok: true, chains: [{ closed: false }] });
  });
});
