// What runs in a worker thread to strip and redact large content, with the editors of `Shaping` in their order.

import type { MessagePort } from 'node:worker_threads';
import { cloneJson, isObject, type Json } from '../../a2a/json.js';
import { sendPatches, takeContent } from '../../a2a/large/patches.js';
import { LARGE } from '../../a2a/large/slices.js';
import type { Payload } from '../../a2a/protocol.js';
import type { Change } from '../../change.js';
import { collectingGarbage } from '../../collect-garbage.js';
import { Catalogue } from '../../detect/catalogue.js';
import type { DetectorDefinition } from '../../detect/definition.js';
import { kindOf } from '../../formats/documents/kind.js';
import { countUpTo } from '../../formats/offsets.js';
import type { Edit, FileReader, Text } from '../../formats/reader.js';
import { Keyring } from '../../keys/keyring.js';
import type { Party } from '../../party.js';
import type { FlowPlan, KindRedaction, PathRedaction, Redaction } from '../../policy/decision.js';
import { pathSchema } from '../../policy/load/path.js';
import { type SentRefusal, sendRefusal } from '../../workers.js';
import { aliasOf as aliasFor } from '../aliases.js';
import { type Group, groupsOf, isPartContent } from '../carriers/groups.js';
import { Draft } from '../draft.js';
import type { Editor, Memo } from '../editor.js';
import { Stripper } from '../invisible.js';
import { Counts } from '../redact/counts.js';
import { Finder } from '../redact/finder.js';
import { redactValues } from '../redact/redact-values.js';
import { Redactor } from '../redact/redactor.js';
import { Enforcing, reporting, type Treatments } from '../redact/treatments.js';
import { rewriteGroups, rewriteValues } from '../rewrite.js';
import { Tally } from '../tally.js';
import { tokenFor } from '../tokens/tokens.js';
import { joinerOf } from './join-edits.js';

/** A compiled path cannot be sent, so it comes as its source. */
type Sent<One extends Redaction> = Omit<One, 'spare' | 'path'> & { readonly spare?: readonly string[] };

/** For the content `[body, extra]`. */
interface EditTask extends Pick<Payload, 'type' | 'dialect'> {
  /** For each task in the payload. */
  readonly cutWords: readonly (string | undefined)[];
  /** Only these are edited. A slot goes by its number among the text and bytes of parts. */
  readonly groups?: readonly { readonly slots: readonly number[]; readonly lead?: string }[];
}

/** For the content `[text, null]`, which becomes `[text, settled]`. */
interface SettleTask extends Pick<Text, 'form' | 'seams'> {
  readonly name: 'strip' | 'redact';
  readonly ends: readonly number[];
  readonly paths: readonly string[];
  readonly memo?: Memo;
  readonly final: boolean;
}

export type Task = EditTask | SettleTask;

export interface Job extends Pick<FlowPlan, 'opaque' | 'documents'> {
  readonly task: Task;
  /** It brings the content, and takes back its changes, with what was seen and what was minted added at the end. */
  readonly port: MessagePort;
  readonly from: Pick<Party, 'name'>;
  readonly to: Pick<Party, 'name'>;
  readonly reportOnly?: boolean;
  /** For hashes, aliases and tokens. */
  readonly secret: string;
  readonly scope: string;
  readonly detectors: readonly (readonly [string, DetectorDefinition])[];
  readonly strip: FlowPlan['stripInvisible'];
  readonly kinds: readonly Sent<KindRedaction>[];
  readonly paths: readonly (Sent<PathRedaction> & { readonly path: string })[];
}

export interface Outcome {
  readonly changes: readonly Change[];
  /** Parts were removed. */
  readonly moved?: boolean;
  readonly refusal?: SentRefusal;
}

/** What a rule in report mode would have replaced. */
export type Seen = { kind: string; value: Json; path: string };
/** A token that the main thread is to store. */
export type Minted = { label: string; value: Json; restore: boolean; token: string };

class LeftToMainThread extends Error {}

/** Documents are read in threads of their own, which have a limit on their memory. */
const NO_DOCUMENTS: FileReader = {
  open({ bytes }) {
    if (kindOf(bytes)) throw new LeftToMainThread();
    return undefined;
  },
};

export default collectingGarbage(work);

async function work(job: Job): Promise<Outcome | undefined> {
  const { task, port, from, to, scope } = job;
  const content = await takeContent(port);
  const before = cloneJson(content);
  const [tally, keyring] = [new Tally(), new Keyring(job.secret)];
  const seen: Seen[] = [];
  const minted = new Map<string, Minted>();
  const mint = async (label: string, value: Json, restore: boolean) => {
    const { token } = tokenFor(keyring, from, to, scope, label, value);
    if (!minted.get(token)?.restore) minted.set(token, { label, value, restore, token });
    return token;
  };
  const treatments = job.reportOnly
    ? reporting(tally, ({ kind, value, path }) => seen.push({ kind, value, path }))
    : new Enforcing(tally, to, keyring, { mint });
  const editors = editorsOf(job, tally, treatments, (id) => aliasFor(id, to, keyring));
  try {
    const moved = 'name' in task ? await settle(content, task, editors) : await edit(content, task, editors);
    await sendPatches(port, before, [...content, seen, [...minted.values()]]);
    return { changes: tally.changes, moved };
  } catch (error) {
    return error instanceof LeftToMainThread ? undefined : { changes: tally.changes, refusal: sendRefusal(error) };
  }
}

