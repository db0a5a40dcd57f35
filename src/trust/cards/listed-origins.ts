// A listed agent's origin is that agent, however a URL spells it: `/via` is no way round an agent's rules.
import { type AgentConfig, configuredOrigins } from '../../config/agents.js';
import { Refusal } from '../../refusal.js';
import { isLocalhost } from '../addresses.js';

interface Resident {
  readonly name: string;
  /** The path of its `url`, ending in a slash. */
  readonly folder: string;
}

/** The same for either scheme, for a host with a final dot, and for each name of this machine. */
function siteOf(url: URL): string {
  return `${isLocalhost(url) ? 'localhost' : url.hostname.replace(/\.$/, '')}:${url.port}`;
}

function folderOf({ pathname }: URL): string {
  return pathname.replace(/(\/\.well-known)?\/[^/]*\.json$/, '').replace(/\/?$/, '/');
}

export class ListedOrigins {
  /** The longest folder first. */
  readonly #residents = new Map<string, Resident[]>();

  constructor(agents: Readonly<Record<string, AgentConfig>>) {
    for (const [name, agent] of Object.entries(agents)) {
      const folder = agent.url === undefined ? '/' : folderOf(new URL(agent.url));
      for (const site of new Set(configuredOrigins(agent).map((origin) => siteOf(new URL(origin))))) {
        const residents = [...(this.#residents.get(site) ?? []), { name, folder }];
        this.#residents.set(
          site,
          residents.sort((a, b) => b.folder.length - a.folder.length),
        );
      }
    }
  }

  has(url: URL): boolean {
    return this.#residents.has(siteOf(url));
  }

  namesAt(url: URL): string[] {
    return this.#residents.get(siteOf(url))?.map(({ name }) => name) ?? [];
  }

  /** Agents that share an origin are told apart by their paths; a path that is under none of them is refused. */
  agentAt(url: URL): string | undefined {
    const residents = this.#residents.get(siteOf(url));
    if (!residents) return undefined;
    const path = `${url.pathname}/`;
    const resident = residents.length === 1 ? residents[0] : residents.find(({ folder }) => path.startsWith(folder));
    if (resident) return resident.name;
    throw new Refusal('CALL_DENIED', 'the call is not allowed', {
      detail: 'several listed agents share that origin: call one by its name',
    });
  }
}
