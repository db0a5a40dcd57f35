import { once } from 'node:events';
import { connect as connectHttp2, createSecureServer } from 'node:http2';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { certificateAuthority } from '../support/certificates.js';
import { configure, dialerFor, failureOf, listen } from '../trust/setting.js';

const hello = (_request, response) => response.end('hello');
/** Only Linux answers on all of 127.0.0.0/8 without being told to. */
const withSecondAddress = test.runIf(process.platform === 'linux');
const DENIED = { reason: 'EGRESS_DENIED' };

async function get(dialer, url, destination = {}) {
  const request = { url: new URL(url), chosenBy: 'agent', maxBytes: 1000, timeout: 20_000, ...destination };
  return (await dialer.fetch(request)).body.toString();
}

describe('the egress rule', () => {
  test('a configured agent may be private, but another origin that its card names may not', async () => {
    const [own, further, other] = [await listen(hello), await listen(hello), await listen(hello)];
    const config = configure({ agents: { a: { side: 'internal', url: own.origin, origins: further.origin } } });
    const [dialer, agent] = [dialerFor(config), config.agents.a];
    expect(await get(dialer, own.origin, { agent })).toBe('hello');
    expect(await get(dialer, further.origin, { agent })).toBe('hello');
    await expect(get(dialer, other.origin, { agent })).rejects.toMatchObject(DENIED);
    await expect(dialer.connect({ url: new URL(other.origin), agent, chosenBy: 'agent' })).rejects.toMatchObject(
      DENIED,
    );
    expect(other.sockets).toEqual([]);
  });

  test.each(['127.0.0.1', '127.1', '0x7f000001', '2130706433', '[::ffff:127.0.0.1]', 'inside.test'])(
    'an unlisted agent at %s gets no connection',
    async (host) => {
      const server = await listen(hello);
      const dialer = dialerFor(configure(), { 'inside.test': ['127.0.0.1'] });
      await expect(get(dialer, `http://${host}:${server.port}`)).rejects.toMatchObject(DENIED);
      expect(server.sockets).toEqual([]);
    },
  );

  withSecondAddress(
    'of several answers only the allowed are dialled, and a changed answer is judged again',
    async () => {
      const forbidden = await listen(hello);
      const closing = (_request, response) => response.setHeader('connection', 'close').end('allowed');
      await listen(closing, { host: '127.0.0.2', port: forbidden.port });
      const answers = [['127.0.0.1', '127.0.0.2'], ['127.0.0.1']];
      const dialer = dialerFor(configure({ egress: { allow: '127.0.0.2' } }), { 'shifty.test': () => answers.shift() });
      expect(await get(dialer, `http://shifty.test:${forbidden.port}`)).toBe('allowed');
      await expect(get(dialer, `http://shifty.test:${forbidden.port}`)).rejects.toMatchObject(DENIED);
      expect(forbidden.sockets).toEqual([]);
    },
  );

  test("a connection that was opened for the operator's URL serves nobody else", async () => {
    const server = await listen(hello);
    const dialer = dialerFor(configure());
    expect(await get(dialer, server.origin, { chosenBy: 'operator' })).toBe('hello');
    await expect(get(dialer, server.origin)).rejects.toMatchObject(DENIED);
  });

  withSecondAddress("only an internal caller's webhook may be on its own host", async () => {
    const [own, hook] = [await listen(hello), await listen(hello)];
    const elsewhere = await listen(hello, { host: '127.0.0.2' });
    const agents = { ours: { side: 'internal', url: own.origin }, theirs: { side: 'external', url: own.origin } };
    const config = configure({ agents });
    const dialer = dialerFor(config);
    const by = (name) => ({ agent: config.agents[name], chosenBy: 'subscriber' });
    expect(await get(dialer, hook.origin, by('ours'))).toBe('hello');
    await expect(get(dialer, elsewhere.origin, by('ours'))).rejects.toMatchObject(DENIED);
    await expect(dialer.check({ url: new URL(hook.origin), ...by('theirs') })).rejects.toMatchObject(DENIED);
    await expect(dialer.check({ url: new URL('file:///hook'), ...by('ours') })).rejects.toMatchObject(DENIED);
  });
});

test('a webhook whose name does not resolve yet may be registered, and is judged when it is dialled', async () => {
  const server = await listen(hello);
  const names = {};
  const dialer = dialerFor(configure(), names);
  const webhook = { url: new URL(`http://late.test:${server.port}`), chosenBy: 'subscriber' };
  await dialer.check(webhook);
  names['late.test'] = ['127.0.0.1'];
  await expect(get(dialer, webhook.url, webhook)).rejects.toMatchObject(DENIED);
});

