// JSON that travels as text is read value by value and edited in place, so its spacing, escapes and numbers stay.
import type { Span } from '../detect/finding.js';
import { backslashEscapes } from './escapes.js';
import { endOfString } from './json-documents.js';
import { type Naming, namingIn } from './json-labels.js';
import { asJsonString, asJsonValue, decode } from './offsets.js';
import type { InnerText, Text } from './reader.js';

type Key = string | number;

/** An odd number of backslashes, at the end or before too few digits. */
const HALF_ESCAPE = /\\(?<!\\\\)(?:\\\\)*(?:u[\da-f]{0,3})?$/i;

interface Token<State> extends Span {
  /** An object or a list comes after all that it holds. */
  readonly isKey: boolean;
  /** Where its key starts, or else it itself. */
  readonly from: number;
  readonly state: State;
}

/** The keys and values of valid JSON. `enter` is given the state of an object or list, and gives those of its members. */
function* tokensIn<State>(
  text: string,
  root: State,
  enter: (state: State) => (key: Key) => State,
): Generator<Token<State>> {
  const tokens = /["[\]{}]|[\w.+-]+/g;
  const colon = /\s*:/y;
  const outer: { start: number; from: number; state: State; member: (key: Key) => State; index?: number }[] = [];
  let [state, from] = [root, 0];
  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    const { 0: token, index: start } = match;
    const holder = outer.at(-1);
    if (holder && (token === '}' || token === ']')) {
      outer.pop();
      yield { start: holder.start, end: start + 1, isKey: false, from: holder.from, state: holder.state };
      continue;
    }
    if (holder?.index !== undefined) [state, from] = [holder.member(holder.index++), start];
    if (token === '{' || token === '[') {
      outer.push({ start, from, state, member: enter(state), index: token === '[' ? 0 : undefined });
      continue;
    }
    const end = token === '"' ? endOfString(text, start) + 1 : start + token.length;
    tokens.lastIndex = colon.lastIndex = end;
    const isKey = colon.test(text);
    if (holder && isKey) {
      const key = text.slice(start + 1, end - 1);
      [state, from] = [holder.member(key.includes('\\') ? JSON.parse(`"${key}"`) : key), start];
    }
    yield { start, end, isKey, from, state };
  }
}

interface Member {
  readonly value: unknown;
  readonly naming: Naming;
  readonly keys: () => readonly Key[];
}

/** The keys, strings and numbers of a document, with their names. `json` is the parsed text. */
export function* jsonTexts({ text, field, labels, keys = () => [] }: Text, json: unknown): Generator<InnerText> {
  const enter = ({ value, naming, keys: outer }: Member) => {
    // Where a key is repeated, the parsed value is that of its last use, and may be of another type.
    const holder = typeof value === 'object' && value !== null ? value : {};
    const namingOf = namingIn(holder, naming);
    return (key: Key) => ({ value: Reflect.get(holder, key), naming: namingOf(key), keys: () => [...outer(), key] });
  };
  for (const { start, end, isKey, state } of tokensIn(text, { value: json, naming: { field, labels }, keys }, enter)) {
    const { field, labels, form } = isKey ? ({} as Naming) : state.naming;
    if (text[start] === '"') {
      const { text: read, decoded } = stringBetween(text, start + 1, end - 1);
      const keys = isKey ? undefined : state.keys;
      yield { text: read, field, labels, form, keys, start: start + 1, decoded, write: asJsonString };
    } else if (/[\d-]/.test(text.charAt(start))) {
      yield { text: text.slice(start, end), form: 'number', field, labels, start, end, write: asJsonValue };
    }
  }
}

interface JsonString extends InnerText {
  /** Given if the text ends inside it: the start of an escape that is cut off, or else `''`. */
  readonly rest?: string;
}

/** The strings of a document that starts at `open` and is cut off, or the one such string that is all of the text. */
export function* stringsFrom(text: string, open = text.length): Generator<JsonString> {
  const from = text.startsWith('"') && endOfString(text, 0) === text.length ? 0 : open;
  for (let start = text.indexOf('"', from) + 1, end = 0; start > 0; start = text.indexOf('"', end + 1) + 1) {
    end = endOfString(text, start - 1);
    const rest = end === text.length ? halfEscapeIn(text.slice(start)) : undefined;
    const { text: read, decoded } = stringBetween(text, start, end - (rest?.length ?? 0));
    yield { text: read, start, decoded, write: asJsonString, rest };
  }
}

function halfEscapeIn(written: string): string {
  return HALF_ESCAPE.test(written) ? written.slice(written.lastIndexOf('\\')) : '';
}

function stringBetween(text: string, start: number, end: number): Pick<InnerText, 'text' | 'decoded'> {
  const written = text.slice(start, end);
  const decoded = written.includes('\\') ? decode(written, backslashEscapes(written)) : undefined;
  return { text: decoded?.text ?? written, decoded };
}

interface Branch<Tag> {
  readonly next: Map<Key, Branch<Tag>>;
  tag?: Tag;
}

export interface Located<Tag> extends Span {
  readonly tag: Tag;
  /** Where its key starts, or else it itself. */
  readonly from: number;
}

/** Where the values at these locations are written, in order and outermost first. Of two tags for one value the first counts. */
export function locateIn<Tag>(text: string, wanted: Iterable<readonly [readonly Key[], Tag]>): Located<Tag>[] {
  const root: Branch<Tag> = { next: new Map() };
  for (const [location, tag] of wanted) {
    let branch = root;
    for (const key of location) {
      const next = branch.next.get(key) ?? { next: new Map() };
      branch.next.set(key, next);
      branch = next;
    }
    branch.tag ??= tag;
  }
  if (root.next.size === 0 && root.tag === undefined) return [];
  const located: Located<Tag>[] = [];
  const enter = (branch: Branch<Tag> | undefined) => (key: Key) => branch?.next.get(key);
  for (const { start, end, from, isKey, state } of tokensIn(text, root, enter)) {
    if (!isKey && state?.tag !== undefined) located.push({ start, end, from, tag: state.tag });
  }
  return located.sort((a, b) => a.start - b.start);
}

/** Gives the span that takes a member out with its key and one comma. Ask in the order of the text. */
export function remover(text: string): (member: Located<unknown>) => Span {
  const comma = /\s*,\s*/y;
  let removedTo = -1;
  return ({ from, end }) => {
    let before = from - 1;
    while (/\s/.test(text.charAt(before))) before--;
    if (text[before] === ',' && removedTo !== from) return { start: before, end };
    comma.lastIndex = end;
    removedTo = comma.test(text) ? comma.lastIndex : end;
    return { start: from, end: removedTo };
  };
}
