import { isIPv6 } from 'node:net';
import { type Candidate, cue } from './candidate.js';
import { END, form, type Shape, START } from './shape.js';

const ADDRESS_CUE = cue(
  'ip|ips|ipv4|addr|address|host|server|client|dns|gateway|proxy|peer|ping|remote|https?|ssh',
  16,
);
const VERSION_CUE = cue(
  'v|ver|versions?|release[ds]?|build|firmware|rev|revision|sdk|driver|kernel|patch|section|clause|chapter|oid',
  4,
);
const UPGRADE_CUE = cue('(?:upgrad|updat|downgrad|bump|install|releas)(?:e|ed|es|ing|s)?|versions?', 32);
const NAMED_ADDRESS = cue('ip|ips|ipv4|addr|address|dns|host', 32);
/** `Chrome/120.0.0.0`, `numpy==1.2.3.4`, `libfoo-1.2.3.4`, `^1.2.3.4`. */
const PRODUCT = /(?:\b[A-Z][A-Za-z]+\/|[=<>~]=|[\^~])$/;
const PUBLIC_RESOLVER = /^(?:(\d)\.\1\.\1\.\1|8\.8\.4\.4|1\.0\.0\.1)$/;

/** A four-part version has an address's form. The words before it decide, and failing those, how small its parts are. */
function isAddress(candidate: Candidate): boolean {
  const parts = candidate.value.split('.').map(Number);
  const [first = 0, second = 0] = parts;
  if (parts.some((part) => part > 255) || first === 0 || first === 255) return false;
  if (candidate.follows(VERSION_CUE) || PRODUCT.test(candidate.before)) return false;
  if (first >= 100 || (first === 10 && !candidate.follows(UPGRADE_CUE))) return true;
  if (candidate.follows(UPGRADE_CUE)) return candidate.follows(NAMED_ADDRESS) || second > 30;
  if (candidate.follows(ADDRESS_CUE) || candidate.group('port') || PUBLIC_RESOLVER.test(candidate.value)) return true;
  if (/[a-z][-@]$/i.test(candidate.before) && first < 20 && second < 30) return false;
  return (
    first >= 20 ||
    second >= 30 ||
    parts.slice(2).every((part) => part >= 30) ||
    /\b(?:from|to) $/.test(candidate.before)
  );
}

const ipv4: Shape = {
  form: form`${START}(?<!\d\.)\d{1,3}(?:\.\d{1,3}){3}(?![A-Za-z0-9]|\.\d)(?=(?<port>[:/]\d)?)`,
  accept: isAddress,
};

/** A real address starts with four hex digits, unlike a clock time, a MAC address or `a::b`. */
const ipv6: Shape = {
  form: form`${START}(?<!\b[0-9a-fA-F]{4}:)(?:[0-9a-fA-F]{4}|::[fF]{4})(?::[0-9a-fA-F]{0,4}){1,8}(?:\.\d{1,3}){0,3}${END}`,
  needs: /:/,
  accept({ value }) {
    const address = value.replace(/(?<!:):$/, '');
    return /\d/.test(address) && isIPv6(address) && address.length;
  },
};

export const ip = [ipv4, ipv6];
