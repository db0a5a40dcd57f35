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

const CERTAINTY: Readonly<Record<BuiltInKind, number>> = {
  'bank-account': 0,
  passport: 1,
  'date-of-birth': 2,
  'national-id': 3,
  phone: 4,
  ip: 5,
  ssn: 6,
  email: 7,
  'credit-card': 8,
  iban: 9,
  secret: 10,
};

/** How sure a kind's evidence is: the surest names an overlap. Authors' detectors rank above all. */
export function certaintyOf(kind: string): number {
  return isBuiltIn(kind) ? CERTAINTY[kind] : BUILT_IN_KINDS.length;
}
