// What an outsider wrote is never learned, nor matched on its way back to it: either would let it choose what we redact,
// or ask who our patients are. Its words are kept as keyed fingerprints, with the context or task that they came in.

import type { Place } from '../../a2a/place.js';
import { isFromUser } from '../../a2a/states.js';
import type { LearnedIndex } from '../../detect/learned/learned-index.js';
import type { FileReader } from '../../formats/reader.js';
import { readingsOf } from '../../formats/readings.js';
import { Refusal } from '../../refusal.js';
import { Pace, SLICE } from '../../yield-to-event-loop.js';
import type { TransformedCall, TransformServices } from '../call.js';
import { groupsOf } from '../carriers/groups.js';
import { passagesOf } from '../carriers/runs.js';
import type { Draft } from '../draft.js';
import { editAll, reading } from '../edit-all.js';
import { type Names, namesOf, ownersOf, storeId } from '../names.js';
import type { Passage, Text } from '../passage.js';
import { rewriteValues } from '../rewrite.js';
import type { Learned } from './learned.js';
import type { OutsiderWords } from './outsider-words.js';

/** Words and pairs of words in one call. Forgetting some instead would give padding a way to ask. */
const MAX_WORDS = 500_000;
/** So much of one piece is read again with the next, for a word or a pair may span them. */
const OVERLAP = 80;

export class Echoes {
  readonly #services: TransformServices;
  readonly #call: TransformedCall;
  readonly #index: LearnedIndex;
  readonly #words = new Set<string>();
  /** What it wrote in earlier calls, by the name that it is stored under. */
  readonly #recalled = new Map<string, ReadonlySet<string>>();
  readonly #stored: OutsiderWords;
  /** This call's own words, in order, and how many of them are stored under each name. */
  readonly #heard: string[] = [];
  readonly #saved = new Map<string, number>();
  #opening: string | undefined;
  #lastText = '';

  constructor(services: TransformServices, call: TransformedCall, { index, outsiderWords }: Learned) {
    this.#stored = outsiderWords;
    this.#services = services;
    this.#call = call;
    this.#index = index;
  }

  wrote(value: string): boolean {
    const all = [this.#words, ...this.#recalled.values()].filter(({ size }) => size > 0);
    return all.length > 0 && this.#index.occursIn(value, { has: (print) => all.some((words) => words.has(print)) });
  }

  /** Takes in a payload from the outsider. */
  async hear(draft: Draft, readers?: readonly FileReader[]): Promise<void> {
    const { slots, places } = draft.contents;
    this.#opening ??= places.find(({ type }) => type === 'message')?.string('messageId');
    const pace = new Pace();
    const noteAll = async (passages: readonly Passage[]) => {
      for (const passage of passages) await this.#note(passage, pace);
    };
    const editor = reading(noteAll, readers);
    await rewriteValues(draft, editor, slots);
    for (const group of groupsOf(draft)) {
      for (const passage of passagesOf(group, undefined, () => {})) {
        await editAll([passage], editor);
        if (!('text' in passage)) continue;
        if (this.#lastText !== '') await this.#note({ text: this.#lastText + passage.text.slice(0, OVERLAP) }, pace);
        this.#lastText = (this.#lastText + passage.text.slice(-OVERLAP)).slice(-OVERLAP);
      }
    }
  }

  /** Until a reply names the context, the words are kept under their message, in case the caller leaves first. */
  async save(names: Names): Promise<void> {
    const { keyring } = this.#services;
    const [owner = this.#opening && `message ${this.#opening}`] = ownersOf(names);
    const from = this.#saved.get(owner ?? '') ?? 0;
    if (!owner || from === this.#heard.length) return;
    this.#saved.set(owner, this.#heard.length);
    await this.#stored.add(storeId(keyring.current, this.#call, owner), this.#heard.slice(from));
  }

  /** Fetches what the outsider wrote earlier in this call's context, and in those of the tasks in a payload. */
  async recall(names: Names, places: readonly Place[]): Promise<void> {
    const { keyring } = this.#services;
    const tasks = places.filter(({ type }) => type === 'task');
    const openings = tasks.flatMap((task) => task.children('history').find(isFromUser)?.string('messageId') ?? []);
    const all = [...[names, ...tasks.map(namesOf)].flatMap(ownersOf), ...openings.map((id) => `message ${id}`)];
    const ids = [...new Set(all)].flatMap((owner) => keyring.generations.map((one) => storeId(one, this.#call, owner)));
    const recall = async (id: string) => this.#recalled.set(id, (await this.#stored.of(id)).words);
    await Promise.all(ids.filter((id) => !this.#recalled.has(id)).map(recall));
  }

  async #note(source: Text, pace: Pace): Promise<void> {
    for (const { text } of readingsOf(source)) {
      for (let at = 0; at < text.length; at += SLICE / 2) {
        const slice = text.slice(Math.max(0, at - OVERLAP), at + SLICE / 2);
        for (const word of this.#index.wordsOf(slice)) {
          if (!this.#words.has(word)) this.#heard.push(word);
          this.#words.add(word);
        }
        if (this.#heard.length > MAX_WORDS) {
          const detail = `under \`learn\`, an outsider's call may hold ${MAX_WORDS} different words and pairs of words`;
          throw new Refusal('TOO_LARGE', 'the content is too varied to be inspected', { detail });
        }
        if (pace.due(slice.length * 8)) await pace.rest();
      }
    }
  }
}
