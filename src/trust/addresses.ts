// What an IP address is. Every spelling of one address gets the same answer.
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR('2000::/3');
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');
/** Azure's host agent: a public number that every virtual machine there reaches privately. */
const AZURE_WIRE_SERVER = '168.63.129.16';

/** An IPv4-mapped address is its IPv4 address. Octal, short and other loose spellings are no address. */
function parseAddress(text: string): Address | undefined {
  return isIP(text) !== 0 && ipaddr.isValid(text) ? ipaddr.process(text) : undefined;
}

/** One spelling for each address, or `undefined` if `text` is none. */
export function canonicalAddress(text: string): string | undefined {
  return isIP(text) === 4 ? text : parseAddress(text)?.toString();
}

/** What one client is taken to own: its IPv4 address, or its IPv6 /64. */
export function clientNetwork(text: string): string {
  const address = text.includes(':') ? parseAddress(text) : undefined;
  if (!(address instanceof ipaddr.IPv6)) return address?.toString() ?? text;
  return `${new ipaddr.IPv6([...address.parts.slice(0, 4), 0, 0, 0, 0]).toString()}/64`;
}

/** Whether it is an ordinary host on the internet. A NAT64 address is judged by the IPv4 address that it leads to. */
export function isPublic(text: string): boolean {
  const address = parseAddress(text);
  if (address instanceof ipaddr.IPv6) {
    if (address.match(NAT64)) return isPublic(address.toByteArray().slice(12).join('.'));
    return address.match(GLOBAL_UNICAST) && address.range() === 'unicast';
  }
  return address?.range() === 'unicast' && address.toString() !== AZURE_WIRE_SERVER;
}

/** A URL's host, with no brackets round an IPv6 address. */
export function hostOf({ hostname }: URL): string {
  return hostname.startsWith('[') ? hostname.slice(1, -1) : hostname;
}

export function portOf({ port, protocol }: URL): number {
  if (port !== '') return Number(port);
  return protocol === 'https:' ? 443 : 80;
}

/** The names by which a machine usually calls itself. */
export function isLocalhost({ hostname }: URL): boolean {
  return hostname === 'localhost' || hostname === '127.0.0.1' || hostname === '[::1]';
}

function parseRange(text: string): [Address, number] {
  const [address, bits] = ipaddr.parseCIDR(text.includes('/') ? text : `${text}/${isIP(text) === 4 ? 32 : 128}`);
  const mapped = address instanceof ipaddr.IPv6 && address.isIPv4MappedAddress() && bits >= 96;
  return mapped ? [address.toIPv4Address(), bits - 96] : [address, bits];
}

/** A set of addresses, given as single ones and CIDR ranges. */
export class AddressRanges {
  readonly #ranges: readonly [Address, number][];

  constructor(ranges: readonly string[]) {
    this.#ranges = ranges.map(parseRange);
  }

  /** The prefix length of the narrowest range that holds the address, or -1. */
  narrowest(text: string): number {
    const address = this.#ranges.length > 0 ? parseAddress(text) : undefined;
    let narrowest = -1;
    for (const [base, bits] of this.#ranges) {
      if (bits > narrowest && address?.kind() === base.kind() && address.match(base, bits)) narrowest = bits;
    }
    return narrowest;
  }

  has(text: string): boolean {
    return this.narrowest(text) >= 0;
  }
}
