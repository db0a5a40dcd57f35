// The `detect` entries of `redact`. Findings that overlap get one placeholder, by the strictest of their rules.
import { parseJson } from '../../a2a/json.js';
import { mergeOverlaps } from '../../detect/finding.js';
import { lastFrom } from '../../formats/offsets.js';
import type { EmbeddedFile, FileReader } from '../../formats/reader.js';
import type { FlowPlan, KindRedaction } from '../../policy/decision.js';
import { leniency } from '../../policy/evaluate/flow-plan.js';
import { LONGEST_LEAD } from '../carriers/groups.js';
import { editAll, reading, withFileEdits } from '../edit-all.js';
import type { Editor, Memo, Settled, TextEditor } from '../editor.js';
import { joinerOf } from '../large/join-edits.js';
import type { Edit, Passage, Site, Text } from '../passage.js';
import { BY_PATH } from '../tokens/labels.js';
import type { Counts } from './counts.js';
import { type Finder, OPAQUE } from './finder.js';
import type { Hit } from './hits.js';
import { remoteReader } from './remote.js';
import { withoutRunOns } from './run-ons.js';
import { settle, UNREAD } from './settle.js';
import { settleProse } from './settle-prose.js';
import type { Treatments } from './treatments.js';

/** A word or a short number is no secret yet. */
const TELLING = /@|(?:\d\D?){4}/;

export interface RedactorOptions {
  readonly kinds: readonly KindRedaction[];
  readonly opaque: FlowPlan['opaque'];
  readonly finder: Finder;
  readonly counts: Counts;
  readonly treatments: Treatments;
  readonly aliasOf: (id: string) => string;
  readonly readers?: readonly FileReader[];
}

export class Redactor implements Editor {
  readonly readers: readonly FileReader[] | undefined;
  readonly aliasOf: (id: string) => string;
  readonly finder: Finder;
  readonly kinds: readonly KindRedaction[];
  /** Placeholders that `path` rules have written. Under a key like `password` they would be found in their turn. */
  readonly written: Set<string>;
  readonly opensEmbedded = true;
  readonly #options: RedactorOptions;

  constructor(options: RedactorOptions, written = new Set<string>()) {
    this.written = written;
    this.#options = options;
    this.aliasOf = options.aliasOf;
    const { readers, finder } = options;
    this.readers = finder.scanner.remote ? [...(readers ?? []), remoteReader(finder.scanner)] : readers;
    this.finder = finder;
    this.kinds = options.kinds;
  }

