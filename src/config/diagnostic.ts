// A fault in a file is shown where it stands: file, line and column, the span underlined, and the likely fix.
import { isAbsolute, relative } from 'node:path';
import { distance } from 'fastest-levenshtein';

export interface Place {
  readonly file: string;
  /** From 1. A fault of the whole file is at 1:1, with no excerpt. */
  readonly line: number;
  readonly column: number;
  readonly length: number;
  /** The line as written, with any secret blanked out. */
  readonly excerpt?: string;
}

export interface Diagnostic extends Place {
  readonly severity: 'error' | 'warning';
  readonly message: string;
  readonly fix?: string;
}

export function errorAt(place: Place, message: string, fix?: string): Diagnostic {
  return { severity: 'error', message, fix, ...place };
}

export function warningAt(place: Place, message: string, fix?: string): Diagnostic {
  return { severity: 'warning', message, fix, ...place };
}

export function wholeFile(file: string): Place {
  return { file, line: 1, column: 1, length: 0 };
}

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some(({ severity }) => severity === 'error');
}

/** The configuration or the policy cannot be used. The message is every diagnostic, rendered. */
export class InvalidFiles extends Error {
  override readonly name = 'InvalidFiles';
  readonly diagnostics: readonly Diagnostic[];
  /** What was read on the way: a change to any of these may mend it. */
  readonly files: readonly string[];

  constructor(diagnostics: readonly Diagnostic[], files: readonly string[]) {
    super(inReadingOrder(diagnostics).map(render).join('\n\n'));
    this.diagnostics = diagnostics;
    this.files = files;
  }
}

/** Files in the order in which they were found at fault, and each from top to bottom. */
export function inReadingOrder(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const files = [...new Set(diagnostics.map(({ file }) => file))];
  return diagnostics.toSorted(
    (a, b) => files.indexOf(a.file) - files.indexOf(b.file) || a.line - b.line || a.column - b.column,
  );
}

/** Relative to the working directory, if it lies under it. */
export function shortPath(file: string): string {
  const path = relative(process.cwd(), file);
  return path.startsWith('..') || isAbsolute(path) ? file : path || '.';
}

export function formatPlace({ file, line, column }: Place): string {
  return `${shortPath(file)}:${line}:${column}`;
}

const EXCERPT_WIDTH = 160;

export function render(diagnostic: Diagnostic): string {
  const { severity, message, fix, line, column, length, excerpt } = diagnostic;
  const lines = [`${formatPlace(diagnostic)}: ${severity}: ${message}`];
  const gutter = ' '.repeat(String(line).length + 1);
  if (excerpt !== undefined) {
    const skipped = column > EXCERPT_WIDTH ? column - EXCERPT_WIDTH / 2 : 0;
    const shown = excerpt.slice(skipped, skipped + EXCERPT_WIDTH).replaceAll('\t', ' ');
    const indent = column - 1 - skipped;
    const underline = '^'.repeat(Math.max(1, Math.min(length, shown.length - indent)));
    lines.push(` ${line} | ${shown}`, `${gutter} | ${' '.repeat(indent)}${underline}`);
  }
  if (fix !== undefined) lines.push(`${gutter} = ${fix}`);
  return lines.join('\n');
}

const MOST_CHOICES_SHOWN = 16;

/** The fix for a word that is none of `known`: the nearest of them, or else the choice. */
export function suggest(word: string, known: Iterable<string>): string | undefined {
  const choices = [...new Set(known)];
  const near = nearest(word, choices);
  if (near !== undefined) return `did you mean \`${near}\`?`;
  if (choices.length === 0 || choices.length > MOST_CHOICES_SHOWN) return undefined;
  return `expected ${choices.length > 1 ? 'one of ' : ''}${choices.map((choice) => `\`${choice}\``).join(', ')}`;
}

function nearest(word: string, choices: readonly string[]): string | undefined {
  const fold = (text: string) => text.toLowerCase().replace(/[-_ ]/g, '');
  const letters = (text: string) => [...fold(text)].sort().join('');
  const scored = choices.map((choice) => ({
    choice,
    // Two swapped letters are one slip of the hand, though two edits.
    edits: Math.min(distance(fold(word), fold(choice)), letters(word) === letters(choice) ? 1 : Infinity),
  }));
  const [best] = scored.sort((a, b) => a.edits - b.edits);
  return word !== '' && best && best.edits <= Math.max(1, Math.floor(Math.max(word.length, best.choice.length) / 3))
    ? best.choice
    : undefined;
}
