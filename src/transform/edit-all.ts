// The one recursion over files. A text may have files written in it, and a file opens into texts and further files.
// An editor is given every text that this leads to, and its edits are written back through each level.
import { filesIn, type InnerFile } from '../formats/embedded.js';
import { decodeText, encodeText } from '../formats/encoding.js';
import { lastFrom } from '../formats/offsets.js';
import type { Change, FileContent, FileReader, OpenedFile, Unpacking } from '../formats/reader.js';
import { MAX_NESTING, nestedTooDeep } from '../formats/values.js';
import { Refusal } from '../refusal.js';
import { OVERHEAD, Pace, SLICE } from '../yield-to-event-loop.js';
import { formOf } from './carriers/files.js';
import type { TextEditor } from './editor.js';
import { applyEdits, type Edit, type FilePassage, type Passage, type Site } from './passage.js';

interface Level {
  readonly editor: TextEditor;
  readonly depth: number;
  /** Each file of a payload has its own count, which the files inside it share. */
  readonly unpacking?: Unpacking;
}

/** Works in batches, which leave room for other calls. */
export function editAll(items: Iterable<Passage | FilePassage>, editor: TextEditor): Promise<void> {
  return inBatches(items, { editor, depth: 0 });
}

/** An editor that changes nothing, and lets all that cannot be read stay. */
export function reading(
  read: (passages: readonly Passage[]) => Promise<void>,
  readers?: readonly FileReader[],
): TextEditor {
  return { readers, opensEmbedded: true, edit: read, admits: () => true };
}

/** Adds to the edits of a text those that its files need. */
export async function withFileEdits(
  site: Site,
  files: readonly InnerFile[],
  edits: readonly Edit[],
  editor: TextEditor,
): Promise<Edit[]> {
  const host = new Host(site, files);
  host.edits = edits;
  await editFiles(host.uncovered(), { editor, depth: 0 });
  return host.allEdits();
}

async function inBatches(items: Iterable<Passage | FilePassage>, level: Level): Promise<void> {
  const pace = new Pace();
  let batch: (Passage | FilePassage)[] = [];
  let size = 0;
  for (const item of items) {
    if (level.depth > MAX_NESTING) throw nestedTooDeep();
    batch.push(item);
    size += OVERHEAD + ('text' in item ? item.text.length : (item.bytes?.length ?? 0));
    if (size < SLICE) continue;
    await editBatch(batch, level);
    if (pace.due(size)) await pace.rest();
    [batch, size] = [[], 0];
  }
  if (batch.length > 0) await editBatch(batch, level);
}

/** A text comes before its files, which need no opening if an edit takes them whole. */
async function editBatch(batch: readonly (Passage | FilePassage)[], level: Level): Promise<void> {
  const texts: Passage[] = [];
  const files: FilePassage[] = [];
  const hosts: [Passage['apply'], Host][] = [];
  for (const item of batch) {
    const embedded = 'text' in item && level.editor.opensEmbedded ? filesIn(item) : [];
    if (!('text' in item)) files.push(item);
    else if (embedded.length === 0) texts.push(item);
    else {
      const host = new Host(
        item,
        embedded.filter(({ end }) => end > (item.lead ?? 0)),
      );
      hosts.push([item.apply, host]);
      // It stays the same object, by which its values are remembered.
      texts.push(Object.assign(item, { files: embedded, apply: (edits: readonly Edit[]) => (host.edits = edits) }));
    }
  }
  await level.editor.edit(texts);
  if (files.length + hosts.length === 0) return;
  await editFiles([...files, ...hosts.flatMap(([, host]) => host.uncovered())], level);
  for (const [apply, host] of hosts) {
    const edits = host.allEdits();
    if (edits.length > 0) apply(edits);
  }
}

/** A text with files written in it. */
class Host {
  /** Those of the text itself. */
  edits: readonly Edit[] = [];
  readonly #site: Site;
  readonly #files: readonly InnerFile[];
  readonly #fileEdits: Edit[] = [];

