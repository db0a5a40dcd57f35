// What a card proves. A signature counts only from a configured signer, on a card served from that signer's origins,
// and it vouches only for the fields that it covers.
import { resolve } from 'node:path';
import type { JsonObject } from '../../a2a/json.js';
import type { AgentInterface } from '../../a2a/protocol.js';
import type { Config } from '../../config/config.js';
import { readKeySet, type Verify, verifierOf } from '../key-sets.js';
import type { Canonical, Form } from './canonical.js';
import { type Card, readCard } from './card.js';
import type { Home } from './endpoints.js';
import type { ListedOrigins } from './listed-origins.js';
import { differences } from './pins.js';
import { signaturesOf, signedForm } from './signatures.js';

export interface Signer {
  readonly name: string;
  readonly origins: readonly string[];
  readonly verify: Verify;
}

/** What a card is judged against. */
export interface Expectations {
  readonly home: Home;
  readonly pin: JsonObject | undefined;
  readonly signers: readonly Signer[];
  /** For an unlisted agent: its card must not lead a call to a listed agent, round that agent's rules. */
  readonly offLimits?: ListedOrigins;
}

export interface Appraisal {
  /** With only the interfaces that its signatures vouch for, if any signature counts. */
  readonly card: Card;
  readonly pinned: boolean;
  readonly signatures: readonly { readonly signer: string; readonly form: Form }[];
  /** Why a pin or a signature does not count, in words that hold nothing of the card. */
  readonly doubts: readonly string[];
}

/** Throws if a key set cannot be used. */
export function loadSigners({ signers, dir }: Pick<Config, 'signers' | 'dir'>): Signer[] {
  return Object.entries(signers).map(([name, { jwks, origins }]) => {
    return { name, origins, verify: verifierOf(readKeySet(resolve(dir, jwks))) };
  });
}

/** `servedFrom` is the origin that gave the card, after redirects. It must be the signer's, as must the one asked. */
export async function appraise(json: JsonObject, servedFrom: string | undefined, expected: Expectations) {
  const { home, pin, signers, offLimits } = expected;
  let card = readCard(json, home);
  const ownInterfaces = card.interfaces.filter(({ url }) => !offLimits?.has(new URL(url)));
  card = narrowed(card, ownInterfaces, "an endpoint on a listed agent's origin is ignored");
  const drift = pin ? differences(pin, json) : [];
  const doubts = drift.length > 0 ? [`the card differs from its pin in: ${drift.join(', ')}`] : [];
  const signatures: { signer: string; form: Form }[] = [];
  for (const signer of signers) {
    const { name, origins, verify } = signer;
    const [askedThere, servedThere] = [home[0], servedFrom].map((origin = '') => origins.includes(origin));
    const signed = await signedForm(json, verify);
    if (!signed) {
      if (askedThere && signaturesOf(json).length > 0) doubts.push(`no signature verifies with the keys of ${name}`);
    } else if (!askedThere || !servedThere) {
      doubts.push(`the card is signed by ${name}, but is not served from one of its origins`);
    } else {
      const interfaces = vouchedFor(card, signed, signer, home);
      if (interfaces.length === 0 && card.interfaces.length > 0) {
        doubts.push(`the signature of ${name} does not cover the card's endpoint, which is on another origin`);
        continue;
      }
      card = narrowed(card, interfaces, 'an endpoint that no signature covers is ignored');
      signatures.push({ signer: name, form: signed.form });
    }
  }
  return { card, pinned: pin !== undefined && drift.length === 0, signatures, doubts } satisfies Appraisal;
}

/** The 1.0 schema has no `url`, so anyone can add or change one in a card that was signed through it. */
function vouchedFor(card: Card, signed: Canonical, signer: Signer, home: Home): readonly AgentInterface[] {
  if (signed.form === 'jcs') return card.interfaces;
  const covered = readCard(JSON.parse(signed.text), home).interfaces;
  return card.interfaces.filter(({ url, tenant }) => {
    if (covered.length > 0) return covered.some((one) => one.url === url && one.tenant === tenant);
    return [...home, ...signer.origins].includes(new URL(url).origin);
  });
}

function narrowed(card: Card, interfaces: readonly AgentInterface[], warning: string): Card {
  if (interfaces.length === card.interfaces.length) return card;
  return { ...card, interfaces, warnings: [...card.warnings, warning] };
}