  /** The same, with only some of its redactions. */
  with(kinds: readonly KindRedaction[]): Redactor {
    return new Redactor({ ...this.#options, kinds }, this.written);
  }

  /** Changes nothing. Where a redaction has `over`, all of a message passes here before any of it is edited. */
  get counter(): TextEditor {
    const count = async (passages: readonly Passage[]) => {
      for (const hits of (await this.finder.find(passages)).values()) this.#count(hits.batches());
    };
    return reading(count, this.readers);
  }

  async edit(passages: readonly Passage[]): Promise<void> {
    const found = await this.finder.find(passages, true);
    for (const hits of found.values()) this.#count(hits.batches());
    for (const passage of passages) {
      const hits = found.get(passage);
      if (!hits && !passage.growing) continue;
      if (this.written.size > 0 && this.written.has(passage.text)) continue;
      const edits: Edit[] = [];
      const fileAt = passage.files && lastFrom(passage.files);
      const join = joinerOf(passage);
      const onlyPath = hits && !passage.seams?.length ? passage.path(0) : undefined;
      for (const batch of hits?.batches() ?? []) {
        const own = batch.filter(({ end }) => end > (passage.lead ?? 0));
        for (const edit of join(await this.#treat(passage, outside(fileAt, own), onlyPath))) edits.push(edit);
      }
      const withheld = passage.growing && (await this.#unfinished(passage));
      if (withheld && withheld.start >= (edits.at(-1)?.end ?? 0)) edits.push(withheld);
      if (edits.length > 0) passage.apply(edits);
    }
  }

  async settle(source: Text & Site, memo: Memo | undefined, final: boolean): Promise<Settled> {
    const { cut, hits, files, memo: next } = await settle(this.#options.finder, source, memo, final);
    if (hits.length === 0) return { cut, memo: next, edits: [] };
    this.#count([hits]);
    const edits = await this.#treat(
      source,
      outside(
        files.length > 0 ? lastFrom(files) : undefined,
        hits.filter(({ kind }) => kind !== UNREAD),
      ),
    );
    return { cut, memo: next, edits: files.length > 0 ? await withFileEdits(source, files, edits, this) : edits };
  }

  admits(path: string): boolean {
    const { opaque, treatments } = this.#options;
    if (!opaque || opaque.with === 'allow') return true;
    treatments.record(opaque.with, OPAQUE, path, opaque.rule);
    return false;
  }

  /** The strictest rule for anything that is found in these texts. */
  async strictestIn(sources: readonly Text[]): Promise<KindRedaction | undefined> {
    const kinds = new Set<string>();
    const note = async (passages: readonly Passage[]) => {
      for (const hits of (await this.#options.finder.find(passages)).values())
        for (const batch of hits.batches()) for (const { kind } of batch) if (this.#acts(kind)) kinds.add(kind);
    };
    await editAll(
      sources.map((source) => ({ ...source, path: () => '', apply() {} })),
      reading(note, this.readers),
    );
    return Array.from(kinds, (kind) => this.#redactionOf(kind)).sort((a, b) => leniency(a) - leniency(b))[0];
  }

  /** `onlyPath` is given for a text that lies in one place, so that it is not worked out for each finding. */
  async #treat(source: Text & Site, all: readonly Hit[], onlyPath?: string): Promise<Edit[]> {
    const { finder, treatments } = this.#options;
    const hits = (source.seams?.length ? withoutRunOns(all) : all).filter(({ kind }) => this.#acts(kind));
    const longestAt = new Map<number, Hit>();
    for (const hit of hits) {
      const other = longestAt.get(hit.start);
      if (!other || hit.end > other.end || (hit.end === other.end && !other.selected)) longestAt.set(hit.start, hit);
    }
    const edits: Edit[] = [];
    for (const { kind, start, end } of mergeOverlaps(hits, (one) => -leniency(this.#redactionOf(one)))) {
      const hit = longestAt.get(start);
      const isNumber = source.form === 'number' && end - start === source.text.length;
      const text = hit?.end === end ? hit.value : source.text.slice(start, end);
      const value = hit?.selected && hit.end === end ? hit.selected.value : isNumber ? parseJson(text) : text;
      const found = {
        kind: kind.startsWith('$') ? BY_PATH : kind,
        value,
        path: onlyPath ?? source.path(start),
        place: source.place,
      };
      const redaction = this.#redactionOf(kind);
      // The end of several findings that overlap may be another's than this one's.
      const treated = treatments.treat(
        hit?.kind === kind && hit.end === end ? redaction : { ...redaction, show: 0 },
        found,
      );
      const placeholder = typeof treated === 'string' ? treated : await treated;
      edits.push({ start, end, text: hit?.write(placeholder) ?? placeholder });
      if (finder.pace.due(text.length)) await finder.pace.rest();
    }
    return edits;
  }

  #count(batches: Iterable<readonly Hit[]>): void {
    const { kinds, counts } = this.#options;
    if (kinds.every(({ over }) => over === undefined)) return;
    for (const hits of batches) {
      for (const redaction of kinds) {
        if (redaction.over === undefined) continue;
        for (const { kind, value } of hits) if (kind === redaction.kind) counts.note(redaction, value);
      }
    }
  }

  #acts(kind: string): boolean {
    const { kinds, counts } = this.#options;
    return kind.startsWith('$') || kinds.some((one) => one.kind === kind && counts.isOver(one));
  }

  #redactionOf(kind: string): KindRedaction {
    const { kinds, finder, counts } = this.#options;
    const redaction = kinds.find((one) => one.kind === kind && counts.isOver(one));
    if (redaction) return redaction;
    const byPath = finder.selector?.rules[Number(kind.slice(1))];
    if (byPath) return { ...byPath, kind: BY_PATH };
    throw new Error('a detector that was not asked for found something');
  }

  /** A task that is read while it works may end in half a value. That is left out until a later read. */
  async #unfinished({ text, seams = [], growing }: Passage): Promise<Edit | undefined> {
    const from = Math.max(0, text.length - LONGEST_LEAD);
    const start = from + (await settleProse(this.#options.finder, { text: text.slice(from) }, undefined, false)).cut;
    const isChunked = growing === 'artifact' && seams.length > 0;
    if (start === text.length || !(isChunked || TELLING.test(text.slice(start)))) return undefined;
    return { start, end: text.length, text: '' };
  }
}

/** What is found in the way that a file is written says nothing of the file, but a key may look like base64 of text. */
function outside(fileAt: ((offset: number) => EmbeddedFile | undefined) | undefined, hits: Hit[]): Hit[] {
  if (!fileAt) return hits;
  return hits.filter(({ start, end }) => {
    const file = fileAt(start);
    return !file || end > file.end || (start === file.start && (end === file.end || file.gap !== ''));
  });
}
