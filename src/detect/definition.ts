import { z } from 'zod';
import { duration, list } from '../config/units.js';
import { compilePattern } from './patterns/program.js';

const MAX_INSTRUCTIONS = 5000;

function patternFault(source: string): string | undefined {
  try {
    const compiled = compilePattern(source);
    if (compiled.programSize() > MAX_INSTRUCTIONS) return 'the pattern is too large; use `terms` for a list of words';
    return compiled.matches('') ? 'the pattern matches empty text; use + in place of *' : undefined;
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    return `${cause}; patterns are RE2, which has no look-around and no back-references`;
  }
}

const pattern = z.string().superRefine((source, context) => {
  const message = patternFault(source);
  if (message) context.addIssue({ code: 'custom', message });
});

const term = z.string().regex(/[\p{L}\p{N}]/u, 'a term needs a letter or a digit');

const presidio = z.strictObject({
  url: z.url({ protocol: /^https?$/ }).describe("The analyzer's base URL; `/analyze` is under it."),
  entities: list(z.string().min(1))
    .default([])
    .describe('The entities to find, such as `PERSON` or `LOCATION`. Default: all that the analyzer knows.'),
  language: z.string().min(1).default('en').describe('The language of the text.'),
  threshold: z.number().min(0).max(1).default(0.5).describe('The lowest score that counts as a finding.'),
  timeout: duration
    .prefault('5s')
    .describe('How long the analyzer may take over a message before the call is refused.'),
});

/** An entry under `detectors:` in a policy file. */
export const detectorDefinition = z
  .strictObject({
    pattern: pattern.optional().describe('A regular expression in RE2 syntax.'),
    terms: list(term)
      .refine((terms) => terms.length > 0, 'expected at least one term')
      .optional()
      .describe('Words or phrases, found as whole words in any case, spacing or accents.'),
    presidio: presidio.optional().describe('A Presidio analyzer, for names and addresses.'),
  })
  .refine(
    (definition) => Object.values(definition).filter((way) => way !== undefined).length === 1,
    'a detector has exactly one of `pattern`, `terms` and `presidio`',
  );

export type DetectorDefinition = z.output<typeof detectorDefinition>;
export type PresidioSettings = z.output<typeof presidio>;
