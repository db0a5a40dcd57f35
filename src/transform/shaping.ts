// One plan, carried out on one payload. The steps and their order are in `run` and `editValues`.

import type { Json } from '../a2a/json.js';
import { isLarge } from '../a2a/large/slices.js';
import type { FileReader } from '../formats/reader.js';
import type { Party } from '../party.js';
import type { FlowPlan, KindRedaction, Redaction } from '../policy/decision.js';
import { aliasOf } from './aliases.js';
import { type Group, groupsOf } from './carriers/groups.js';
import type { Conversation } from './conversation.js';
import { downscope } from './downscope.js';
import type { Draft } from './draft.js';
import { Stripper } from './invisible.js';
import { WorkerEdits } from './large/worker-edits.js';
import { isCallersEcho, learnFrom } from './learn/learn.js';
import { type Linking, pretendRefer, type Refer } from './origin.js';
import { Counts } from './redact/counts.js';
import { Finder } from './redact/finder.js';
import { redactValues } from './redact/redact-values.js';
import { Redactor } from './redact/redactor.js';
import { remoteAccess } from './redact/remote.js';
import { Enforcing, type Found, reporting, type Treatments } from './redact/treatments.js';
import { Referrer } from './refer.js';
import { rewriteGroups, rewriteValues } from './rewrite.js';
import type { Editors } from './stream/thread.js';
import { Tally } from './tally.js';
import { Restorer } from './tokens/restorer.js';
import { Tokens } from './tokens/tokens.js';

export interface Terms {
  readonly conversation: Conversation;
  readonly from: Party;
  readonly to: Party;
  readonly plan: FlowPlan;
  /** The plan is a report-mode rule's: it is counted, on a copy, and nothing is stored or refused. */
  readonly reportOnly?: boolean;
  /** With `reportOnly`: is told of each value that would be replaced. */
  readonly onFound?: (found: Found) => void;
  /** Given for a stream, whose events are counted together. */
  readonly counts?: Counts;
  /** Given for a stream's event: the ids of the event before it. */
  readonly sentIds?: readonly Json[];
}

export function hasActions(plan: FlowPlan): boolean {
  const {
    learn,
    redactKinds,
    redactPaths: paths,
    downscope: limits,
    opaque,
    stripInvisible,
    context,
    reference,
  } = plan;
  return (
    learn.length + redactKinds.length + paths.length > 0 ||
    !!(limits ?? opaque ?? stripInvisible ?? context ?? reference)
  );
}

export class Shaping {
  readonly tally = new Tally();
  readonly #terms: Terms;
  readonly #kinds: readonly KindRedaction[];
  readonly #tokens: Tokens;
  readonly #treatments: Treatments;

