// Redacts all of a payload but the text and bytes of its parts: first what paths select, then what detectors find.
import type { Json } from '../../a2a/json.js';
import type { Slot } from '../../a2a/walk.js';
import type { PathRedaction } from '../../policy/decision.js';
import { groupsOf, isPartContent } from '../carriers/groups.js';
import type { Draft } from '../draft.js';
import type { TextEditor } from '../editor.js';
import { rewriteGroups, rewriteValues } from '../rewrite.js';
import { redactPaths } from './paths.js';
import type { Redactor } from './redactor.js';
import { regionsOf } from './spare.js';
import type { Treatments } from './treatments.js';

/**
 * A stream's event comes with `sentIds`, which its recipient has already. Any other payload is whole, and is counted for
 * `over` before any of it is edited.
 */
export async function redactValues(
  draft: Draft,
  redactor: Redactor,
  paths: readonly PathRedaction[],
  treatments: Treatments,
  sentIds?: readonly Json[],
): Promise<void> {
  // Beside the text and bytes of parts, most payloads hold nothing but such ids.
  const isHarmless = (id: Json) => sentIds?.includes(id) || redactor.finder.scanner.ignores(String(id));
  const needsReading = (slot: Slot) => !isPartContent(slot) && !(slot.role === 'id' && isHarmless(slot.value));
  if (!sentIds && redactor.kinds.some(({ over }) => over)) {
    await inRegions(draft, redactor, needsReading, ({ counter }) => counter);
    await rewriteGroups(draft, groupsOf(draft), redactor.counter);
  }
  if (paths.length > 0) await redactPaths(draft.contents.slots, paths, redactor, treatments);
  if (draft.contents.slots.some(needsReading)) await inRegions(draft, redactor, needsReading, (one) => one);
}

async function inRegions(
  draft: Draft,
  redactor: Redactor,
  needsReading: (slot: Slot) => boolean,
  editorOf: (redactor: Redactor) => TextEditor,
): Promise<void> {
  const slots = () => draft.contents.slots.filter(needsReading);
  const regions = redactor.kinds.some(({ spare }) => spare) ? regionsOf(draft, redactor.kinds) : [];
  if (regions.length === 0) return rewriteValues(draft, editorOf(redactor), slots());
  for (const { kinds, reads } of regions) await rewriteValues(draft, editorOf(redactor.with(kinds)), slots(), reads);
}
