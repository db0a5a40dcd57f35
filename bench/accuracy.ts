/**
 * Recall and precision of the built-in detectors on labelled texts, and the share of machine lines that they flag.
 * Usage: tsx bench/accuracy.ts [FILE.jsonl] [--errors], each line `{"text", "spans": [{"start", "end", "label"}]}`.
 */
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { printTable } from '../src/cli/terminal.js';
import { Catalogue } from '../src/detect/catalogue.js';
import type { Span } from '../src/detect/finding.js';
import { BUILT_IN_KINDS } from '../src/detect/kinds.js';
import { machineLines } from './detect/machine-lines.js';

interface Sample {
  readonly text: string;
  readonly spans: readonly (Span & { readonly label: string })[];
}

const LABELS = {
  email: 'EMAIL_ADDRESS',
  phone: 'PHONE_NUMBER',
  'credit-card': 'CREDIT_CARD',
  iban: 'IBAN_CODE',
  ssn: 'US_SSN',
  ip: 'IP_ADDRESS',
};
const MACHINE_LINES = 100_000;

const { positionals, values } = parseArgs({ allowPositionals: true, options: { errors: { type: 'boolean' } } });
const catalogue = new Catalogue();

const percent = (part: number, whole: number) => (whole === 0 ? '-' : `${((100 * part) / whole).toFixed(2)}%`);
const overlap = (a: Span, b: Span) => a.start < b.end && b.start < a.end;

function showError(what: string, text: string, { start, end }: Span): void {
  const marked = `${text.slice(Math.max(0, start - 40), start)}«${text.slice(start, end)}»${text.slice(end, end + 20)}`;
  if (values.errors) console.log(what, JSON.stringify(marked));
}

function score(samples: readonly Sample[], kind: string, label: string): string[] {
  const count = { labelled: 0, hit: 0, covered: 0, found: 0, right: 0 };
  for (const { text, spans } of samples) {
    const labelled = spans.filter((span) => span.label === label || span.label === kind);
    const found = catalogue.scanner([kind]).scan(text);
    count.labelled += labelled.length;
    count.found += found.length;
    for (const span of labelled) {
      if (found.some((finding) => overlap(finding, span))) count.hit++;
      if (found.some(({ start, end }) => start <= span.start && end >= span.end)) count.covered++;
      else showError(`missed ${kind}`, text, span);
    }
    for (const finding of found) {
      if (labelled.some((span) => overlap(finding, span))) count.right++;
      else showError(`false ${kind}`, text, finding);
    }
  }
  const { labelled, hit, covered, found, right } = count;
  return [kind, String(labelled), percent(hit, labelled), percent(covered, labelled), percent(right, found)];
}

for (const file of positionals) {
  const lines = readFileSync(file, 'utf8').trim().split('\n');
  const samples = lines.map((line): Sample => JSON.parse(line));
  const rows = Object.entries(LABELS).map(([kind, label]) => score(samples, kind, label));
  printTable([['kind', 'values', 'recall', 'covered whole', 'precision'], ...rows]);
}

const scanner = catalogue.scanner(BUILT_IN_KINDS);
let flagged = 0;
for (const { sort, line } of machineLines(MACHINE_LINES)) {
  const [finding] = scanner.scan(line);
  if (!finding) continue;
  flagged++;
  showError(`${sort} as ${finding.kind}`, line, finding);
}
console.log(`\n${percent(flagged, MACHINE_LINES)} of ${MACHINE_LINES} synthetic machine lines are flagged`);