test('calls to one agent do not wait for each other', async () => {
  const waiting = [];
  const server = await listen((_request, response) => {
    if (waiting.push(response) === 200) for (const one of waiting) one.end('hello');
  });
  const config = configure({ agents: { a: { side: 'internal', url: server.origin } } });
  const dialer = dialerFor(config);
  const calls = Array.from({ length: 200 }, () => get(dialer, server.origin, { agent: config.agents.a }));
  expect(await Promise.all(calls)).toEqual(Array(200).fill('hello'));
});

test('a connection is used again once its request has ended, however that ended, and never before', async () => {
  const server = await listen((request, response) => request.url !== '/hang' && response.end('hello'));
  const config = configure({ agents: { a: { side: 'internal', url: server.origin } } });
  const pool = dialerFor(config).dispatcher({ url: new URL(server.origin), chosenBy: 'agent', agent: config.agents.a });
  const ask = async (path, options) => {
    const text = await (await pool.request({ path, method: 'GET', ...options })).body.text();
    await sleep(20);
    return text;
  };
  expect([await ask('/'), await ask('/'), server.sockets.length]).toEqual(['hello', 'hello', 1]);
  await expect(ask('/', { headers: { 'no name': 'x' } })).rejects.toMatchObject({ code: 'UND_ERR_INVALID_ARG' });
  expect([await ask('/'), server.sockets.length]).toEqual(['hello', 1]);

  const leaving = new AbortController();
  const hanging = ask('/hang', { signal: leaving.signal });
  expect([await ask('/'), await ask('/'), server.sockets.length]).toEqual(['hello', 'hello', 2]);
  leaving.abort();
  await expect(hanging).rejects.toMatchObject({ name: 'AbortError' });
  expect(await Promise.all([ask('/'), ask('/')])).toEqual(['hello', 'hello']);
});

test('a pool that makes way for other origins still finishes its call', async () => {
  const server = await listen(() => {});
  const dialer = dialerFor(configure({ egress: { allow: '127.0.0.1' } }));
  const pool = dialer.dispatcher({ url: new URL(server.origin), chosenBy: 'agent' });
  const call = get(dialer, server.origin);
  const [, response] = await once(server.server, 'request');
  for (let n = 0; n < 600; n++)
    dialer.dispatcher({ url: new URL(`http://never-dialled-${n}.test`), chosenBy: 'agent' });
  await expect(pool.request({ path: '/', method: 'GET' })).rejects.toMatchObject({ code: 'UND_ERR_DESTROYED' });
  response.end('late');
  expect(await call).toBe('late');
});

describe('TLS', () => {
  const ca = certificateAuthority();
  const ours = ca.issue('gateway');
  const files = { 'ca.pem': ca.cert, 'cert.pem': ours.cert, 'key.pem': ours.key };
  const tls = { ca: 'ca.pem', cert: 'cert.pem', key: 'key.pem' };
  const demanding = { ...ca.issue('agent'), ca: ca.cert, requestCert: true };
  const whoCalls = (request, response) => response.end(request.socket.getPeerCertificate().subject.CN);

  test("an agent's CA and our certificate are used at its origins alone", async () => {
    const [own, other] = [await listen(whoCalls, { tls: demanding }), await listen(whoCalls, { tls: demanding })];
    const agents = { a: { side: 'external', url: own.origin, tls }, b: { side: 'external', url: own.origin } };
    const config = configure({ agents, egress: { allow: '127.0.0.1' } }, files);
    const dialer = dialerFor(config);
    expect(await get(dialer, own.origin, { agent: config.agents.a })).toBe('gateway');
    const untrusted = { reason: 'UPSTREAM_FAILED', detail: 'SELF_SIGNED_CERT_IN_CHAIN' };
    await expect(get(dialer, other.origin, { agent: config.agents.a })).rejects.toMatchObject(untrusted);
    await expect(get(dialer, own.origin, { agent: config.agents.b })).rejects.toMatchObject(untrusted);
  });

  test('a certificate for another name is refused', async () => {
    const server = await listen(hello, { tls: ca.issue('agent', { names: ['other.test'] }) });
    const config = configure({ agents: { a: { side: 'external', url: server.origin, tls } } }, files);
    const dialer = dialerFor(config);
    const refusal = await failureOf(() => get(dialer, server.origin, { agent: config.agents.a }));
    expect(refusal.detail).toBe('ERR_TLS_CERT_ALTNAME_INVALID');
    // It would wait for a request that still counted as open.
    await expect(dialer.close()).resolves.toBeUndefined();
  });

  test('a connection for gRPC speaks HTTP/2, with the same certificates', async () => {
    const server = createSecureServer(demanding, whoCalls).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => server.close());
    const url = new URL(`https://127.0.0.1:${server.address().port}`);
    const config = configure({ agents: { a: { side: 'external', url: url.href, tls } } }, files);
    const socket = await dialerFor(config).connect({ url, agent: config.agents.a, chosenBy: 'agent' });
    const session = connectHttp2(url, { createConnection: () => socket });
    onTestFinished(() => session.destroy());
    expect(String(await session.request().toArray())).toBe('gateway');
  });
});

