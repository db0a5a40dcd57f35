// `${NAME}` and `${file:PATH}` are filled in after parsing and in values only, so what they hold can never change
// the shape of the file. No diagnostic shows what they hold.
import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import { type Diagnostic, errorAt } from './diagnostic.js';
import { readTextFile, whyUnreadable } from './text-file.js';
import { isMapping } from './validate.js';
import type { KeyPath, YamlDocument } from './yaml-file.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Substituted {
  readonly value: unknown;
  readonly files: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

const PLACEHOLDER = /\$\$\{|\$\{([^}]*)\}?/g;
const VARIABLE = /^([A-Za-z_]\w*)(?::-(.*))?\}$/s;

/** Under a key that matches `dispensable`, what cannot be had gets a stand-in. */
export function substitute(document: YamlDocument, dir: string, env: Environment, dispensable?: RegExp): Substituted {
  const files: string[] = [];
  const diagnostics: Diagnostic[] = [];

  function fill(text: string, path: KeyPath): string {
    return text.replace(PLACEHOLDER, (placeholder, inner: string | undefined, start: number) => {
      if (inner === undefined) return '${';
      const fail = (message: string, fix?: string) => {
        diagnostics.push(errorAt(document.locate(path, { start, end: start + placeholder.length }), message, fix));
        return placeholder;
      };
      const lack = (message: string) =>
        dispensable?.test(String(path.findLast((step) => typeof step === 'string'))) ? standIn(inner) : fail(message);
      if (inner.startsWith('file:') && placeholder.endsWith('}')) {
        const file = resolve(dir, inner.slice('file:'.length).trim());
        files.push(file);
        try {
          return readTextFile(file).trimEnd() || lack('the file named here is empty');
        } catch (error) {
          return lack(`cannot read the file named here: ${whyUnreadable(error)}`);
        }
      }
      const [, name, fallback] = VARIABLE.exec(placeholder.slice(2)) ?? [];
      if (name === undefined) return fail('expected `${NAME}` or `${file:PATH}`', 'write `$${` for a literal `${`');
      const value = Object.hasOwn(env, name) ? env[name] : undefined;
      return value || (fallback ?? lack(`the environment variable ${name} is ${value === '' ? 'empty' : 'not set'}`));
    });
  }

  function walk(value: unknown, path: KeyPath): unknown {
    if (typeof value === 'string') return fill(value, path);
    if (Array.isArray(value)) return value.map((item, index) => walk(item, [...path, index]));
    if (!isMapping(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, walk(item, [...path, key])]));
  }

  return { value: walk(document.value, []), files, diagnostics };
}

/** Long enough for a secret, and different for each source, as the real ones must be. */
function standIn(source: string): string {
  return `not-set-${createHash('sha256').update(source).digest('hex')}`;
}
