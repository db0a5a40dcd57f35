// The `path` entries of `redact`. A path takes the whole value. Where a detector with a stricter rule finds something
// in it, that rule decides.
import type { Json } from '../../a2a/json.js';
import type { Slot } from '../../a2a/walk.js';
import type { PathRedaction } from '../../policy/decision.js';
import { leniency } from '../../policy/evaluate/flow-plan.js';
import { Pace } from '../../yield-to-event-loop.js';
import { distinctPlaces, isRoot, type Match, matchesIn, textsIn } from '../matches.js';
import { BY_PATH } from '../tokens/labels.js';
import type { Redactor } from './redactor.js';
import type { Treatments } from './treatments.js';

export async function redactPaths(
  slots: readonly Slot[],
  redactions: readonly PathRedaction[],
  redactor: Redactor,
  treatments: Treatments,
): Promise<void> {
  const strictestFirst = redactions.toSorted((a, b) => leniency(a) - leniency(b));
  const pace = new Pace();
  for (const slot of slots.filter(isRoot)) {
    const removed = new Removals();
    let depth = Number.POSITIVE_INFINITY;
    for (const match of distinctPlaces(matchesIn(slot, strictestFirst, ({ path }) => path))) {
      if (match.location.length < depth) removed.carryOut();
      depth = match.location.length;
      const value = match.value();
      const texts = [
        ...textsIn(
          value,
          true,
          match.location.findLast((step) => typeof step === 'string'),
        ),
      ];
      const inside = await redactor.strictestIn(texts.filter(({ text }) => !redactor.written.has(text)));
      const stricter = inside && leniency(inside) < leniency(match.rule) ? inside : undefined;
      const redaction = stricter ?? match.rule;
      const found = { kind: stricter?.kind ?? BY_PATH, value, path: match.path, place: slot.place };
      const placeholder = await treatments.treat(redaction, found);
      if (redaction.with === 'remove') removed.add(match);
      else Reflect.set(match.holder, match.key, placeholder);
      redactor.written.add(placeholder);
      if (pace.due(0)) await pace.rest();
    }
    removed.carryOut();
  }
}

/** Items leave a list together, since each removal would move the ones behind it. */
class Removals {
  readonly #items = new Map<Json[], Set<unknown>>();

  add({ holder, key, location }: Match<unknown>): void {
    if (location.length === 0) Reflect.set(holder, key, {});
    else if (Array.isArray(holder)) this.#items.set(holder, (this.#items.get(holder) ?? new Set()).add(key));
    else delete holder[key];
  }

  carryOut(): void {
    for (const [list, indices] of this.#items) {
      for (const [index, item] of list.splice(0).entries()) if (!indices.has(index)) list.push(item);
    }
    this.#items.clear();
  }
}