describe('a corporate proxy', () => {
  /** Whatever is asked for, it leads to `port` on this machine. */
  async function proxyTo(port) {
    const proxy = await listen(hello);
    const tunnels = [];
    proxy.server.on('connect', (request, client) => {
      tunnels.push(request.url);
      if (request.headers['proxy-authorization'] !== `Basic ${btoa('customs:p@ss')}`) {
        return client.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
      }
      const onward = connect(port, '127.0.0.1').on('error', () => client.destroy());
      client.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
      client.pipe(onward).pipe(client);
    });
    return { tunnels, origin: proxy.origin, url: `http://customs:p%40ss@127.0.0.1:${proxy.port}` };
  }

  test('carries TLS to a configured agent, by its name', async () => {
    const ca = certificateAuthority();
    const server = await listen(hello, { tls: ca.issue('acme', { names: ['acme.test'] }) });
    const proxy = await proxyTo(server.port);
    const acme = { side: 'external', url: 'https://acme.test', tls: { ca: 'ca.pem' } };
    const config = configure({ agents: { acme }, egress: { proxy: proxy.url } }, { 'ca.pem': ca.cert });
    expect(await get(dialerFor(config), acme.url, { agent: config.agents.acme })).toBe('hello');
    expect(proxy.tunnels).toEqual(['acme.test:443']);
  });

  test("is given an unlisted agent's checked address, and never a forbidden one", async () => {
    const proxy = await proxyTo((await listen(hello)).port);
    const names = { 'fine.test': ['127.0.0.2'], 'inside.test': ['127.0.0.1'] };
    const egress = { proxy: proxy.url, allow: '127.0.0.2' };
    const dialer = dialerFor(configure({ egress }), names);
    expect(await get(dialer, 'http://fine.test')).toBe('hello');
    await expect(get(dialer, 'http://inside.test')).rejects.toMatchObject(DENIED);
    await get(dialerFor(configure({ egress: { ...egress, unsafeProxyResolves: true } })), 'http://fine.test');
    expect(proxy.tunnels).toEqual(['127.0.0.2:80', 'fine.test:80']);
  });

  test('is passed by for internal agents and for `noProxy`', async () => {
    const server = await listen(hello);
    const proxy = await proxyTo(server.port);
    const egress = { proxy: proxy.url, allow: '127.0.0.1', noProxy: '.near.test' };
    const config = configure({ agents: { a: { side: 'internal', url: server.origin } }, egress });
    const dialer = dialerFor(config, { 'bot.near.test': ['127.0.0.1'] });
    await get(dialer, server.origin, { agent: config.agents.a });
    await get(dialer, `http://bot.near.test:${server.port}`);
    expect([server.requests.length, proxy.tunnels]).toEqual([2, []]);
  });

  test('that refuses the tunnel is named as the cause', async () => {
    const server = await listen(hello);
    const dialer = dialerFor(configure({ egress: { proxy: (await proxyTo(server.port)).origin } }));
    await expect(get(dialer, server.origin, { chosenBy: 'operator' })).rejects.toMatchObject({ detail: 'PROXY_407' });
  });
});

describe('fetching a document', () => {
  const redirectTo = (location) => (_request, response) => response.writeHead(302, { location }).end();
  const operator = { chosenBy: 'operator', credentials: { authorization: 'Bearer ours' } };

  test('a redirect passes the egress rule, and takes no credential to another origin', async () => {
    const second = await listen(hello);
    const first = await listen(redirectTo(second.origin));
    await expect(get(dialerFor(configure()), first.origin, operator)).rejects.toMatchObject(DENIED);
    expect(second.sockets).toEqual([]);
    expect(await get(dialerFor(configure({ egress: { allow: '127.0.0.1' } })), first.origin, operator)).toBe('hello');
    expect([first, second].map(({ requests }) => requests[0].headers.authorization)).toEqual([
      'Bearer ours',
      undefined,
    ]);
  });

  test.each([
    ['redirects without end', redirectTo('/again'), {}, 'too many redirects'],
    ['too much', (_request, response) => response.end('x'.repeat(1001)), {}, 'over 1000 bytes'],
    ['a body that never ends', (_request, response) => response.write('x'), { timeout: 50 }, 'no answer within 50 ms'],
    [
      'too much once it is unpacked',
      (_request, response) => response.setHeader('content-encoding', 'gzip').end(gzipSync('x'.repeat(9000))),
      {},
      'ERR_BUFFER_TOO_LARGE',
    ],
  ])('a server that gives %s is given up on', async (_, handler, limits, detail) => {
    const server = await listen(handler);
    await expect(get(dialerFor(configure()), server.origin, { ...operator, ...limits })).rejects.toMatchObject({
      detail,
    });
  });
});
