// The agent behind every contender. It does as little as it can, and counts the requests that still hold the planted
// address. A send gets a task. A streaming send gets events: all at once, or with a pause before each word if its JSON-RPC
// id is `paced`. They never end if the id is `open`. The id `times N` gets N replies' text in one part.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

const { PORT, PLANTED, REPLY, WORDS } = process.env;
/** In milliseconds. It is long enough for each word to travel alone, as a model's do. */
const PAUSE = 5;
/** A stream that stays open has so many, the planted address among them. */
const OPENING_WORDS = 6;
const counts = { requests: 0, planted: 0 };

const envelope = (result) => `{"jsonrpc":"2.0","id":1,"result":${result}}`;
const parts = (text) => `[{"text":${JSON.stringify(text)}}]`;
const [replyParts, eventParts] = [parts(REPLY), JSON.parse(WORDS).map(parts)];

function task(id, contextId, state, rest = '') {
  return envelope(`{"task":{"id":"${id}","contextId":"${contextId}","status":{"state":"TASK_STATE_${state}"}${rest}}}`);
}

async function stream(res, ends, isPaced) {
  const [id, contextId] = [randomUUID(), randomUUID()];
  const ids = `"taskId":"${id}","contextId":"${contextId}"`;
  const send = (text) => res.write(`data: ${text}\n\n`);
  res.writeHead(200, { 'content-type': 'text/event-stream' });
  send(task(id, contextId, 'WORKING'));
  for (let at = 0; at < (ends ? eventParts.length : OPENING_WORDS); at++) {
    if (isPaced) await sleep(PAUSE);
    send(
      envelope(
        `{"artifactUpdate":{${ids},"append":${at > 0},"artifact":{"artifactId":"a","parts":${eventParts[at]}}}}`,
      ),
    );
  }
  if (!ends) return;
  send(envelope(`{"statusUpdate":{${ids},"status":{"state":"TASK_STATE_COMPLETED"}}}`));
  res.end();
}

function answerAtLength(res, times, streams) {
  const artifact = `{"artifactId":"a","parts":${parts(`${REPLY} `.repeat(times))}}`;
  if (!streams) return res.end(task('t', 'c', 'COMPLETED', `,"artifacts":[${artifact}]`));
  res.writeHead(200, { 'content-type': 'text/event-stream' }).write(`data: ${task('t', 'c', 'WORKING')}\n\n`);
  res.end(`data: ${envelope(`{"artifactUpdate":{"taskId":"t","contextId":"c","artifact":${artifact}}}`)}\n\n`);
}

function answer(_req, res, body) {
  counts.requests++;
  if (body.includes(PLANTED)) counts.planted++;
  const head = body.toString('latin1', 0, 200);
  const [, times] = /"id":"times (\d+)"/.exec(head) ?? [];
  if (times) return answerAtLength(res, Number(times), head.includes('SendStreamingMessage'));
  if (head.includes('SendStreamingMessage'))
    return stream(res, !head.includes('"id":"open"'), head.includes('"id":"paced"'));
  const text = task(randomUUID(), randomUUID(), 'COMPLETED', `,"artifacts":[{"artifactId":"a","parts":${replyParts}}]`);
  res.writeHead(200, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(text) }).end(text);
}

const card = {
  name: 'Bench',
  description: 'Answers at once.',
  version: '1',
  supportedInterfaces: [{ url: `http://127.0.0.1:${PORT}/`, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }],
  capabilities: { streaming: true },
  defaultInputModes: ['text/plain'],
  defaultOutputModes: ['text/plain'],
  skills: [],
};

createServer({ keepAliveTimeout: 600_000 }, (req, res) => {
  if (req.method === 'GET') return res.end(JSON.stringify(req.url === '/counts' ? counts : card));
  const chunks = [];
  req.on('data', (chunk) => chunks.push(chunk)).on('end', () => answer(req, res, Buffer.concat(chunks)));
}).listen({ port: PORT, host: '127.0.0.1', backlog: 4096 });
