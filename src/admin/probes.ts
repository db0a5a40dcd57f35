// What an orchestrator and Prometheus ask. None of it needs a token, and none of it holds content.
import { Router } from 'express';
import type { RunningGateway } from '../gateway/gateway.js';
import { METRICS_CONTENT_TYPE } from '../gateway/telemetry/metrics.js';

export async function readiness({ services: { store, audit }, draining }: RunningGateway) {
  const answers = await store.ping().then(
    () => true,
    () => false,
  );
  return { store: answers, audit: audit.healthy(), accepting: !draining };
}

export function probesOf(running: RunningGateway): Router {
  return Router()
    .get('/healthz', (_req, res) => res.json({ status: 'ok' }))
    .get('/readyz', async (_req, res) => {
      const checks = await readiness(running);
      res.status(Object.values(checks).every(Boolean) ? 200 : 503).json(checks);
    })
    .get('/metrics', async (_req, res) => {
      const { services, setup } = running.current;
      const status = { revision: setup.policy.revision, storeHealthy: (await readiness(running)).store };
      res.type(METRICS_CONTENT_TYPE).send(services.telemetry.metrics(status));
    });
}
