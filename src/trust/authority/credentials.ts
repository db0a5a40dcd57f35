// What the gateway presents to an agent. It goes to that agent's configured origins alone, and is never got with more
// scopes than the call was granted.
import type { Clock } from '../../clock.js';
import { type AgentConfig, configuredOrigins } from '../../config/agents.js';
import type { Config } from '../../config/config.js';
import type { MintConfig, TokenClientConfig } from '../../config/credentials.js';
import type { SigningKeys } from '../../keys/signing.js';
import { Refusal } from '../../refusal.js';
import type { Fetch } from '../fetch.js';
import type { Delegation } from './delegation.js';
import { mintToken } from './mint.js';
import { intersect, type Scopes, scopesOfToken } from './scopes.js';
import { type IssuedToken, TokenCache } from './token-cache.js';
import { CLIENT_CREDENTIALS, exchangeGrant, requestToken } from './token-endpoint.js';

const SUBJECT_TOKEN_TTL = 60_000;

export type CredentialHeaders = Readonly<Record<string, string>>;

export interface CredentialsOptions {
  readonly fetch: Fetch;
  readonly clock: Clock;
  /** With `issuer`, for minting. A command that only fetches cards needs neither. */
  readonly signingKeys?: SigningKeys;
  /** The gateway's public URL, under which its keys are: the `iss` of what it mints. */
  readonly issuer?: () => string;
}

interface Recipient {
  readonly name: string;
  readonly origins: readonly string[];
  readonly fixed: CredentialHeaders;
}

/** A token that is wanted: what tells it from the agent's other tokens, and how to get it. */
interface Order {
  readonly terms: readonly unknown[];
  issue(): Promise<IssuedToken>;
}

export class Credentials {
  readonly #recipients = new Map<AgentConfig | undefined, Recipient>();
  readonly #options: CredentialsOptions;
  readonly #tokens: TokenCache;

  constructor({ agents }: Pick<Config, 'agents'>, options: CredentialsOptions) {
    this.#options = options;
    this.#tokens = new TokenCache(options.clock);
    for (const [name, agent] of Object.entries(agents)) {
      const { header, bearer } = agent.credentials ?? {};
      const fixed = withBearer(header ? { [header.name.toLowerCase()]: header.value } : {}, bearer);
      this.#recipients.set(agent, { name, origins: configuredOrigins(agent), fixed });
    }
  }

  /**
   * The headers for one request to `target`; a promise only while a token is being got. With no `delegation` the
   * gateway speaks for itself, as when it fetches a card, and presents only `bearer`, `header` and `oauth`.
   */
  credentialHeaders(
    agent: AgentConfig | undefined,
    target: URL,
    delegation?: Delegation,
  ): CredentialHeaders | Promise<CredentialHeaders> {
    const recipient = this.#recipients.get(agent);
    if (!agent?.credentials || !recipient?.origins.includes(target.origin)) return {};
    const { name, fixed } = recipient;
    if (agent.credentials.forward) return withBearer(fixed, delegation && forwardable(delegation));
    const order = this.#order(agent, delegation);
    if (!order) return fixed;
    const token = this.#tokens.get(JSON.stringify([name, order.terms]), order.issue);
    return typeof token === 'string' ? withBearer(fixed, token) : token.then((issued) => withBearer(fixed, issued));
  }

  /** The agent answered 401 to these headers, so their token is soon replaced. The call is not tried again. */
  rejected(agent: AgentConfig | undefined, delegation?: Delegation): void {
    const order = agent && this.#order(agent, delegation);
    if (order) this.#tokens.retire(JSON.stringify([this.#recipients.get(agent)?.name, order.terms]));
  }

  #order({ credentials = {}, url = '' }: AgentConfig, delegation: Delegation | undefined): Order | undefined {
    const { oauth, exchange, mint } = credentials;
    if (oauth) return this.#clientCredentials(oauth, delegation?.scopes);
    if (exchange && delegation) return this.#exchange(exchange, delegation);
    return mint && delegation && this.#mint(mint, url, delegation);
  }

  #clientCredentials(client: TokenClientConfig, granted: Scopes): Order {
    const { fetch, clock } = this.#options;
    const scopes = scopesToAsk(client, granted);
    return {
      terms: [scopes],
      issue: () => requestToken({ client, grant: CLIENT_CREDENTIALS, scopes }, fetch, clock()),
    };
  }

  /** For a caller with no JWT, the gateway vouches in a token of its own. The authorization server may refuse that. */
  #exchange(client: TokenClientConfig, delegation: Delegation): Order {
    const { fetch, clock } = this.#options;
    const { jwt } = delegation.caller;
    const scopes = scopesToAsk(client, delegation.scopes);
    const vouch = this.#mint({ ttl: SUBJECT_TOKEN_TTL, details: [] }, client.tokenUrl, delegation);
    const issue = async () => {
      const grant = jwt ? exchangeGrant(jwt.token, 'access_token') : exchangeGrant((await vouch.issue()).token, 'jwt');
      return requestToken({ client, grant, scopes }, fetch, clock());
    };
    return { terms: vouch.terms, issue };
  }

  #mint({ issuer, audience, ttl, details }: MintConfig, url: string, delegation: Delegation): Order {
    const { signingKeys, clock } = this.#options;
    const { caller, scopes, actors } = delegation;
    const issue = async () => {
      const from = issuer ?? this.#options.issuer?.();
      if (!signingKeys || from === undefined) throw new Error('minting needs signing keys and an issuer');
      return mintToken(delegation, { issuer: from, audience: audience ?? url, ttl, details }, signingKeys, clock());
    };
    return { terms: [caller.name, caller.jwt?.token, scopes, actors, delegation.details], issue };
  }
}

function withBearer(headers: CredentialHeaders, token: string | undefined): CredentialHeaders {
  return token === undefined ? headers : { ...headers, authorization: `Bearer ${token}` };
}

/** A request that names no scope gets the server's default (RFC 6749, section 3.3), which is more than none. */
function scopesToAsk(client: TokenClientConfig, granted: Scopes): Scopes {
  const scopes = intersect(granted, client.scopes);
  if (scopes?.length !== 0) return scopes;
  throw tooLittle("the call was granted no scope that the agent's token could carry");
}

/** A token cannot be narrowed, so it is passed on only if the call was granted all that it holds. */
function forwardable({ caller: { jwt }, scopes }: Delegation): string | undefined {
  const carried = jwt && scopesOfToken(jwt.claims, undefined);
  if (!scopes || !carried || carried.every((scope) => scopes.includes(scope))) return jwt?.token;
  throw tooLittle("the caller's token holds more scopes than the call was granted: use `exchange` or `mint`");
}

function tooLittle(detail: string): Refusal {
  return new Refusal('CALL_DENIED', "the call's scopes do not fit the agent's credential", { detail });
}
