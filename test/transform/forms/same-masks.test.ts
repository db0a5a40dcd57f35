import { describe, expect, test } from 'vitest';
import { bytesOf, chunks, deskWith, file, joined } from '../desk.js';
import { DATA_FORMS, MASKED, PRINTED_FORMS, RECORD, RULE, TEXT_FORMS, WRAPPINGS } from './forms.js';

const desk = deskWith(RULE);
const learner = deskWith({ learn: [{ as: 'alias', paths: ['$..alias'] }] });
const inChunks = (size) => async (text) =>
  joined(await desk.stream().events(chunks(text.match(new RegExp(`[^]{1,${size}}`, 'g')))));

const CARRIERS = {
  'a text part': (text) => desk.out().text(text),
  'a data part': async (text) => (await desk.out().data({ output: text })).output,
  'a file': async (text) => bytesOf((await desk.out().parts(file(text)))[0]).toString(),
  'a part behind another': async (text) => (await desk.out().parts({ text: 'Found it' }, { text }))[1].text,
  'a stream': inChunks(40),
};
const wrappings = Object.entries(WRAPPINGS);

test.each(Object.entries(DATA_FORMS))('a data part of %s', async (_, write) => {
  expect(await desk.out().data(write(RECORD))).toEqual(write(MASKED));
});

test.each(Object.entries(PRINTED_FORMS))('%s', async (_, write) => {
  const withoutGrade = ({ grade, ...rest }) => write(rest);
  for (const [name, send] of Object.entries({ ...CARRIERS, 'single characters': inChunks(1) }))
    expect(await send(withoutGrade(RECORD)), name).toBe(withoutGrade(MASKED));
});

describe.each(Object.entries(TEXT_FORMS))('%s', (_, write) => {
  test.each(Object.entries({ ...CARRIERS, 'single characters': inChunks(1) }))('in %s', async (_, send) => {
    expect(await send(write(RECORD))).toBe(write(MASKED));
  });

  test('nested two deep', async () => {
    const carriers = Object.entries(CARRIERS);
    let turn = 0;
    for (const [outerName, outer] of wrappings) {
      for (const [innerName, inner] of wrappings) {
        const [carrier, send] = carriers[turn++ % carriers.length];
        const arrived = await send(outer.wrap(inner.wrap(write(RECORD))));
        expect(inner.unwrap(outer.unwrap(arrived)), `in ${innerName} in ${outerName} in ${carrier}`).toBe(
          write(MASKED),
        );
      }
    }
  });

  test('is learned from, and left as it is', async () => {
    for (const [name, { wrap }] of wrappings) {
      const text = wrap(write({ id: '7', alias: 'Quorvane', city: 'Zürich' }));
      const { payloads, changes } = await learner.out().shape({ message: { messageId: 'm', parts: [{ text }] } });
      expect(payloads[0].body.message.parts).toEqual([{ text }]);
      expect(changes, name).toMatchObject([{ action: 'learn', kind: 'alias', count: 1 }]);
    }
  });
});

// With one kind and no path, nothing else happens to hold back the start of a value, or the document around it.
describe.each([
  ['secret', { password: RECORD.password, city: 'Bern' }],
  ['ssn', { ssn: RECORD.ssn, city: 'Bern' }],
])('%s by itself, a character at a time', (detect, record) => {
  const { out, stream } = deskWith({ redact: { detect } });
  const [value] = Object.values(record);
  const forms = { ...TEXT_FORMS, ...PRINTED_FORMS, pairs: (one) => `${Object.entries(one).join('\n')}\n` };

  test.each(Object.entries(forms))('%s', async (_, write) => {
    const streamed = async (text) => joined(await stream().events(chunks([...text])));
    expect(await streamed(write(record))).toBe(await out().text(write(record)));
    const once = JSON.stringify({ result: write(record), rows: 1 });
    for (const document of [once, JSON.stringify({ arguments: once }), JSON.stringify(write(record))]) {
      const arrived = JSON.stringify(JSON.parse(await streamed(document)));
      expect(arrived).not.toContain(value.slice(0, 2));
      expect(arrived).toContain('Bern');
    }
  });
});

// Each leaves one reader amid a table, while another has the values.
describe.each([
  ['in a quoted cell', (text) => `id,body\n1,"${text.replaceAll('"', '""')}"\n`],
  ['right under a table', (text) => `id,name\n1,x\n${text}`],
  ['behind a tag in prose', (text) => `Use a <table> for it, and a <tr> for each row.\n\n${text}`],
  ['behind rows of XML', (text) => `${'<row><cell>a</cell><cell>b</cell></row>\n'.repeat(2)}\n${text}`],
])('%s', (_, wrap) => {
  const { grade, ...record } = RECORD;

  test.each(['ssn', 'secret'])('a stream masks %s in every form that a whole text does', async (detect) => {
    const { out, stream } = deskWith({ redact: { detect } });
    for (const [name, write] of Object.entries({ ...TEXT_FORMS, ...PRINTED_FORMS })) {
      const text = wrap(write(record));
      const streamed = joined(await stream().events(chunks(text.match(/.{1,3}/gs))));
      expect(streamed, name).toBe(await out().text(text));
    }
  });
});

