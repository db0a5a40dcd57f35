import type { FileContent } from '../formats/reader.js';
import { Pace } from '../yield-to-event-loop.js';
import type { Kind, RemoteAccess } from './detector.js';
import { byPosition, type Finding, type Hint, mergeOverlaps } from './finding.js';
import { fold } from './fold.js';
import { BUILT_IN } from './kinds.js';
import { wholeSentences } from './sentences.js';
import { type StreamState, TextStream } from './stream.js';
import { Sweep } from './sweep.js';

const NO_HINT: Hint = {};
/** Most ids are random UUIDs, in which no built-in detector finds anything unless a JSON key names it a secret. */
const UUID = /^[0-9a-f]{8}-[0-9a-f]{4}-[47][0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/;
const UUID_LENGTH = 36;

/** Finds a set of kinds. Findings are sorted, in offsets of the text as given; those of different kinds may overlap. */
export class Scanner {
  /** Some of its kinds are found only by `scanRemote`. */
  readonly remote: boolean;
  readonly #kinds: readonly Kind[];
  readonly #remoteKinds: readonly Kind[];
  readonly #sweep: Sweep;
  readonly #ignoresIds: boolean;
  readonly #access: RemoteAccess | undefined;

  constructor(kinds: readonly Kind[], sweep = new Sweep(kinds), access?: RemoteAccess) {
    this.#access = access;
    this.#sweep = sweep;
    this.#kinds = kinds;
    this.#remoteKinds = kinds.filter(({ remote }) => remote);
    this.remote = this.#remoteKinds.length > 0;
    this.#ignoresIds = kinds.every((kind) => BUILT_IN.includes(kind));
  }

  /** A scanner that finds these kinds too. */
  with(kinds: readonly Kind[]): Scanner {
    return kinds.length === 0 ? this : new Scanner([...this.#kinds, ...kinds], this.#sweep.with(kinds), this.#access);
  }

  /** The same scanner, able to reach the services of its remote kinds. */
  through(access: RemoteAccess): Scanner {
    return new Scanner(this.#kinds, this.#sweep, access);
  }

  /** Whether it is sure to find nothing in this text, if that has no label. */
  ignores(id: string): boolean {
    return this.#ignoresIds && id.length === UUID_LENGTH && UUID.test(id);
  }

  scan(text: string, hint: Hint = NO_HINT): Finding[] {
    if (hint.field === undefined && this.ignores(text)) return [];
    return this.#sweep.all('', text, hint);
  }

  /** Like `scan`, but in steps, between which other calls get their turn. */
  async scanLarge(text: string, hint: Hint = NO_HINT): Promise<Finding[]> {
    const steps = this.#sweep.inSteps(text, hint);
    for (const pace = new Pace(); ; ) {
      const step = steps.next();
      if (step.done) return step.value;
      if (pace.due()) await pace.rest();
    }
  }

  /** The findings of the remote kinds in each text. Give it all the strings of a message at once. */
  async scanRemote(texts: readonly string[]): Promise<Finding[][]> {
    const folded = texts.map(fold);
    const plain = folded.map(({ text }) => text);
    const answers = await Promise.all(
      this.#remoteKinds.map(async ({ name, remote }) => ({ name, spans: await remote?.(plain, this.#lent()) })),
    );
    return folded.map((text, place) => {
      const findings = answers.flatMap(({ name, spans }) => {
        const found = spans?.[place] ?? [];
        return mergeOverlaps(
          found.map(({ start, end }) => ({ kind: name, start: text.startOf(start), end: text.endOf(end) })),
        );
      });
      return findings.sort(byPosition);
    });
  }

  /** The texts that the services of its remote kinds read in a file. There are none if no service could read it. */
  async readRemote(file: FileContent): Promise<string[]> {
    return (await Promise.all(this.#remoteKinds.map(({ readFile }) => readFile?.(file, this.#lent()) ?? []))).flat();
  }

  #lent(): RemoteAccess {
    if (!this.#access) throw new Error('a scanner with remote kinds needs `through`');
    return this.#access;
  }

  /** With a remote kind it releases whole sentences, for the caller to pass to `scanRemote`. */
  stream(state?: StreamState, hint?: Hint): TextStream {
    const sentences = this.#remoteKinds.map(({ name }) => ({ name, detectors: [wholeSentences] }));
    return new TextStream(this.remote ? this.#sweep.with(sentences) : this.#sweep, state, hint);
  }
}
