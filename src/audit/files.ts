// The names in an audit folder. A chain's head and tip sort before its records, so a copy made in order verifies.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

/** One file of records. */
export interface Segment {
  readonly file: string;
  /** The number of its first record, as its name gives it. */
  readonly first: number;
}

export interface ChainFiles {
  readonly chain: string;
  /** Oldest first. */
  readonly segments: readonly Segment[];
}

/** A log shipper in the gateway's group can read the log. */
export const FOLDER_MODE = 0o750;
export const FILE_MODE = 0o640;

const SEQ_DIGITS = 12;
const SEGMENT = /^(.+)_(\d{12,15})\.jsonl$/;
const HEAD_OR_TIP = /^(.+)\.(?:head|tip)$/;

export function auditDir(config: { readonly dataDir: string }): string {
  return join(config.dataDir, 'audit');
}

export function segmentFile(dir: string, chain: string, first: number): string {
  return join(dir, `${chain}_${String(first).padStart(SEQ_DIGITS, '0')}.jsonl`);
}

export function headFile(dir: string, chain: string): string {
  return join(dir, `${chain}.head`);
}

export function tipFile(dir: string, chain: string): string {
  return join(dir, `${chain}.tip`);
}

/** Every chain of which any file is left. A `.jsonl` file of another name is listed as a chain of its own. */
export function listChains(dir: string): ChainFiles[] {
  const chains = new Map<string, Segment[]>();
  for (const name of existsSync(dir) ? readdirSync(dir).sort() : []) {
    const [, chain = name, first = '1'] = SEGMENT.exec(name) ?? HEAD_OR_TIP.exec(name) ?? [];
    const holdsRecords = name.endsWith('.jsonl');
    if (chain === name && !holdsRecords) continue;
    const segments = chains.get(chain) ?? [];
    if (holdsRecords) segments.push({ file: join(dir, name), first: Number(first) });
    chains.set(chain, segments);
  }
  return [...chains].map(([chain, segments]) => ({ chain, segments: segments.sort((a, b) => a.first - b.first) }));
}

export function listSegments(dir: string, chain: string): readonly Segment[] {
  return listChains(dir).find((files) => files.chain === chain)?.segments ?? [];
}