test.each([0, 1, 3])('a cell that spans rows from row %i moves the cells beside it, also in a stream', async (from) => {
  const { out, stream } = deskWith({ redact: { detect: 'ssn' } });
  const city = (row) =>
    row === from ? '<td rowspan="3">Bern</td>' : row < from || row > from + 2 ? '<td>Zug</td>' : '';
  const table = (ssn) => {
    const rows = Array.from({ length: 8 }, (_, row) => `<tr>${city(row)}<td>${ssn}</td><td>${RECORD.order}</td></tr>`);
    return `<table><tr><th>city</th><th>ssn</th><th>order</th></tr>\n${rows.join('\n')}</table>`;
  };
  expect(await out().text(table(RECORD.ssn))).toBe(table(MASKED.ssn));
  expect(joined(await stream().events(chunks(table(RECORD.ssn).match(/.{1,3}/gs))))).toBe(table(MASKED.ssn));
});

const HEADINGS = '<tr><th>order</th><th>ssn</th></tr>';
const rowOf = (ssn, first = `<td>${RECORD.order}</td>`) => `<tr>${first}<td>${ssn}</td></tr>\n`;
const rowsOf = (ssn) => rowOf(ssn).repeat(3);

test.each([
  [
    'tags over several lines',
    (ssn) => `<table>${HEADINGS}${rowsOf(ssn)}</table>`.replace(/<(t\w+)>/g, '<$1\n  class="a"\n>'),
  ],
  ['a table that starts in a line of a log', (ssn) => `a,b\n1,x\n2,<table>${HEADINGS}\n${rowsOf(ssn)}</table>`],
  [
    'a table in a cell',
    (ssn) => `<table>${HEADINGS}${rowOf(ssn, '<td><table><tr><td>x</td></tr></table></td>')}${rowsOf(ssn)}</table>`,
  ],
  [
    'a value behind a long paragraph',
    (ssn) => `<table>${HEADINGS}${rowOf(`<p>${'Some words. '.repeat(40)}</p>\n<p>${ssn}</p>`)}</table>`,
  ],
  [
    'new headings under a title',
    (ssn) =>
      `<table><tr><th>order</th><th>box</th></tr>${rowsOf(RECORD.order)}<tr><td colspan=2>Staff</td></tr>${HEADINGS}${rowsOf(ssn)}</table>`,
  ],
  [
    'new headings behind a blank line',
    (ssn) => `name,order\n${`Ann,${RECORD.order}\n`.repeat(3)}\nname,ssn\n${`Ann,${ssn}\n`.repeat(3)}`,
  ],
  [
    'a drawn table right under a lined-up one',
    (ssn) =>
      `   city      order   box\n${`0  Bern  ${RECORD.order}     7\n`.repeat(2)}┌──────┬───────────┬───┐\n│ city │ ssn       │ n │\n${`│ Bern │ ${ssn} │ 7 │\n`.repeat(3)}`,
  ],
  [
    'a cell that looks like the start of a tag',
    (ssn) => `ssn,note\n${`${ssn},none\n`.repeat(2)}${ssn},a <b c\n${`${ssn},none\n`.repeat(3)}`,
  ],
])('%s hides nothing in a stream', async (_, write) => {
  const { out, stream } = deskWith({ redact: { detect: 'ssn' } });
  const whole = await out().text(write(RECORD.ssn));
  expect(whole).not.toContain(RECORD.ssn);
  for (const size of [1, 2, 3, 5, 8, 13, 40]) {
    const pieces = write(RECORD.ssn).match(new RegExp(`.{1,${size}}`, 'gs'));
    expect(joined(await stream().events(chunks(pieces))), `${size}`).toBe(whole);
  }
});

test('a cell may span more rows than a stream could keep', async () => {
  const { stream } = deskWith({ redact: { detect: 'ssn' } });
  const group = (ssn, rows) =>
    rowOf(ssn, `<td rowspan="${rows}">A</td>`) + `${rowOf(ssn, '')}${' '.repeat(99)}`.repeat(rows - 1);
  const table = (ssn) => `<table>${HEADINGS}${group(ssn, 300)}${group(ssn, 3)}${rowsOf(ssn)}</table>`;
  expect(joined(await stream().events(chunks(table(RECORD.ssn).match(/.{1,90}/gs))))).toBe(table(MASKED.ssn));
});

