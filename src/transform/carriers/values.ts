// Every key, string and number of a JSON value is a passage, as is every id, label and URL of the protocol.
import { type ExactNumber, isObject, type Json, type JsonObject, setMember } from '../../a2a/json.js';
import type { Place } from '../../a2a/place.js';
import type { Slot } from '../../a2a/walk.js';
import { dataUrlFile, isDataUrl } from '../../formats/data-url.js';
import { type Naming, namingIn } from '../../formats/json-labels.js';
import type { Location } from '../../policy/decision.js';
import { type Draft, REMOVED } from '../draft.js';
import type { Editor, Member } from '../editor.js';
import { applyEdits, type Edit, type FilePassage, type Passage } from '../passage.js';
import { trailOf } from '../trail.js';
import { isPartContent } from './groups.js';

/** A value, and the way to it from its slot. */
interface Node extends Member {
  readonly slot: Slot;
  readonly holder: JsonObject | Json[];
  readonly key: string | number;
  readonly naming: Naming;
  readonly outer?: Node;
}

export class Values {
  readonly #draft: Draft;
  readonly #editor: Pick<Editor, 'aliasOf'>;
  readonly #reads: (member: Member) => boolean;
  readonly #renamed = new Map<JsonObject, Map<string, string>>();
  readonly #unreadable: Place[] = [];

  constructor(draft: Draft, editor: Pick<Editor, 'aliasOf'>, reads: (member: Member) => boolean = () => true) {
    this.#reads = reads;
    this.#draft = draft;
    this.#editor = editor;
  }

  /** All but the text and bytes of parts, which are read in runs. */
  *of(slots: readonly Slot[]): Generator<Passage | FilePassage> {
    for (const slot of slots) {
      if (isPartContent(slot)) continue;
      const { role, name, holder, key } = slot;
      const root: Node = { slot, holder, key, naming: name === undefined ? { field: String(key) } : {} };
      if (name === undefined && this.#reads(root)) yield this.#key(root);
      if (role === 'id') yield* this.#id(root);
      else yield* this.#under(root);
    }
  }

  /** Keys are renamed last, since the passages find their values by the old ones. */
  finish(): void {
    for (const [object, names] of this.#renamed) renameKeys(object, names);
    if (this.#renamed.size > 0) this.#draft.moved();
    this.#draft.removeParts(this.#unreadable);
  }

  /** Only a list or an object gets a generator of its own, which costs more than a short string's scan. */
  #under(node: Node): Iterable<Passage | FilePassage> {
    const value: Json = Reflect.get(node.holder, node.key);
    if (Array.isArray(value) || isObject(value)) return this.#members(node, value);
    if (typeof value === 'boolean' || value === null || !this.#reads(node)) return [];
    return typeof value === 'string' ? this.#string(node, value) : [leaf(node, digitsOf(value), 'number')];
  }

  *#members(node: Node, holder: Node['holder']): Generator<Passage | FilePassage> {
    const namingOf = namingIn(holder, node.naming);
    for (const key of Array.isArray(holder) ? holder.keys() : Object.keys(holder)) {
      const member = { slot: node.slot, holder, key, naming: namingOf(key), outer: node };
      if (typeof key === 'string' && this.#reads(node)) yield this.#key(member);
      yield* this.#under(member);
    }
  }

  /** A `data:` URL is a file like an inline one, and its head is a URL. */
  #string(node: Node, text: string): (Passage | FilePassage)[] {
    const { role, place } = node.slot;
    const file = dataUrlFile(text);
    if (!file && role !== 'url') return [leaf(node, text)];
    const part = role === 'url' ? place.closest('part') : undefined;
    const remove = () => (part ? this.#unreadable.push(part) : put(node, REMOVED));
    const site = { place, path: () => pathOf(node), inUrl: true };
    if (!file)
      return [leaf(node, text, 'url'), ...(isDataUrl(text) ? [{ ...site, bytes: undefined, replace: remove }] : [])];
    let [head, body] = [text.slice(0, file.start - 1), text.slice(file.start)];
    const apply = (edits: readonly Edit[]) => {
      head = applyEdits(head, edits);
      put(node, `${head},${body}`);
    };
    const replace = (bytes?: Buffer) => {
      if (!bytes) return remove();
      body = file.encode(bytes);
      put(node, `${head},${body}`);
    };
    return [
      { ...leaf(node, head, 'url'), apply },
      { ...site, bytes: file.bytes, mediaType: file.mediaType, names: node.naming, replace },
    ];
  }

  *#id(node: Node): Generator<Passage> {
    const editor = this.#editor;
    const id = String(node.slot.value);
    if (editor.aliasOf && this.#reads(node))
      yield Object.assign(leaf(node, id), { apply: () => put(node, editor.aliasOf?.(id) ?? id) });
  }

  #key(node: Node): Passage {
    const { holder, slot } = node;
    const text = String(node.key);
    const apply = (edits: readonly Edit[]) => {
      if (Array.isArray(holder)) return;
      this.#renamed.set(holder, (this.#renamed.get(holder) ?? new Map()).set(text, applyEdits(text, edits)));
    };
    return { text, place: slot.place, path: () => (node.outer ? `${pathOf(node.outer)}.*` : slot.path), apply };
  }
}

function leaf(node: Node, text: string, form?: Passage['form']): Passage {
  const apply = (edits: readonly Edit[]) => {
    const [first] = edits;
    const isWhole = first?.start === 0 && first.end === text.length;
    // The protocol's own strings must stay strings.
    const mayBeTyped = node.outer !== undefined || node.slot.role === 'unknown';
    const edited = applyEdits(text, edits);
    if (isWhole && mayBeTyped && first.value !== undefined) put(node, first.value);
    else put(node, form === 'number' && edited === '' && node.outer ? null : edited);
  };
  const { field, labels } = node.naming;
  const keys = () => locationOf(node);
  return {
    text,
    form: form ?? node.naming.form,
    field,
    labels,
    keys,
    place: node.slot.place,
    path: () => pathOf(node),
    apply,
  };
}

/** As the recipient would print it: `4.111111111111111e15` is a card's number. */
function digitsOf(number: number | ExactNumber): string {
  const written = String(number);
  return /e/i.test(written) ? String(Number(written)) : written;
}

function put({ holder, key }: Node, value: Json): void {
  Reflect.set(holder, key, value);
}

function pathOf(node: Node): string {
  return trailOf(node.slot.path, locationOf(node));
}

function locationOf({ outer, key }: Node): Location {
  return outer ? [...locationOf(outer), key] : [];
}

/** In place and in order. Keys that would collide are numbered, so no value is lost. */
function renameKeys(object: JsonObject, names: ReadonlyMap<string, string>): void {
  const entries = Object.entries(object);
  const taken = new Set(entries.map(([key]) => key).filter((key) => !names.has(key)));
  const uses = new Map<string, number>();
  const free = (name: string): string => {
    let count = uses.get(name) ?? 1;
    const numbered = () => (count === 1 ? name : `${name} (${count})`);
    while (taken.has(numbered())) count++;
    uses.set(name, count);
    taken.add(numbered());
    return numbered();
  };
  for (const [key] of entries) delete object[key];
  for (const [key, value] of entries) {
    const name = names.get(key);
    setMember(object, name === undefined ? key : free(name), value);
  }
}
