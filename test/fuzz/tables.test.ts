import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chunks, deskWith, joined } from '../transform/desk.js';

const settings = { numRuns: Number(process.env.FUZZ_RUNS ?? 150), seed: Number(process.env.FUZZ_SEED ?? 1) };

const { out, stream } = deskWith({ redact: { detect: 'ssn' } });

/** Only its column says what it is. */
const NUMBER = '536904399';
const often = (usual, ...others) => fc.constantFrom(...Array(3 * others.length).fill(usual), ...others);
/** It keeps the other headings out of reach of the first row, where they would name a number as words of prose do. */
const LAST_HEADING = 'what_the_warehouse_had_to_say_about_it_when_it_was_last_asked';
const headings = fc.shuffledSubarray(['ssn', 'order', 'box'], { minLength: 3 }).map((row) => [...row, LAST_HEADING]);
const dataRow = fc.array(often(NUMBER, '', 'none'), { minLength: 4, maxLength: 4 });
const sections = fc
  .array(fc.tuple(headings, fc.array(dataRow, { minLength: 1, maxLength: 6 })), { minLength: 1, maxLength: 2 })
  .map((all) => all.flatMap(([names, rows], at) => [...(at > 0 ? [['Staff', '', '', '']] : []), names, ...rows]));

const delimited = fc
  .tuple(sections, fc.constantFrom(',', ';', '\t'), fc.constantFrom('\n', '\r\n'))
  .map(([rows, delimiter, end]) => rows.map((row) => row.join(delimiter) + end).join(''));

const style = fc.record({
  attributes: often('', ' rowspan="2"', ' rowspan=4', ' colspan="2"', '\n  class="a"\n'),
  before: often('', '<p>', '\n', '<table><tr><td>x</td></tr></table>'),
});
const tags = fc
  .tuple(sections, fc.array(style, { minLength: 7, maxLength: 23 }), fc.boolean(), fc.constantFrom('', '\n'))
  .map(([rows, styles, hasEndTags, end]) => {
    const element = (name, attributes, text) => `<${name}${attributes}>${text}${hasEndTags ? `</${name}>` : ''}`;
    const cellsOf = (row, at) =>
      row.map((text, column) => {
        const { attributes, before } = styles[(4 * at + column) % styles.length];
        return row.includes('ssn') ? element('th', '', text) : element('td', attributes, before + text);
      });
    return `<table>${rows.map((row, at) => element('tr', '', cellsOf(row, at).join(end)) + end).join('')}</table>\n`;
  });

test('tables in any chunks get the masks of the whole text', async () => {
  const texts = fc.array(fc.oneof(delimited, tags, fc.constant('Use a <table> for it.\n')), { maxLength: 3 });
  const property = fc.asyncProperty(texts, fc.integer({ min: 1, max: 60 }), async (blocks, size) => {
    const text = `Here they are.\n\n${blocks.join('\n')}`;
    const pieces = text.match(new RegExp(`.{1,${size}}`, 'gs'));
    expect(joined(await stream().events(chunks(pieces)))).toBe(await out().text(text));
  });
  await fc.assert(property, settings);
});