  constructor(terms: Terms) {
    const { conversation, from, to, plan } = terms;
    const { services, scopes } = conversation;
    this.#terms = terms;
    this.#kinds = plan.redactKinds;
    this.#tokens = new Tokens(services, scopes, from, to, conversation.subjects);
    this.#treatments = terms.reportOnly
      ? reporting(this.tally, terms.onFound)
      : new Enforcing(this.tally, to, services.keyring, this.#tokens);
  }

  /** Changes a payload that is complete in itself, in place. */
  async run(draft: Draft, linking?: Pick<Linking, 'plan'> & Partial<Linking>): Promise<void> {
    const editors = await this.editValues(draft);
    if (editors.strip ?? editors.redact ?? editors.restore) await this.editParts(draft, groupsOf(draft), editors);
    if (linking) await this.link(draft, linking);
    await this.save();
  }

  /** Carries out the plan on all but the text and bytes of parts, and gives the editors that those still need. */
  async editValues(draft: Draft | undefined): Promise<Editors> {
    const { conversation, to, plan, reportOnly, counts, sentIds } = this.#terms;
    const restores = conversation.detectors.restores && this.#tokens.canRestore && !reportOnly;
    const redacts = this.#kinds.length > 0 || plan.redactPaths.length > 0 || plan.opaque !== undefined;

    if (this.#usesLearned()) await this.#catchUp(draft);
    if (draft && plan.learn.length > 0) await this.#learn(draft);
    if (draft && plan.downscope) downscope(draft, plan.downscope, this.tally);
    const isForWorker = draft && (redacts || plan.stripInvisible) && isLarge(draft.payload.body);
    const worker = isForWorker ? await this.#workerFor(draft) : undefined;
    // A stream's text may go on in the next event, so the worker gets it from the backlog.
    const isEdited = draft && worker && !counts && (await worker.edit(draft));
    const strip = plan.stripInvisible && !isEdited ? this.#stripper() : undefined;
    if (draft && strip) await rewriteValues(draft, strip);
    const redact = redacts && !isEdited ? await this.#redactor(draft) : undefined;
    if (draft && redact) await redactValues(draft, redact, plan.redactPaths, this.#treatments, sentIds);
    const restore = restores ? new Restorer(this.#tokens, conversation.returnedTo(to), this.tally) : undefined;
    if (draft && restore) await rewriteValues(draft, restore);
    return { strip, redact, restore, finder: redact?.finder, worker: counts && worker };
  }

  /** For groups to which no later event will add. */
  async editParts(draft: Draft, groups: readonly Group[], { strip, redact, restore, worker }: Editors): Promise<void> {
    const isEdited = worker && (await worker.edit(draft, groups));
    for (const editor of isEdited ? [restore] : [strip, redact, restore])
      if (editor) await rewriteGroups(draft, groups, editor);
  }

  /** Carries out `context` and `reference`. With no origin, as in report mode, nothing is stored. */
  link(draft: Draft, { plan, origin }: Pick<Linking, 'plan'> & Partial<Linking>): Promise<void> {
    const { conversation, from } = this.#terms;
    const { call, services } = conversation;
    const refer: Refer = origin ? (terms) => services.references.create({ ...origin, ...terms }) : pretendRefer;
    return new Referrer(draft, refer, this.tally, from === call.caller ? call.mayLead : undefined).carryOut(plan);
  }

  /** Stores the tokens that were made or restored. It must be done before the content leaves. */
  async save(): Promise<void> {
    const { conversation, to } = this.#terms;
    if (conversation.detectors.restores) await conversation.returnedTo(to).save();
    if (conversation.scopes.isUsed) await this.#tokens.save();
  }

  /** For what is no payload: lends the redactor, if the plan names any detector. */
  async withRedactor<Result>(use: (redactor: Redactor) => Promise<Result>): Promise<Result | undefined> {
    if (this.#kinds.length === 0) return undefined;
    if (this.#usesLearned()) await this.#catchUp(undefined);
    const result = await use(await this.#redactor(undefined));
    if (this.#terms.conversation.scopes.isUsed) await this.#tokens.save();
    return result;
  }

  /** Only this thread has the learned and the restored values, a stream's counts, and the way to a remote detector. */
  async #workerFor(draft: Draft): Promise<WorkerEdits | undefined> {
    const { conversation, counts } = this.#terms;
    const { kinds, finder } = await this.#redactor(draft);
    const isBound =
      finder.scanner.remote ||
      kinds.length > this.#kinds.length ||
      kinds.some(({ kind, over }) => conversation.detectors.learned.has(kind) || (counts && over !== undefined));
    return isBound ? undefined : new WorkerEdits(this.#terms, this.tally, this.#tokens);
  }

  get #readers(): FileReader[] | undefined {
    const { plan, conversation, from } = this.#terms;
    return plan.documents && [conversation.services.documents.for(from)];
  }

  #usesLearned(): boolean {
    const { conversation, plan } = this.#terms;
    return plan.learn.length > 0 || this.#kinds.some(({ kind }) => conversation.detectors.learned.has(kind));
  }

  async #catchUp(draft: Draft | undefined): Promise<void> {
    const { conversation, to } = this.#terms;
    const { learned, echoes, names } = conversation;
    await Promise.all([
      learned.catchUp(),
      to.side === 'external' && echoes?.recall(names, draft?.contents.places ?? []),
    ]);
  }

  async #learn(draft: Draft): Promise<void> {
    const { conversation, from, plan, reportOnly } = this.#terms;
    const { learned, echoes, call } = conversation;
    if (from.side === 'external') return;
    const slots = draft.contents.slots.filter((slot) => !isCallersEcho(slot, call));
    for (const learning of plan.learn) {
      const save = (entries: string[]) =>
        reportOnly ? undefined : learned.learn(learning.as, entries, learning.ttl, conversation.subjects.few);
      await learnFrom(draft, slots, {
        learning,
        index: learned.index,
        echoes,
        tally: this.tally,
        readers: this.#readers,
        save,
      });
    }
  }

  #stripper(): Stripper {
    return new Stripper(this.#terms.plan.stripInvisible?.rule, this.tally, (id) => this.#aliasOf(id));
  }

  async #redactor(draft: Draft | undefined): Promise<Redactor> {
    const { conversation, plan, from, to } = this.#terms;
    const { detectors, echoes } = conversation;
    // Between two outsiders, the words that were heard are not all the recipient's own.
    const isWayBack = echoes && to.side === 'external' && from.side === 'internal';
    const restoring = this.#tokens.canRestore && (this.#kinds.find(isRestored) ?? plan.redactPaths.find(isRestored));
    const returned = restoring ? await conversation.returnedTo(from).kinds(draft?.contents.places ?? []) : [];
    const kinds = restoring
      ? [...this.#kinds, ...returned.map(({ name }) => ({ ...restoring, kind: name }))]
      : this.#kinds;
    const scanner = detectors.scannerFor(this.#kinds).with(returned);
    const finder = new Finder(
      scanner.remote ? scanner.through(remoteAccess(conversation.call.fetch, kinds, this.tally)) : scanner,
      plan.redactPaths,
      isWayBack ? (matched) => echoes.wrote(matched) : undefined,
    );
    const aliasOf = (id: string) => this.#aliasOf(id);
    const { counts = new Counts() } = this.#terms;
    return new Redactor({
      kinds,
      opaque: plan.opaque,
      finder,
      counts,
      treatments: this.#treatments,
      aliasOf,
      readers: this.#readers,
    });
  }

  #aliasOf(id: string): string {
    return aliasOf(id, this.#terms.to, this.#terms.conversation.services.keyring);
  }
}

const isRestored = ({ restore }: Redaction): boolean => restore;
