// A run of policy tests as JUnit XML. Whatever fails the run is in it, so a CI page cannot show green for exit 1.
import { type Diagnostic, render, shortPath } from '../../config/diagnostic.js';
import type { Run } from './verdict.js';

interface Case {
  readonly name: string;
  readonly line?: number;
  readonly milliseconds?: number;
  readonly fault?: { readonly tag: 'failure' | 'error'; readonly message: string; readonly text: string };
}

export function junit({ files, faults }: Run): string {
  const ofFiles = files.map(({ file, errors, tests }) => ({
    name: shortPath(file),
    cases: [
      ...(errors.length > 0 ? [{ name: 'the file is valid', fault: faultOf('error', errors) }] : []),
      ...tests.map(({ place, failures, ...test }) => ({
        ...test,
        line: place.line,
        fault: faultOf('failure', failures),
      })),
    ],
  }));
  const ofRun = faults.map((text): Case => ({ name: text, fault: { tag: 'failure', message: text, text } }));
  const suites = [...ofFiles, { name: 'customs test', cases: ofRun }].filter(({ cases }) => cases.length > 0);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: 'customs test', ...totals(suites.flatMap(({ cases }): Case[] => cases)) })}>`,
    ...suites.flatMap(({ name, cases }) => [
      `  <testsuite${attributes({ name, ...totals(cases) })}>`,
      ...cases.map((one) => `    ${testcase(one, name)}`),
      '  </testsuite>',
    ]),
    '</testsuites>',
  ].join('\n');
}

function faultOf(tag: 'failure' | 'error', diagnostics: readonly Diagnostic[]): Case['fault'] {
  const [first] = diagnostics;
  return first && { tag, message: first.message, text: diagnostics.map(render).join('\n') };
}

function totals(cases: readonly Case[]) {
  const having = (tag: string) => cases.filter(({ fault }) => fault?.tag === tag).length;
  const time = seconds(cases.reduce((sum, { milliseconds = 0 }) => sum + milliseconds, 0));
  return { tests: cases.length, failures: having('failure'), errors: having('error'), time };
}

function testcase({ name, line, milliseconds = 0, fault }: Case, suite: string): string {
  const open = `<testcase${attributes({ name, classname: suite, ...(line && { file: suite, line }), time: seconds(milliseconds) })}`;
  if (!fault) return `${open}/>`;
  const { tag, message, text } = fault;
  return `${open}><${tag}${attributes({ message })}>${escaped(text)}</${tag}></testcase>`;
}

const seconds = (milliseconds: number) => (milliseconds / 1000).toFixed(3);

function attributes(values: Readonly<Record<string, string | number>>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${escaped(String(value))}"`)
    .join('');
}

/** XML cannot hold most control characters, even as references. */
function escaped(text: string): string {
  return text
    .replace(/[^\P{Cc}\n\t]|[\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD')
    .replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
