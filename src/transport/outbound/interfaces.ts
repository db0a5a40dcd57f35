/** Which of an agent's interfaces a call goes to: the one that needs the least translation. */
import { BINDING_NAMES } from '../../a2a/bindings/registry.js';
import { type AgentInterface, dialectOf, sameWire, type Wire } from '../../a2a/protocol.js';
import type { AgentConfig } from '../../config/agents.js';

function cost(caller: Wire, offered: AgentInterface, tenant: string | undefined): number {
  const ofAnotherTenant = tenant !== undefined && offered.tenant !== undefined && offered.tenant !== tenant;
  const translation = sameWire(caller, offered) ? 0 : dialectOf(caller) === dialectOf(offered) ? 100 : 200;
  // Among equals, 1.0 holds more than 0.3.
  const loss = (offered.version === '1.0' ? 0 : BINDING_NAMES.length) + BINDING_NAMES.indexOf(offered.binding);
  return (ofAnotherTenant ? 1000 : 0) + translation + loss;
}

/** `tenant` is the one that the caller named. */
export function chooseInterface(caller: Wire, interfaces: readonly AgentInterface[], tenant?: string) {
  return interfaces.toSorted((one, other) => cost(caller, one, tenant) - cost(caller, other, tenant)).at(0);
}

/** The tenant that the agent will see. 0.3 has none, so there a caller's word must not open a scope of its own. */
export function tenantAt(chosen: AgentInterface | undefined, asked: string | undefined): string {
  return chosen?.tenant || (chosen?.version === '1.0' && asked) || '';
}

/** The URL that is dialled. A gRPC address with no scheme has TLS, unless the agent's configured `url` has none. */
export function urlOfInterface({ url, binding }: AgentInterface, agent: AgentConfig | undefined): URL {
  if (binding !== 'grpc' || /^https?:\/\//i.test(url)) return new URL(url);
  const address = url.replace(/^(?:grpcs?:\/\/|dns:(?:\/\/\/)?)/i, '');
  const plain = agent?.url?.startsWith('http:') && !/^grpcs:|:443$/i.test(url);
  return new URL(`${plain ? 'http' : 'https'}://${address}`);
}
