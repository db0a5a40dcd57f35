import type { DetectorDefinition } from './definition.js';
import type { Detector } from './detector.js';
import { expandKinds, isBuiltIn } from './kinds.js';
import type { LearnedIndex } from './learned/learned-index.js';
import { PatternDetector } from './patterns/pattern-detector.js';
import { type RemoteKind, Scanner } from './scanner.js';
import { BUILT_IN_SHAPES } from './shapes/built-in.js';
import { ShapeDetector } from './shapes/shape-detector.js';
import type { Kind } from './sweep.js';
import { termDetectors } from './words/terms.js';

/** All the kinds that one policy can name. Each is compiled once, when it is first asked for. */
export class Catalogue {
  readonly #definitions: ReadonlyMap<string, DetectorDefinition>;
  readonly #learned: LearnedIndex | undefined;
  readonly #kinds = new Map<string, Kind>();
  readonly #scanners = new Map<string, Scanner>();

  constructor(definitions: Iterable<readonly [string, DetectorDefinition]> = [], learned?: LearnedIndex) {
    this.#definitions = new Map(definitions);
    this.#learned = learned;
  }

  /** `names` may include `pii`. A name that is neither built in nor defined is a learned kind. */
  scanner(names: Iterable<string>): Scanner {
    const kinds = expandKinds(names).sort();
    const key = JSON.stringify(kinds);
    const scanner = this.#scanners.get(key) ?? this.#assemble(kinds);
    this.#scanners.set(key, scanner);
    return scanner;
  }

  #assemble(names: readonly string[]): Scanner {
    const local: Kind[] = [];
    const remote: RemoteKind[] = [];
    for (const name of names) {
      const settings = this.#definitions.get(name)?.presidio;
      if (settings) remote.push({ name, settings });
      else local.push(this.#kind(name));
    }
    return new Scanner(local, remote);
  }

  #kind(name: string): Kind {
    const kind = this.#kinds.get(name) ?? { name, detectors: this.#compile(name) };
    this.#kinds.set(name, kind);
    return kind;
  }

  #compile(name: string): Detector[] {
    if (isBuiltIn(name)) return BUILT_IN_SHAPES[name].map((shape) => new ShapeDetector(shape));
    const { pattern, terms } = this.#definitions.get(name) ?? {};
    if (pattern !== undefined) return [new PatternDetector(name, pattern)];
    if (terms) return termDetectors(terms);
    if (this.#learned) return [this.#learned.detector(name)];
    throw new Error(`no detector is named ${name}`);
  }
}
