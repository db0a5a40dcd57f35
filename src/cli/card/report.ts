import type { AgentInterface } from '../../a2a/protocol.js';
import type { Evidence } from '../../party.js';
import type { Appraisal } from '../../trust/cards/appraise.js';
import type { Capabilities } from '../../trust/cards/card.js';
import { printTable } from '../terminal.js';

/** What `card inspect` prints. */
export interface Report {
  /** The card's own word. */
  readonly name: string;
  /** The listed agent as whose card it was judged. */
  readonly agent: string | undefined;
  readonly tier: string;
  readonly because: string;
  readonly evidence: Evidence;
  readonly signatures: Appraisal['signatures'];
  readonly interfaces: readonly AgentInterface[];
  readonly capabilities: Capabilities;
  readonly skills: readonly string[];
  readonly warnings: readonly string[];
}

export function printReport(report: Report): void {
  const { name, agent, tier, because, evidence, signatures, interfaces, capabilities, skills, warnings } = report;
  const listed = (items: readonly string[]) => items.join(', ') || 'none';
  printTable([
    ['name', name],
    ['tier', `${tier} (${because})`],
    ['agent', agent === undefined ? 'unlisted' : `${agent}, ${evidence.side}`],
    ['origin', evidence.origin ?? 'unknown'],
    ['pinned', evidence.pinned ? 'yes' : 'no'],
    ['signed by', listed(signatures.map(({ signer, form }) => `${signer} (${form} form)`))],
    ...interfaces.map(({ binding, version, url }) => ['interface', `${binding} ${version} ${url}`]),
    ['capabilities', listed(Object.entries(capabilities).flatMap(([capability, has]) => (has ? capability : [])))],
    ['skills', listed(skills)],
    ...warnings.map((warning) => ['warning', warning]),
  ]);
}
