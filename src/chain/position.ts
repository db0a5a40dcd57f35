// Where a call stands in its chain, in two halves: the shape that limits are judged on, which many calls share,
// and the link that is the call's own.
import { z } from 'zod';

export interface ChainPath {
  readonly hops: number;
  /** The agents that are certainly on the path from the root, once for each visit. */
  readonly visited: readonly string[];
  /** Tags of the agents that may be on the path and were being called: those to which a loop could return. */
  readonly reach: readonly string[];
  /** The whole path is known: no parent was in doubt, and nobody was calling its first caller. */
  readonly exact: boolean;
  readonly marks: readonly string[];
}

export interface Link {
  readonly call: string;
  /** The call whose budget it was charged to. */
  readonly root: string;
  readonly opened: number;
  /** Marks with a later stamp came after it opened. */
  readonly since: number;
  /** The most calls, none of them part of a loop, that were seen open at once on its way. */
  readonly crowd: number;
  readonly traceId: string | undefined;
  /** What it carries for its children, sealed. */
  readonly carried: string | undefined;
}

export interface Position {
  readonly shape: ChainPath;
  readonly link: Link;
}

const names = z.array(z.string());

export const shapeRow = z
  .tuple([z.number(), names, names, z.boolean(), names])
  .transform(([hops, visited, reach, exact, marks]): ChainPath => ({ hops, visited, reach, exact, marks }));

export const linkRow = z
  .tuple([z.string(), z.string(), z.number(), z.number(), z.number(), z.string(), z.string()])
  .transform(
    ([call, root, opened, since, crowd, traceId, carried]): Link => ({
      call,
      root: root || call,
      opened,
      since,
      crowd,
      traceId: traceId || undefined,
      carried: carried || undefined,
    }),
  );

export function rowOfShape({ hops, visited, reach, exact, marks }: ChainPath): unknown[] {
  return [hops, visited, reach, exact, marks];
}

export function rowOfLink({ call, root, opened, since, crowd, traceId = '', carried = '' }: Link): unknown[] {
  return [call, root === call ? '' : root, opened, since, crowd, traceId, carried];
}

export const readShape = (text: string): ChainPath => shapeRow.parse(JSON.parse(text));
export const readLink = (text: string): Link => linkRow.parse(JSON.parse(text));

/** Sorted, so that equal sets make equal shapes. */
export function union(...lists: readonly (readonly string[])[]): readonly string[] {
  const all = new Set<string>();
  for (const list of lists) for (const item of list) all.add(item);
  return [...all].sort();
}
