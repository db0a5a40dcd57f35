// The admin listener: probes and metrics, which need no token.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import express from 'express';
import type { AdminListenerConfig } from '../config/listen.js';
import { cannotListen, type RunningGateway } from '../gateway/gateway.js';
import { METRICS_CONTENT_TYPE } from '../gateway/telemetry/metrics.js';

export interface Admin {
  readonly url: string;
  readonly port: number;
  close(): Promise<void>;
}

export async function startAdmin(running: RunningGateway, config: AdminListenerConfig): Promise<Admin> {
  const { store, audit, telemetry } = running.services;
  const storeHealthy = () =>
    store.ping().then(
      () => true,
      () => false,
    );
  const app = express().disable('x-powered-by');
  app.get('/healthz', (_req, res) => res.json({ status: 'ok' }));
  app.get('/readyz', async (_req, res) => {
    const checks = { store: await storeHealthy(), audit: audit.healthy(), accepting: !running.draining };
    res.status(Object.values(checks).every(Boolean) ? 200 : 503).json(checks);
  });
  app.get('/metrics', async (_req, res) => {
    const status = { revision: running.current.setup.policy.revision, storeHealthy: await storeHealthy() };
    res.type(METRICS_CONTENT_TYPE).send(telemetry.metrics(status));
  });

  const server = createServer(app).listen(config.address.port, config.address.host);
  await once(server, 'listening').catch((cause) => Promise.reject(cannotListen('admin', config, cause)));
  const { port } = server.address() as AddressInfo;
  return {
    url: `http://${config.address.host}:${port}`,
    port,
    close: async () => server.close().closeAllConnections(),
  };
}
