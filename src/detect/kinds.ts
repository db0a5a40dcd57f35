/** What `pii` stands for. The list never grows, so that an upgrade does not change what a policy redacts. */
export const PII_KINDS = ['email', 'phone', 'credit-card', 'iban', 'ssn', 'ip'] as const;

export const BUILT_IN_KINDS = [
  ...PII_KINDS,
  'secret',
  'national-id',
  'passport',
  'date-of-birth',
  'bank-account',
] as const;

export type BuiltInKind = (typeof BUILT_IN_KINDS)[number];

/** Every name that a policy can use without defining it, and so cannot define. */
export const BUILT_IN_NAMES: readonly string[] = ['pii', ...BUILT_IN_KINDS];

export function isBuiltIn(kind: string): kind is BuiltInKind {
  return BUILT_IN_KINDS.some((builtIn) => builtIn === kind);
}

/** Replaces `pii` by its kinds, and drops repeats. */
export function expandKinds(names: Iterable<string>): string[] {
  return [...new Set([...names].flatMap((name) => (name === 'pii' ? PII_KINDS : [name])))];
}
