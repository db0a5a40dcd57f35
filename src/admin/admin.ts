// The admin listener: probes and metrics, which need no token; the API, which does; and the console, which calls it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer, Server as TlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import express, { type Express } from 'express';
import type { Config } from '../config/config.js';
import type { AdminListenerConfig } from '../config/listen.js';
import { cannotListen, type RunningGateway } from '../gateway/gateway.js';
import { urlOfListener } from '../gateway/listeners/listener.js';
import { readTls } from '../gateway/listeners/port.js';
import { apiOf } from './api/api.js';
import { probesOf } from './probes.js';

export interface Admin {
  readonly url: string;
  readonly port: number;
  close(): Promise<void>;
}

const CONSOLE = fileURLToPath(new URL('console', import.meta.url));

/** The page runs its own script alone, and can reach nothing but this listener. */
const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
};

function appOf(running: RunningGateway): Express {
  return express()
    .disable('x-powered-by')
    .disable('etag')
    .set('env', 'production')
    .use((_req, res, next) => {
      res.set(HEADERS);
      next();
    })
    .use(probesOf(running))
    .use('/api', apiOf(running))
    .use(express.static(CONSOLE, { cacheControl: false }));
}

export async function startAdmin(running: RunningGateway, config: AdminListenerConfig): Promise<Admin> {
  const tls = ({ listen, dir }: Config) => {
    const files = listen.admin?.tls ?? config.tls;
    return files && { ...readTls(files, dir), requestCert: files.clientCa !== undefined };
  };
  const options = tls(running.current.setup.config);
  const server = options ? createTlsServer(options, appOf(running)) : createServer(appOf(running));
  running.onReload((next) => server instanceof TlsServer && server.setSecureContext(tls(next) ?? {}));
  server.listen(config.address.port, config.address.host);
  await once(server, 'listening').catch((cause) => Promise.reject(cannotListen('admin', config, cause)));
  const { port } = server.address() as AddressInfo;
  return { url: urlOfListener(config, port), port, close: async () => server.close().closeAllConnections() };
}
