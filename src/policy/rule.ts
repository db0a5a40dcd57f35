// What call rules and flow rules have in common: a name, two parties, a condition, a mode and exceptions.
import { z } from 'zod';
import type { Place } from '../config/diagnostic.js';
import type { KeyPath } from '../config/yaml-file.js';
import { type Condition, conditionSchema, type Roles } from './condition.js';
import type { Selector } from './selector.js';
import { complain, identifier, type Vocabulary } from './vocabulary.js';

export interface Exception {
  /** Of the first party (the caller, or where content comes from) and of the second. */
  readonly parties: readonly [Selector, Selector];
  readonly only?: readonly string[];
  /** The first instant at which it has lapsed. */
  readonly until?: number;
  readonly mode?: 'report';
  readonly reason?: string;
}

export interface Rule {
  readonly id: string;
  readonly parties: readonly [Selector, Selector];
  readonly when?: Condition;
  readonly mode: 'enforce' | 'report';
  readonly except: readonly Exception[];
}

export interface Located {
  /** Where one of its keys was written. */
  locate(...path: KeyPath): Place;
}

export function ruleKeys(roles: Roles, vocabulary: Vocabulary) {
  return {
    id: identifier.describe('Its name in refusals and audit records. No two rules share one.'),
    description: z.string().optional().describe('A note for readers.'),
    when: conditionSchema(roles, vocabulary)
      .optional()
      .describe('A CEL condition that must also hold. One that throws refuses the call.'),
    mode: z
      .enum(['enforce', 'report'])
      .default('enforce')
      .describe('`report` records what the rule would do, and does nothing.'),
  };
}

const DAY = 86_400_000;
const ISO_DAY = /^(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})$/;
const ISO_INSTANT = /^(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?$/;

function startOfDay(text: string): number {
  const [, year, month = '', day = ''] = ISO_DAY.exec(text) ?? [];
  const date = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  const start = Date.parse(`${date}T00:00Z`);
  // The parser takes 30 February for 2 March.
  return new Date(start).toJSON()?.startsWith(date) ? start : Number.NaN;
}

function lapseOf(text: string): number {
  const [, day, , , zone] = ISO_INSTANT.exec(text) ?? [];
  if (day === undefined || Number.isNaN(startOfDay(day))) return startOfDay(text) + DAY;
  return Date.parse(`${text.replace(' ', 'T')}${zone ? '' : 'Z'}`);
}

const until = z
  .string()
  .meta({ title: 'date' })
  .transform((text, context) => {
    const lapse = lapseOf(text.trim());
    if (!Number.isNaN(lapse)) return lapse;
    const message = /^\d{1,2}[-/.]\d{1,2}[-/.]/.test(text) ? 'day and month could be either way round' : 'not a date';
    return complain(context, message, { fix: 'write year-month-day, as in 2027-01-15' });
  });

export const exceptionKeys = {
  until: until.optional().describe('It holds through the end of this day (UTC), or up to this instant.'),
  mode: z.literal('report').optional().describe('Observe these parties: record what the rule would do to them.'),
  reason: z.string().optional().describe('Why, for whoever reads the policy: a ticket, say.'),
};

/** An exception that names no party, detector or day would lift its rule for everyone, for good. */
export function isBounded({ reason, mode, ...bounds }: Record<string, unknown>): boolean {
  return Object.keys(bounds).length > 0;
}

export const UNBOUNDED = {
  message: 'this exception lifts the rule for everyone, for good; name a party or an `until`',
  when: ({ issues }: z.core.ParsePayload) => issues.length === 0,
};
