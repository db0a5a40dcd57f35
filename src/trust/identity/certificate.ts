// Whom a client certificate names. Names are compared whole, so one cannot be smuggled inside another.
import type { X509Certificate } from 'node:crypto';
import type { MtlsIdentity } from '../../config/identity.js';

export interface ClientCertificate {
  /** Each attribute of the subject, as `CN=planner`. */
  readonly subject: readonly string[];
  /** The alternative names, without their types. */
  readonly names: readonly string[];
  /** SHA-256, in upper-case hex. */
  readonly fingerprint: string;
}

/** `TYPE:value`, where Node writes the value as a JSON string if it holds a comma or a quote. */
const ALTERNATIVE_NAME = /([^:]+):("(?:[^"\\]|\\.)*"|[^,]*)(?:, |$)/gy;
const NAME_TYPES = new Set(['DNS', 'URI', 'email', 'IP Address']);

export function readCertificate(certificate: X509Certificate): ClientCertificate {
  const { subject, subjectaltname, fingerprint256 } = certificate.toLegacyObject();
  return {
    subject: Object.entries(subject ?? {}).flatMap(([key, values]) => [values].flat().map((one) => `${key}=${one}`)),
    names: alternativeNames(subjectaltname ?? ''),
    fingerprint: fingerprint256.replaceAll(':', ''),
  };
}

function alternativeNames(text: string): string[] {
  return [...text.matchAll(ALTERNATIVE_NAME)]
    .filter(([, type = '']) => NAME_TYPES.has(type))
    .map(([, , value = '']) => (value.startsWith('"') ? JSON.parse(value) : value));
}

export function certificateMatcher({ subject, san, fingerprint }: MtlsIdentity) {
  const attributes = subject === undefined ? [] : subjectAttributes(subject);
  return (certificate: ClientCertificate): boolean =>
    attributes.every((attribute) => certificate.subject.includes(attribute)) &&
    (san === undefined || certificate.names.includes(san)) &&
    (fingerprint === undefined || fingerprint.includes(certificate.fingerprint));
}

/** A comma parts two attributes only where a new one starts, so `O=Acme, Inc.` is one. */
function subjectAttributes(subject: string): string[] {
  if (!subject.includes('=')) return [`CN=${subject}`];
  return subject.split(/,\s*(?=\w+\s*=)/).map((attribute) => attribute.replace(/\s*=\s*/, '=').trim());
}
