// Checks a YAML document against its schema and turns every complaint into a diagnostic.
// A scalar is read as the type that its key takes: `"8"` as a number, `007` as text, `yes` as true, `Deny` as `deny`.
import { z } from 'zod';
import { type Diagnostic, errorAt, suggest } from './diagnostic.js';
import type { Focus, KeyPath, YamlDocument } from './yaml-file.js';

type Issue = z.core.$ZodIssue;

/** What a schema's own check may add to an issue, as its `params`. */
export interface Advice {
  readonly fix?: string;
  readonly focus?: Focus;
}

export interface Validated<Value> {
  /** Also there when unknown keys are the only faults, so that later checks can add theirs. */
  readonly value?: Value;
  readonly diagnostics: readonly Diagnostic[];
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** `input` stands in for the document's value, and is changed on the way. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  document: YamlDocument,
  input: unknown = document.value,
): Validated<z.output<Schema>> {
  const attempt = () => {
    const result = schema.safeParse(input, { error: phrase, reportInput: true });
    return { value: result.data, issues: result.error?.issues.flatMap(likeliest) ?? [] };
  };
  dropEmptySections(input);
  let { value, issues } = attempt();
  if (issues.filter((issue) => retype(issue, input, document)).length > 0) ({ value, issues } = attempt());
  const diagnostics = issues.flatMap((issue) => diagnose(issue, document));
  if (issues.length > 0 && issues.every((issue) => dropUnknownKeys(issue, input))) ({ value } = attempt());
  return { value, diagnostics };
}

/** A section whose entries are all commented out is no section. Deeper down, an empty value stays an error. */
function dropEmptySections(input: unknown): void {
  if (!isMapping(input)) return;
  for (const [key, value] of Object.entries(input)) if (value === null) delete input[key];
}

/** Of a union's branches, the one that the author meant: it takes this type of value, and has the fewest faults. */
function likeliest(issue: Issue): Issue[] {
  if (issue.code !== 'invalid_union' || issue.errors.length === 0) return [issue];
  const branches = issue.errors.map((branch) => branch.flatMap(likeliest));
  const isMisfit = (fault: Issue) =>
    fault.path.length === 0 &&
    (fault.code === 'invalid_type' || (fault.code === 'invalid_value' && typeof fault.input === 'object'));
  const cost = (branch: Issue[]) =>
    branch.reduce((sum, fault) => sum + (isMisfit(fault) ? 1e6 : 'keys' in fault ? fault.keys.length * 10 : 1), 0);
  const [best = []] = branches.sort((a, b) => cost(a) - cost(b));
  return best.map((fault) => ({ ...fault, path: [...issue.path, ...fault.path] }));
}

/** The object or list that holds the value at `path`, and its key there. */
function holder(input: unknown, path: KeyPath): { parent: object; key: PropertyKey } | undefined {
  let found: { parent: object; key: PropertyKey } | undefined;
  let value = input;
  for (const key of path) {
    if (key === 0 && !Array.isArray(value)) continue;
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    found = { parent: value, key };
    value = Reflect.get(value, key);
  }
  return found;
}

function retype(issue: Issue, input: unknown, document: YamlDocument): boolean {
  const at = holder(input, issue.path);
  if (!at || typeof issue.input === 'object') return false;
  const text = typeof issue.input === 'string' ? issue.input.trim() : document.spelling(issue.path);
  const value = text === undefined ? undefined : readFor(issue, text);
  return value !== undefined && value !== issue.input && Reflect.set(at.parent, at.key, value);
}

function readFor(issue: Issue, text: string): unknown {
  if (issue.code === 'invalid_type') return readAs(issue.expected, text);
  if (issue.code !== 'invalid_value') return undefined;
  return issue.values.find(
    (choice) =>
      readAs(typeof choice, text.toLowerCase()) === (typeof choice === 'string' ? choice.toLowerCase() : choice),
  );
}

function readAs(type: unknown, text: string): unknown {
  if (type === 'string') return text;
  if (type === 'number' && /^-?\d+(_\d{3})*(\.\d+)?$/.test(text)) return Number(text.replaceAll('_', ''));
  if (type === 'boolean' && /^(true|yes|on)$/i.test(text)) return true;
  if (type === 'boolean' && /^(false|no|off)$/i.test(text)) return false;
  return undefined;
}

function dropUnknownKeys(issue: Issue, input: unknown): boolean {
  if (issue.code !== 'unrecognized_keys') return false;
  return issue.keys.every((key) => {
    const at = holder(input, [...issue.path, key]);
    return at !== undefined && Reflect.deleteProperty(at.parent, key);
  });
}

const TYPE_NAMES = new Map([
  ['string', 'text'],
  ['number', 'a number'],
  ['int', 'a whole number'],
  ['boolean', 'true or false'],
  ['array', 'a list'],
  ['object', 'keys and values'],
  ['record', 'keys and values'],
]);

/** Words for the issues that a schema has no message of its own for. None quotes a value, which may be a secret. */
function phrase(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return `expected ${TYPE_NAMES.get(issue.expected) ?? issue.expected}, found ${describeType(issue.input)}`;
    case 'unrecognized_keys':
      // The known keys are at hand only here; `diagnose` reads them back.
      return issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape).join(' ') : '';
    case 'invalid_format':
      return issue.format === 'url' ? 'expected a URL with its scheme, such as https://example.com' : undefined;
    case 'too_small':
      if (issue.origin !== 'number') return issue.minimum === 1 ? 'this cannot be empty' : undefined;
      return `expected ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
    case 'too_big':
      if (issue.origin !== 'number') return undefined;
      return `expected ${issue.inclusive ? 'at most' : 'less than'} ${issue.maximum}`;
    default:
      return undefined;
  }
}

function describeType(value: unknown): string {
  if (value === null || value === undefined) return 'nothing';
  return TYPE_NAMES.get(Array.isArray(value) ? 'array' : typeof value) ?? typeof value;
}

function diagnose(issue: Issue, document: YamlDocument): Diagnostic[] {
  const { path, message } = issue;
  const key = String(path.findLast((step) => typeof step === 'string') ?? 'this file');
  if (issue.code === 'unrecognized_keys') {
    const known = message.split(' ').filter(Boolean);
    return issue.keys.map((name) =>
      errorAt(document.locate([...path, name], 'key'), `unknown key \`${name}\``, suggest(name, known)),
    );
  }
  if (issue.code === 'custom') {
    const { fix, focus }: Advice = issue.params ?? {};
    return [errorAt(document.locate(path, focus), message, fix)];
  }
  if (issue.code === 'invalid_key') {
    return [errorAt(document.locate(path, 'key'), `\`${key}\` cannot be a name`, issue.issues[0]?.message)];
  }
  const choices = issue.code === 'invalid_value' ? issue.values.map(String) : [];
  if (issue.input === undefined) return [errorAt(document.locate(path), `\`${key}\` is missing`, suggest('', choices))];
  if (choices.length === 0) return [errorAt(document.locate(path), `\`${key}\`: ${message}`)];
  return [errorAt(document.locate(path), `\`${key}\` cannot have this value`, suggest(String(issue.input), choices))];
}
