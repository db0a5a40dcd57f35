// Synthetic documents for bench/context.ts: seeded filler, with constraints and facts planted in it.
// Every fact has distractors: other facts about the same subject, and the same sort of fact about other subjects.
import type { Part } from '../src/a2a/parts.js';

export const FORMS = ['prose', 'markdown', 'transcript', 'data'] as const;
export type Form = (typeof FORMS)[number];

export interface Fact {
  /** A passage that holds this has answered the question. */
  readonly answer: string;
  /** Shares the subject and some of the fact's word stems, in other forms and another order. */
  readonly reworded: string;
  /** Shares the subject alone. */
  readonly paraphrased: string;
}

export interface Sample {
  readonly parts: Part[];
  readonly intent: string;
  readonly declared: string[];
  /** Constraints that are only in the text. */
  readonly stated: string[];
  readonly facts: Fact[];
}

const list = (text: string) => text.split(/\s*[|\n]\s*/);

const NAMES = list(
  'Halcyon|Borealis|Tamarind|Quillon|Marlowe|Zephyr|Obsidian|Juniper|Calloway|Nimbus|Verdigris|Solace',
);
const THINGS = list(`ledger|warehouse|invoice queue|search cluster|mobile app|supplier portal|payroll run|archive
  test suite|dashboard|contract|backup job|release train|support desk|pricing model|data feed|network link|audit trail`);
const PEOPLE = list('The team|Finance|The vendor|Our architect|Operations|The review board|A contractor|The analyst');
const DEEDS = list(`reviewed|discussed|documented|measured|reorganised|questioned|compared|presented|revisited|tested
  hosted a session on|approved notes on|restored an old view of|signed off slides about|moved a meeting about`);
const TAILS =
  list(`during the weekly meeting|without reaching a conclusion|after the outage in spring|for the third time
  and found little to add|because the old figures were stale|ahead of the quarterly planning|with help from the auditors
  while the data centre was being painted|and the cost was noted|as the contract came up|once the backlog had cleared`);

/** Filler that sounds like a constraint, so that cue words alone do not win. */
const CHATTER = list(`We must remember how the THING began.|Nobody should be surprised by the THING.
  The THING has never been popular.|At least the THING is well documented.|People have to admire the THING.`);

/** The fact, the reworded question and the paraphrased one. */
const FACTS = list(`The NAME database is hosted in data centre VALUE.
  Which centre hosts the databases of NAME?
  Where does NAME keep its records?
  Renewal of the NAME licence was approved under order VALUE.
  What order covered approving NAME's renewed licences?
  Which purchase extended our right to use NAME?
  The outage that stopped NAME was caused by faulty switch VALUE.
  What was the cause of NAME stopping?
  Why did NAME go down?
  Backups of NAME are encrypted with the key labelled VALUE.
  Which key does NAME use for encrypting a backup?
  What protects the saved copies of NAME?
  Customers of NAME are invoiced through account VALUE.
  Which account is used when invoicing a NAME customer?
  How do NAME clients get billed?`);

/** The last two carry no word of obligation, limit or deadline. */
const STATED = list(`Card numbers must not leave the VALUE enclave.|The migration is due by 14 March for site VALUE.
  Spend no more than 4,000 euros on lot VALUE.|Do not restart host VALUE during trading hours.
  Latency has to stay under 250 ms on route VALUE.|Reply to ticket VALUE within two business days.
  Legal says that sharing file VALUE is prohibited.|Never delete rows from table VALUE.
  Leave bucket VALUE exactly as it is.|The board would reject any plan that touches fund VALUE.`);

/** mulberry32. */
function randomFrom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
}

export function sample(form: Form, seed: number, paragraphCount: number): Sample {
  const random = randomFrom(seed);
  const pick = <Item>(items: readonly Item[]) => items[Math.floor(random() * items.length)] as Item;
  let serial = 1000;
  const value = () => `${pick(list('KX|RV|TQ|WB'))}-${serial++}`;
  const filler = () => {
    const thing = `${random() < 0.05 ? `${pick(NAMES)} ` : ''}${pick(THINGS)}`;
    if (random() < 0.04) return pick(CHATTER).replace('THING', thing);
    return `${pick(PEOPLE)} ${pick(DEEDS)} the ${thing} ${pick(TAILS)}.`;
  };
  const paragraphs = Array.from({ length: paragraphCount }, () => Array.from({ length: 5 }, filler));
  const plant = (sentence: string) => pick(paragraphs).splice(Math.floor(random() * 5), 0, sentence);

  const stated = STATED.map((constraint) => constraint.replace('VALUE', value()));
  stated.forEach(plant);
  const facts = NAMES.flatMap((name) =>
    Array.from({ length: FACTS.length / 3 }, (_, sort): Fact => {
      const answer = value();
      const [fact = '', reworded = '', paraphrased = ''] = FACTS.slice(sort * 3).map((text) =>
        text.replace('NAME', name).replace('VALUE', answer),
      );
      plant(fact);
      return { answer, reworded, paraphrased };
    }),
  );
  const texts = paragraphs.map((sentences) => sentences.join(' '));
  const titles = texts.map(() => `Notes on the ${pick(THINGS)}`);
  const declared = Array.from(
    { length: 5 },
    () => `Keep ${value()} out of the report, whatever the ${pick(THINGS)} says`,
  );
  return { parts: partsOf(form, texts, titles), intent: 'Plan the migration', declared, stated, facts };
}

function partsOf(form: Form, texts: readonly string[], titles: readonly string[]): Part[] {
  const request = 'Please plan the migration of our systems, using the notes that follow.';
  const text = (blocks: readonly string[]): Part => ({ kind: 'text', text: blocks.join('\n\n') });
  if (form === 'prose') return [text([request, ...texts])];
  if (form === 'markdown')
    return [text([request, ...texts.map((body, at) => (at % 8 ? body : `## ${titles[at]}\n\n${body}`))])];
  if (form === 'transcript')
    return [text([request, ...texts].map((body, at) => `${at % 2 ? 'Assistant' : 'User'}: ${body}`))];
  return [text([request]), { kind: 'data', data: { notes: texts.map((body, id) => ({ id, body })) } }];
}
