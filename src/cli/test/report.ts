// A run of policy tests, for a terminal and as JSON.
import { type Diagnostic, formatPlace, render, shortPath } from '../../config/diagnostic.js';
import { count } from '../count.js';
import { print } from '../terminal.js';
import type { Run } from './verdict.js';

export function printRun({ files, passed, failed, coverage, faults }: Run): void {
  for (const { file, errors, tests } of files) {
    if (errors.length + tests.length > 0) print(shortPath(file));
    printIndented(errors, '  ');
    for (const { name, failures } of tests) {
      print(`  ${failures.length > 0 ? 'FAIL' : 'ok  '}  ${name}`);
      printIndented(failures, '        ');
    }
  }
  if (passed + failed > 0) {
    const uncovered = coverage.rules.filter(({ tests }) => tests === 0);
    const all = coverage.rules.length;
    print(`\nCoverage: ${all - uncovered.length} of ${count(all, 'rule')} (${coverage.percent}%).`);
    for (const { id, place } of uncovered) print(`  not covered: ${id} (${formatPlace(place)})`);
    print(`${count(passed, 'test')} passed${failed > 0 ? `, ${failed} failed` : ''}.`);
  }
  const broken = files.filter(({ errors }) => errors.length > 0).length;
  if (broken > 0) print(`${count(broken, 'file')} could not be run.`);
  for (const fault of faults) print(fault);
}

function printIndented(diagnostics: readonly Diagnostic[], indent: string): void {
  for (const diagnostic of diagnostics) print(render(diagnostic).replace(/^/gm, indent));
}

export function runAsJson({ files, coverage, ...run }: Run) {
  const brief = ({ file, line, column, message, fix }: Diagnostic) => ({
    file: shortPath(file),
    line,
    column,
    message,
    fix,
  });
  return {
    ...run,
    errors: files.flatMap(({ errors }) => errors.map(brief)),
    tests: files.flatMap(({ tests }) =>
      tests.map(({ name, place, failures, covers }) => ({
        name,
        file: shortPath(place.file),
        line: place.line,
        ok: failures.length === 0,
        failures: failures.map(brief),
        covers,
      })),
    ),
    coverage: {
      percent: coverage.percent,
      rules: Object.fromEntries(coverage.rules.map(({ id, tests }) => [id, tests])),
    },
  };
}