  constructor(site: Site, files: readonly InnerFile[]) {
    this.#site = site;
    this.#files = files;
  }

  uncovered(): FilePassage[] {
    const editAt = lastFrom(this.edits);
    const files = this.#files.filter(({ start, end }) => (editAt(start)?.end ?? 0) < end);
    return files.map(({ start, end, bytes, filename, mediaType, names, gap, encode }) => ({
      ...{ bytes, filename, mediaType, names },
      place: this.#site.place,
      path: () => this.#site.path(start),
      replace: (other) => this.#fileEdits.push({ start, end, text: other ? encode(other) : gap }),
    }));
  }

  /** Where an edit of the text cuts into a file that has changed, the first of the two stands for both. */
  allEdits(): Edit[] {
    const all: Edit[] = [];
    for (const edit of [...this.edits, ...this.#fileEdits].sort((a, b) => a.start - b.start)) {
      const last = all.at(-1);
      if (!last || last.end <= edit.start) all.push(edit);
      else all[all.length - 1] = { start: last.start, end: Math.max(last.end, edit.end), text: last.text };
    }
    return all;
  }
}

async function editFiles(files: readonly FilePassage[], level: Level): Promise<void> {
  const texts: Passage[] = [];
  for (const file of files) {
    const { bytes, names, place, path, inUrl } = file;
    const decoded = bytes && decodeText(bytes);
    if (!decoded) {
      await editDocument(file, level);
      continue;
    }
    const { text, encoding } = decoded;
    const apply = (edits: readonly Edit[]) => file.replace(encodeText(applyEdits(text, edits), encoding));
    texts.push({ ...names, text, form: formOf(text, file) ?? names?.form, place, path, inUrl, apply });
  }
  await inBatches(texts, { ...level, depth: level.depth + 1 });
}

/** A file that is not plain text is offered to the flow's readers, and follows `opaque` if none opens it. */
async function editDocument(file: FilePassage, { editor, depth, unpacking = { bytes: 0 } }: Level): Promise<void> {
  const { bytes, filename, mediaType, place, path, inUrl } = file;
  const opened = bytes && (await open({ bytes, filename, mediaType }, editor, unpacking));
  if (!opened) {
    if (!editor.admits(path(0))) file.replace();
    return;
  }
  const changes = new Map<number, Change>();
  await inBatches(passagesOf(opened, { place, path: () => path(0), inUrl }, changes), {
    editor,
    depth: depth + 1,
    unpacking,
  });
  if (changes.size === 0) return;

  const written = await opened.write(changes);
  if (!written && [...changes.values()].some((change) => 'removed' in change)) return file.replace();
  if (!written) {
    const detail = `a value cannot be taken out of the file at ${path(0)}`;
    throw new Refusal('CONTENT_BLOCKED', 'the content may not go to its recipient', { detail });
  }
  file.replace(written);
}

/** One at a time and without spreading, for a sheet has a piece for each cell. */
function* passagesOf({ pieces }: OpenedFile, site: Site & Pick<Passage, 'inUrl'>, changes: Map<number, Change>) {
  const { place, path, inUrl } = site;
  for (const [index, piece] of pieces.entries()) {
    if ('text' in piece) {
      const { text, form, labels } = piece;
      yield {
        text,
        form,
        labels,
        place,
        path,
        inUrl,
        isFormatted: true,
        apply: (edits: readonly Edit[]) => changes.set(index, { edits }),
      };
    } else {
      const replace = (other?: Buffer) => changes.set(index, other ? { bytes: other } : { removed: true });
      yield { bytes: undefined, ...piece, ...site, replace };
    }
  }
}

async function open(
  file: FileContent,
  { readers = [] }: TextEditor,
  unpacking: Unpacking,
): Promise<OpenedFile | undefined> {
  for (const reader of readers) {
    const opened = await reader.open(file, unpacking);
    if (opened) return opened;
  }
  return undefined;
}
