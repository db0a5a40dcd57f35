// `learn`: the strings and numbers at a rule's paths become a detector, unless an outsider wrote them.
import { checkBounds, isObject, type Json } from '../../a2a/json.js';
import { surveyText } from '../../a2a/json-text.js';
import { isFromUser } from '../../a2a/states.js';
import type { Slot } from '../../a2a/walk.js';
import type { LearnedIndex } from '../../detect/learned/learned-index.js';
import { namePartOf } from '../../detect/learned/names.js';
import { parseDocument } from '../../formats/json-documents.js';
import type { FileReader } from '../../formats/reader.js';
import { valuesIn } from '../../formats/values.js';
import type { Learning } from '../../policy/decision.js';
import { Pace } from '../../yield-to-event-loop.js';
import type { TransformedCall } from '../call.js';
import { groupsOf } from '../carriers/groups.js';
import type { Draft } from '../draft.js';
import { reading } from '../edit-all.js';
import { isRoot, matchesIn } from '../matches.js';
import { rewriteGroups, rewriteValues } from '../rewrite.js';
import { PATH_BOUNDS, Selector } from '../selector.js';
import type { Tally } from '../tally.js';
import type { Echoes } from './echoes.js';

/** What fingerprinting a value costs, in characters of scanning. */
const COST = 2048;
const ENTRIES_PER_BATCH = 2000;

export interface Lesson {
  readonly learning: Learning;
  readonly index: LearnedIndex;
  readonly echoes: Echoes | undefined;
  readonly tally: Tally;
  readonly readers?: readonly FileReader[];
  /** Is given the entries for the index, in batches. */
  save(entries: string[]): Promise<void> | undefined;
}

/** Learns from these slots of a payload, and from the texts and files that they hold. */
export async function learnFrom(draft: Draft, slots: readonly Slot[], lesson: Lesson): Promise<void> {
  const { learning, index, echoes, tally, readers, save } = lesson;
  const pace = new Pace();
  const seen = new Set<string>();
  const batch: string[] = [];
  const names = new NameFields();
  const learnText = async (text: string, key: string | undefined, path: () => string) => {
    if (seen.has(`${key} ${text}`)) return;
    seen.add(`${key} ${text}`);
    const entries = echoes?.wrote(text) ? [] : index.fingerprint(text, key);
    if (entries.length > 0) tally.add('learn', learning.as, path(), learning.rule);
    if (batch.push(...entries) >= ENTRIES_PER_BATCH) await save(batch.splice(0));
    if (pace.due(COST + text.length)) await pace.rest();
  };
  const learn = async (field: Field, path: () => string) => {
    for (const leaf of leavesOf(field)) {
      await learnText(leaf.value, leaf.key, path);
      const whole = names.join(leaf);
      if (whole) await learnText(whole, undefined, path);
    }
  };
  for (const slot of slots.filter(isRoot)) {
    for (const match of matchesIn(slot, learning.paths, (path) => path)) {
      const key = match.location.findLast((step) => typeof step === 'string');
      await learn({ value: match.value(), key, holder: match.holder }, () => match.path);
    }
  }

  const selector = new Selector(learning.paths.map((path) => ({ path })));
  const editor = reading(async (passages) => {
    for (const passage of passages) {
      for (const inner of valuesIn(passage)) {
        for (const { value, label, start } of selector.selectedIn(inner))
          await learn({ value, key: label }, () => passage.path(start));
        if (pace.due(0)) await pace.rest();
      }
    }
  }, readers);
  const taught = new Set(slots);
  const groups = groupsOf(draft).filter((group) => group.slots.every((slot) => taught.has(slot)));
  await rewriteValues(draft, editor, slots);
  await rewriteGroups(draft, groups, editor);
  if (batch.length > 0) await save(batch);
}

/** A value, with its key and the object that has that key. */
interface Field<Value = Json> {
  readonly value: Value;
  readonly key: string | undefined;
  readonly holder?: object;
}

/** The strings and numbers in a value. A string that holds a JSON list or object teaches the values in it. */
function* leavesOf(field: Field): Generator<Field<string>> {
  const { value } = field;
  const json = typeof value === 'string' ? parseDocument(value) : undefined;
  if (json !== undefined) {
    checkBounds(surveyText(String(value)), PATH_BOUNDS);
    yield* leavesOf({ ...field, value: json as Json });
  } else if (Array.isArray(value)) {
    for (const item of value) yield* leavesOf({ ...field, value: item });
  } else if (isObject(value)) {
    for (const [key, member] of Object.entries(value)) yield* leavesOf({ value: member, key, holder: value });
  } else if (value !== null && typeof value !== 'boolean') yield { ...field, value: String(value) };
}

/** Puts together the first and the last name of one record. */
class NameFields {
  readonly #parts = new WeakMap<object, { given?: string; family?: string }>();

  join({ value, key, holder }: Field<string>): string | undefined {
    const part = key === undefined ? undefined : namePartOf(key);
    if (!part || !holder) return undefined;
    const parts = this.#parts.get(holder) ?? {};
    parts[part] = value;
    this.#parts.set(holder, parts);
    return parts.given && parts.family ? `${parts.given} ${parts.family}` : undefined;
  }
}

/** A task's history repeats what its caller wrote. */
export function isCallersEcho({ place }: Slot, { caller }: TransformedCall): boolean {
  const message = caller.side === 'external' ? place.closest('message') : undefined;
  return message !== undefined && isFromUser(message);
}
