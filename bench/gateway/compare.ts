// The gateway beside proxies that read nothing.
import { writeFileSync } from 'node:fs';
import { type Contender, startCustoms, startMiddleware, startNginx, startPipe, stop } from './contenders.js';
import { interleave, type Load, warmUp } from './load.js';
import { markdown, message, records, WORDS } from './messages.js';
import { chart, printTable } from './report.js';

export interface Run {
  readonly agent: Contender;
  readonly rounds: number;
  readonly seconds: number;
  /** Where to write the headline's chart. */
  readonly chart?: string;
}

/** All are started afresh, so that no scenario's memory shows in the next. */
async function compare({ agent, rounds }: Run, title: string, load: Load) {
  const proxies = [await startNginx(agent), await startPipe(agent), await startMiddleware(agent)];
  const started = [
    ...proxies,
    await startCustoms(agent),
    await startCustoms(agent, { redis: true }),
    await startCustoms(agent, { name: 'Customs, with personal', group: 'personal' }),
  ];
  const contenders = [agent, ...started];
  await warmUp(agent, contenders, load.body.length > 10_000 ? undefined : load.body);
  const bursts = await interleave(
    contenders.map((one) => [one, load]),
    agent,
    rounds,
  );
  await stop(...started);

  const [direct, , , middleware] = bursts;
  if (!direct || !middleware) throw new Error('a contender is missing');
  const rows = bursts.map((burst, index) => ({
    ...burst,
    name: contenders[index]?.name ?? '',
    isOurs: index > proxies.length,
  }));
  printTable(
    title,
    [
      '',
      'calls a CPU second',
      "CPU time to the middleware's",
      'calls a second',
      'added p50, ms',
      'added p99, ms',
      'peak MB',
    ],
    rows.map(({ name, perCpuSecond, perSecond, p50, p99, memory }) => {
      const ratio = `${(middleware.perCpuSecond / perCpuSecond).toFixed(2)}×`;
      return [name, perCpuSecond, ratio, perSecond, p50 - direct.p50, p99 - direct.p99, memory];
    }),
  );
  return rows.slice(1);
}

const small = ({ seconds }: Run): Load => ({ body: message(2000), connections: 32, seconds });

export const COMPARISONS = {
  async '2kb'(run: Run) {
    const rows = await compare(run, '2 KB message, 32 connections', small(run));
    const bars = rows.map(({ name, perCpuSecond, isOurs }) => ({ name, value: perCpuSecond, isOurs }));
    if (run.chart) writeFileSync(run.chart, chart('Calls a CPU second, 2 KB message. Only Customs reads it.', bars));
  },
  latency: (run: Run) => compare(run, '2 KB message, about 1,000 calls a second', { ...small(run), pause: 30 }),
  'light-load': (run: Run) =>
    compare(run, '2 KB message, about 250 calls a second', { ...small(run), connections: 8, pause: 30 }),
  '100kb': (run: Run) =>
    compare(run, '100 KB message, 8 connections', { body: message(100_000), connections: 8, seconds: run.seconds }),
  markdown: (run: Run) =>
    compare(run, '100 KB of markdown, 8 connections', {
      body: markdown(100_000),
      connections: 8,
      seconds: run.seconds,
    }),
  data: (run: Run) =>
    compare(run, 'A data part of 100 KB, 8 connections', {
      body: records(100_000),
      connections: 8,
      seconds: run.seconds,
    }),
  '10mb': (run: Run) =>
    compare(run, '10 MB message, 1 connection', {
      body: message(10_000_000),
      connections: 1,
      seconds: 2 * run.seconds,
    }),
  streams: (run: Run) =>
    compare(run, `Streams of ${WORDS.length} words, one an event, 32 connections`, {
      ...small(run),
      body: message(2000, 'SendStreamingMessage', 'paced'),
      seconds: 2 * run.seconds,
    }),
  'streams-at-once': (run: Run) =>
    compare(run, `Streams of ${WORDS.length} words, all events written at once, 32 connections`, {
      ...small(run),
      body: message(2000, 'SendStreamingMessage'),
    }),
};