type Editors = ReturnType<typeof editorsOf>;

/** Says whether anything has moved. */
async function edit([body = null, extra]: Json[], task: EditTask, editors: Editors): Promise<boolean> {
  const { strip, redact, paths, treatments } = editors;
  const draft = new Draft({ type: task.type, dialect: task.dialect, body, extra: isObject(extra) ? extra : undefined });
  const { contents } = draft;
  for (const [at, { node }] of contents.places.filter(({ type }) => type === 'task').entries()) {
    const words = task.cutWords[at];
    if (words !== undefined) draft.cutWords.set(node, words);
  }
  if (strip && !task.groups) await rewriteValues(draft, strip);
  if (redact && !task.groups) await redactValues(draft, redact, paths, treatments);
  const groups = task.groups ? groupsAmong(draft, task.groups) : groupsOf(draft);
  for (const editor of [strip, redact]) if (editor) await rewriteGroups(draft, groups, editor);

  // A patch replaces an object whose keys have changed, and a list that has lost an item. But a call holds on to the
  // protocol's objects, and a stream to the parts that wait.
  const moved = draft.contents !== contents;
  if (moved && (task.groups || contents.slots.some(({ holder, key }) => !Object.hasOwn(holder, key))))
    throw new LeftToMainThread();
  return moved;
}

function groupsAmong(draft: Draft, wanted: NonNullable<EditTask['groups']>): Group[] {
  const all = draft.contents.slots.filter(isPartContent);
  const groupOf = new Map(groupsOf(draft).flatMap((group) => group.slots.map((slot) => [slot, group])));
  return wanted.map(({ slots: numbers, lead }) => {
    const slots = numbers.flatMap((number) => all[number] ?? []);
    const group = slots[0] && groupOf.get(slots[0]);
    if (!group || slots.length < numbers.length) throw new Error('a group is not in its payload');
    return { ...group, slots, lead };
  });
}

/** Beyond this, what has not ended is taken with all the rest, since a stream lets only so much wait. */
const LONGEST_WINDOW = 8 * LARGE;

/** As if the text had come in chunks, so that only one chunk's findings exist at a time. */
async function settle(content: Json[], task: SettleTask, editors: Editors): Promise<false> {
  const { name, form, ends, paths, final } = task;
  const [text, editor, edits] = [String(content[0]), editors[name] as Editor, [] as Edit[]];
  const path = (offset: number) => paths[countUpTo(ends, offset)] ?? '';
  const join = joinerOf({ text, ends, path });
  let [at, end, memo] = [0, 0, task.memo];
  while (end < text.length) {
    const size = Math.max(LARGE / 2, 2 * (end - at));
    end = size > LONGEST_WINDOW ? text.length : Math.min(at + size, text.length);
    const seams = task.seams?.filter((seam) => seam >= at && seam < end).map((seam) => seam - at);
    const window = { text: text.slice(at, end), form, seams, path: (offset: number) => path(at + offset) };
    const settled = await editor.settle(window, memo, final && end === text.length);
    const own = settled.edits.map((edit) => ({ start: at + edit.start, end: at + edit.end, text: edit.text }));
    for (const edit of join(own)) edits.push(edit);
    [at, memo] = [at + settled.cut, settled.memo];
  }
  content[1] = { cut: at, edits: edits as unknown as Json, memo: JSON.parse(JSON.stringify(memo)) };
  return false;
}

function editorsOf(job: Job, tally: Tally, treatments: Treatments, aliasOf: (id: string) => string) {
  const { opaque } = job;
  const [plain, withKeys] = [pathSchema(), pathSchema('with keys')];
  // The kinds of one entry share their list, which is then searched once.
  const lists = new Map(
    job.kinds.map(({ spare }) => [JSON.stringify(spare), spare?.map((source) => withKeys.parse(source))]),
  );
  const spareOf = ({ spare }: Sent<Redaction>) => lists.get(JSON.stringify(spare));
  const kinds = job.kinds.map((one) => ({ ...one, spare: spareOf(one) }));
  const paths = job.paths.map((one) => ({ ...one, spare: undefined, path: plain.parse(one.path) }));
  const finder = new Finder(catalogueOf(job).scanner(new Set(kinds.map(({ kind }) => kind))), paths);
  const readers = job.documents && [NO_DOCUMENTS];
  const strip = job.strip && new Stripper(job.strip.rule, tally, aliasOf);
  const options = { kinds, opaque, finder, counts: new Counts(), treatments, aliasOf, readers };
  const redact = kinds.length + paths.length > 0 || opaque ? new Redactor(options) : undefined;
  return { strip, redact, paths, treatments };
}

/** The detectors change only with the policy, and a long list of terms is slow to compile. */
let last: { readonly key: string; readonly catalogue: Catalogue } | undefined;

function catalogueOf({ detectors }: Job): Catalogue {
  const key = JSON.stringify(detectors);
  if (last?.key !== key) last = { key, catalogue: new Catalogue(detectors) };
  return last.catalogue;
}
