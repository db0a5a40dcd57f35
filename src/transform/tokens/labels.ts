// The word by which a placeholder says what it stands for: `[CREDIT_CARD]`.

/** The kind of whatever a `path` rule matched. */
export const BY_PATH = 'path';
const OF_PATHS = 'REDACTED';

/** Kinds are named by the policy, so they are few. */
const LABELS = new Map([[BY_PATH, OF_PATHS]]);

export function labelOf(kind: string): string {
  let label = LABELS.get(kind);
  if (label === undefined) {
    label = kind.toUpperCase().replace(/[^A-Z\d]/g, '_');
    LABELS.set(kind, label);
  }
  return label;
}

export function kindOf(label: string): string {
  return label === OF_PATHS ? BY_PATH : label.toLowerCase().replaceAll('_', '-');
}