test('a table is found far into the string of a streamed document, and the prose before it does not wait', async () => {
  const { out, stream } = deskWith({ redact: { detect: 'ssn' } });
  const prose = 'The "parcel" was late.\n'.repeat(400);
  const text = `Here: ${JSON.stringify({ text: `${prose}city,ssn\n${'Bern,none\n'.repeat(400)}Bern,${RECORD.ssn}\n` })}`;
  const reply = stream();
  const events = chunks(text.match(/.{1,5}/g));
  const early = await reply.events(events.slice(0, -12));
  expect(joined(early).length).toBeGreaterThan(prose.length);
  expect(joined([...early, ...(await reply.events(events.slice(-12)))])).toBe(text.replace(RECORD.ssn, '[SSN]'));
  expect(await out().text(text)).toContain('[SSN]');
});

test.each([
  ['a table in a string', (ssn) => `city,ssn\n${'Bern,none\n'.repeat(9)}Bern,${ssn}`],
  ['a name behind its value', (value) => ({ value, name: 'ssn' })],
])('%s is found behind many other members of a streamed document', async (_, write) => {
  const { stream } = deskWith({ redact: { detect: 'ssn' } });
  const others = Object.fromEntries(Array.from({ length: 400 }, (_, at) => [`note${at}`, { on: 'a, b] and {c' }]));
  const text = (ssn) => JSON.stringify({ result: { ...others, last: write(ssn) } });
  expect(joined(await stream().events(chunks(text(RECORD.ssn).match(/.{1,7}/g))))).toBe(text(MASKED.ssn));
});

describe.each([
  ['a pair on two lines', (value) => `env:\n  - name: DB_PASSWORD\n    value: ${value}\n  - name: PORT\n`],
  ['a line under its name', (value) => `**Password:**\n\n${value}\n\nKeep it safe.\n`],
  ['an argument', (value) => `props.put("db.password", "${value}");\nconnect();\n`],
  ['a row with no headings', (value) => `| password | ${value} |\nThat is all.\n`],
  ['a first row behind a word', (value) => `Note: password,${value}\nuser,bob\n`],
])('a secret in %s', (_, write) => {
  const { stream } = deskWith({ redact: { detect: 'secret' } });

  test.each([
    ['plain', (text) => text],
    ['one string', (text) => JSON.stringify(text)],
    ["a tool's arguments", (content) => JSON.stringify({ arguments: JSON.stringify({ content }) })],
  ])('%s, in chunks of any size', async (_, wrap) => {
    for (let size = 1; size <= 12; size++) {
      const pieces = wrap(write(RECORD.password)).match(new RegExp(`[^]{1,${size}}`, 'g'));
      expect(joined(await stream().events(chunks(pieces))), `${size}`).toBe(wrap(write(MASKED.password)));
    }
  });
});

test('a table is found in a document that is cut off', async () => {
  const cut = (ssn) => `{"rows": "city,ssn,order\\n${'Bern,none,none\\n'.repeat(4)}Bern,${ssn},${RECORD.order}\\nBas`;
  expect(await desk.out().text(cut(RECORD.ssn))).toBe(cut(MASKED.ssn));
});

test('documents that open in each other without end are refused', async () => {
  const opening = (_, depth) => '{"a":"'.replaceAll('"', depth === 0 ? '"' : `\\${'u005c'.repeat(depth - 1)}u0022`);
  const closing = (_, depth) =>
    opening(_, depth)
      .slice(opening(_, depth).indexOf(':') + 1)
      .concat('}');
  const text = [...Array.from({ length: 200 }, opening), ...Array.from({ length: 200 }, closing).reverse()].join('');
  const { stream } = deskWith({ redact: { detect: 'ssn' } });
  await expect(stream().events(chunks(text.match(/.{1,5000}/g)))).rejects.toMatchObject({ reason: 'TOO_LARGE' });
});

test.each([
  ['prose in a document', '{"text": "Yes, it left on Monday.\\nIt is, as far as we know, whole. '],
  ['words behind the tag of a row', 'Each <tr> is a row of it. '],
  ['sentences behind the tag of a cell', `Use <tr> and <td>. ${'That is how it is done.\n'.repeat(20)}`],
  ['commas in prose', 'Yes, it left on Monday. '],
  ['commas in numbers', 'The total is 1,250 dollars for the year. '],
  ['commas without spaces in Chinese', '订单已发货,3天内到达。'],
])('%s do not wait', async (_, text) => {
  const { stream } = deskWith({ redact: { detect: 'ssn' } });
  expect(joined(await stream().events(chunks([...text]).slice(0, -1)))).toBe(text);
});
