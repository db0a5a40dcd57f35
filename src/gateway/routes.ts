// What a listener serves beside agents' calls and cards.
import type { ServerResponse } from 'node:http';
import { Router } from 'express';
import type { Side } from '../party.js';
import { RESOURCE_METADATA_PATH, resourceMetadata } from '../trust/authority/metadata.js';
import { readJsonBody } from './listeners/body.js';
import { connectionOf } from './listeners/connection.js';
import { answerPlainly } from './plain-route.js';
import { relayPush } from './push/relay-push.js';
import { type Gateway, listenerOn } from './services.js';

/** The router is bare: its requests and responses are Node's own, with `params`. */
export function routesOf(side: Side, current: () => Gateway): Router {
  const routes = Router();

  routes.get('/.well-known/jwks.json', (_req, res) => sendPublic(res, current().setup.signingKeys.jwks));

  routes.get(`${RESOURCE_METADATA_PATH}{/*rest}`, (req, res) => {
    const { services, setup } = current();
    const [path = ''] = req.url.slice(RESOURCE_METADATA_PATH.length).split('?');
    sendPublic(res, resourceMetadata(setup.config, side, listenerOn(services, side).url + path));
  });

  routes.post('/push/:id', (req, res) => {
    const gateway = current();
    const connection = connectionOf(req, side);
    const read = () => readJsonBody(req, { limits: gateway.setup.config.limits, inFlight: gateway.services.inFlight });
    return answerPlainly(gateway, connection, 'push', res, async (ledger) => {
      await relayPush(gateway, ledger, { id: req.params.id, headers: connection.headers, read });
      res.writeHead(200, { 'content-length': 0 }).end();
    });
  });

  return routes;
}

function sendPublic(res: ServerResponse, document: object): void {
  res.writeHead(200, { 'content-type': 'application/json', 'cache-control': 'public, max-age=60' });
  res.end(JSON.stringify(document));
}
