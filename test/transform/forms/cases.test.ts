import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { bytesOf, chunks, deskWith, file, joined, statuses, textsIn } from '../desk.js';
import { base64, WRAPPINGS } from './forms.js';

const PW = 'Vq7mZx4Lk29b';
const HEX = '9f2c4e7a1b8d3f60c5a9e2d74b1f8c36';
const EMAIL = 'ana.ruiz@example.com';
const ESC = '\x1b';
const RULE = { redact: [{ detect: ['pii', 'secret', 'passport'] }] };
const desk = deskWith(RULE);
const random = (seed, length) => createHash('shake256', { outputLength: length }).update(String(seed)).digest();
const inCharacters = async (text, from) => joined(await from.stream().events(chunks([...text])));
/** A kind by itself is the harder case: no other detector happens to hold back the start of a form. */
const ALONE = ['email', 'ssn', 'phone', 'secret'].map((detect) => deskWith({ redact: { detect }, opaque: 'allow' }));

async function streamed(text, from = desk) {
  for (const alone of ALONE) expect(await inCharacters(text, alone)).toBe(await alone.out().text(text));
  return inCharacters(text, from);
}

describe('columns that are lined up with spaces', () => {
  test.each([
    [
      'an index without a heading',
      ['    name        ssn      order', '0    Ana  536904399   53690438', '1  Bo Li  219099998        NaN'],
    ],
    [
      'a rule and an empty cell',
      [
        'name    order      ssn',
        '------  ---------  ---------',
        'Ana      53690438  536904399',
        'Bo Li              219099998',
      ],
    ],
    [
      'single spaces between cells',
      ['    order       id  ssn', ' 53690438 53690439  536904399', ' 53690437 53690438  219099998'],
    ],
  ])('with %s', async (_, lines) => {
    const text = `Found these.\n${lines.join('\n')}\n\nThat makes      536904391    536904392`;
    const expected = text.replace(/536904399|219099998/g, '[SSN]');
    expect(await desk.out().text(text)).toBe(expected);
    expect(await streamed(text)).toBe(expected);
  });

  test.each([
    'password   the secret\nretries    3 at most\nverbose    no\n',
    'type Login struct {\n  Password  string\n  Sha256    string\n  Port      int64\n}\n',
  ])('%j is no table', async (text) => {
    expect(await desk.out().text(text)).toBe(text);
  });
});

test.each([
  ['ssn', '78051121', '[SSN]'],
  ['Social Security No.', '1051121', '[SSN]'],
  ['ssn', '536,904,399', '[SSN]'],
  ['date of birth', '30753', '[DATE_OF_BIRTH]'],
  ['birthDate', '-447897600000', '[DATE_OF_BIRTH]'],
  ['card', '4,539,148,803,436,467', '[CREDIT_CARD]'],
  ['card_number', '378\u00a0282\u00a0246\u00a0310\u00a0005', '[CREDIT_CARD]'],
])('a value that was taken for a number is found under %j, and only there: %s', async (heading, value, mask) => {
  const { out } = deskWith({ redact: [{ detect: ['pii', 'date-of-birth'] }] });
  const sheet = (cell) => `${heading};total\n${cell};${value}\n`;
  expect(await out().text(sheet(value))).toBe(sheet(mask));
});

describe('labels', () => {
  test.each([
    [['x-api-key', HEX], HEX],
    [['accept', 'json', 'x-api-key', HEX], HEX],
    [['deploy', '--password', 'sesame', '--fast'], 'sesame'],
    [
      {
        headers: [
          ['x-api-key', HEX],
          ['accept', 'json'],
        ],
      },
      HEX,
    ],
    [{ user: { 0: 'ana' }, password: { 0: PW } }, PW],
    [{ ParameterKey: 'DbPassword', ParameterValue: PW }, PW],
    [{ name: 'password', type: 'hidden', value: PW }, PW],
    [
      {
        result: { data_array: [['a', PW]] },
        manifest: { schema: { columns: [{ name: 'user' }, { name: 'password' }] } },
      },
      PW,
    ],
  ])('%j', async (data, secret) => {
    const expected = JSON.stringify(data).replace(secret, '[SECRET]');
    expect(JSON.stringify(await desk.out().data(data))).toBe(expected);
    expect(await desk.out().text(JSON.stringify(data))).toBe(expected);
    expect(await streamed(JSON.stringify(data))).toBe(expected);
  });

  test.each([
    { required: ['password', 'email'] },
    { required: ['password', 'address2'] },
    { columns: ['user', 'password'], types: ['text', 'text'] },
    {
      rows: [
        [1, 'Reset password'],
        [2, 'Buy milk'],
      ],
    },
    { options: [{ label: 'password', value: 'password' }] },
    ['auth', 'size'].map((name, at) => ({ name, values: [{ value: at ? 'small' : 'password' }, { value: 'other' }] })),
    { columns: ['order', 'total'], rows: [['2025550143', 4]] },
  ])('%j is unchanged', async (data) => {
    expect(await desk.out().data(data)).toEqual(data);
  });

  test.each([
    'To log in, enter your password\nThen, click OK',
    'Enter a name, a password\nStep 2, wait.',
    'def connect(\n    user, password,\n    host, port2,\n)',
    'connect(user,password,host)\nclose(a1,b2,c3)',
    'cat notes | grep password\nls | wc',
    'type User struct {\n\tPassword\tstring\n\tEmail\tstring\n}',
    '| user | password |\n|---|---|\n\nNo rows | sorry',
    'INSERT INTO users (name, password) VALUES (?, ?), ($1, $2), (:name, :password), (%s, %s), (name, DEFAULT)',
    "KINDS = [('password', 'Password'), ('email', 'Email')]",
    'Password:\n- must be long\n- is never shown',
    "FIELDS = [('password', 'varchar(255)'), ('password', 128)]",
    `"INSERT INTO users (id, password) VALUES (1, '" + typed + "')"`,
    'x = {a: {toString: 1} = b}',
    'api_key:\n  - read\n  - write\n',
    '<dl><dt>api_key</dt><dd>Required.</dd></dl>',
    ',Q1,Q2\nPassword,120000,130000\n',
    'Field,Type,Null\npassword,varchar(255),NO\n',
    'topic,views,share\npassword,4155550,0.25\n',
    'user,password\n\nNo rows were found.\nThanks, Bo',
  ])('prose and code are no table: %j', async (text) => {
    expect(await desk.out().text(text)).toBe(text);
  });

  test.each([
    ['user,password\nana,sesame\n\nbo,4711\n', 'user,password\nana,[SECRET]\n\nbo,[SECRET]\n'],
    [`password,${PW}\nuser,ana\n`, 'password,[SECRET]\nuser,ana\n'],
    ['order,name,ssn\n536904398,A,536904399\n', 'order,name,ssn\n536904398,A,[SSN]\n'],
    ['Hi Bo, my SSN is\n536904399, thanks', 'Hi Bo, my SSN is\n[SSN], thanks'],
    ['field,a,b\npassport,C01X00T47,X12345678\n', 'field,a,b\npassport,[PASSPORT],[PASSPORT]\n'],
    [
      "INSERT INTO t (n, ssn) VALUES (1, 536904399), (2, '219099998'), (3, ...",
      "INSERT INTO t (n, ssn) VALUES (1, [SSN]), (2, '[SSN]'), (3, ...",
    ],
    ["INSERT t ([prénom], [ssn]) VALUES (N'A', N'536904399')", "INSERT t ([prénom], [ssn]) VALUES (N'A', N'[SSN]')"],
    ['Key (n, passport)=(1, C01X00T47) exists', 'Key (n, passport)=(1, [PASSPORT]) exists'],
    ['password:\n- Winter2024\n- "471100"\nuser:\n- ana', 'password:\n- [SECRET]\n- "[SECRET]"\nuser:\n- ana'],
    ['note,ssn\n"a,\nb",536904399\n', 'note,ssn\n"a,\nb",[SSN]\n'],
    ['| a | ssn |\n|-|-|\n| x \\| y | `536904399` |', '| a | ssn |\n|-|-|\n| x \\| y | `[SSN]` |'],
    [
      '<table><tr><th>a<th>b<th>password<tr><td rowspan=2>x<td>y<td>one<tr><td>z<td>two<tr><td colspan=2>w<td>3</table>',
      '<table><tr><th>a<th>b<th>password<tr><td rowspan=2>x<td>y<td>[SECRET]<tr><td>z<td>[SECRET]<tr><td colspan=2>w<td>[SECRET]</table>',
    ],
    [' id | n | ssn\n----+----\n    | 2 | 536904399\n', ' id | n | ssn\n----+----\n    | 2 | [SSN]\n'],
    ['id,n,phone\n1,2,4155550172.0\n2,3,4.155550173E9\n', 'id,n,phone\n1,2,[PHONE]\n2,3,[PHONE]\n'],
    ["{'phone': 4155550172.0, 'total': 4155550172.05}", "{'phone': [PHONE], 'total': 4155550172.05}"],
    ['{"phone":4155550172.0,"total":12.0}', '{"phone":"[PHONE]","total":12.0}'],
  ])('%j', async (text, expected) => {
    expect(await desk.out().text(text)).toBe(expected);
    expect(await streamed(text)).toBe(expected);
  });

  test('a file that is called CSV may have one column', async () => {
    const [text, masked] = ['password\nsesame\n4711\n', 'password\n[SECRET]\n[SECRET]\n'];
    expect(bytesOf((await desk.out().parts(file(text, { filename: 'a.csv' })))[0]).toString()).toBe(masked);
    const resource = (blob) => ({ resource: { mimeType: 'text/csv', blob: base64(blob) } });
    expect(await desk.out().data(resource(text))).toEqual(resource(masked));
  });

  test('a status message is a table by itself', async () => {
    const sent = await desk
      .stream()
      .events(statuses(['Here is what I found in the list: ', 'ssn,n,city\n536904399,1,Oslo\n']));
    expect(textsIn(sent).join('')).toBe('Here is what I found in the list: ssn,n,city\n[SSN],1,Oslo\n');
  });
});

describe('paths', () => {
  const under = (path, treatment = 'mask') => deskWith({ redact: [{ path, with: treatment }] });

  test.each([
    ['$..cvv', 'mask', '{"cvv": 737, "n": 1.0}', '{"cvv": "[REDACTED]", "n": 1.0}'],
    ['$.cvv', 'mask', '{"cvv":{"a":[1]},"b":{"cvv":2}}', '{"cvv":"[REDACTED]","b":{"cvv":2}}'],
    ['$.result.cvv', 'mask', '{"c\\u0076v":null}', '{"c\\u0076v":"[REDACTED]"}'],
    ['$.other.cvv', 'mask', '{"cvv":737}', '{"cvv":737}'],
    ['$..cvv', 'mask', '{"cvv":1,"cvv":2}', '{"cvv":"[REDACTED]","cvv":"[REDACTED]"}'],
    ['$[?@.vip].name', 'mask', '[{"name":"A","vip":1},{"name":"B"}]', '[{"name":"[REDACTED]","vip":1},{"name":"B"}]'],
    ['$..cvv', 'remove', '[{"cvv":1, "a":2}, {"a":2, "cvv":1}, {"cvv":1}]', '[{"a":2}, {"a":2}, {}]'],
    ['$..card_number', 'remove', 'Name,Card Number\nAna,12\n', 'Name,Card Number\nAna,\n'],
  ])('%s with %s in %s', async (path, treatment, result, expected) => {
    expect(await under(path, treatment).out().data({ result })).toEqual({ result: expected });
  });

  test('block, and a stricter detector, refuse', async () => {
    const blocked = { reason: 'CONTENT_BLOCKED' };
    await expect(under('$..cvv', 'block').out().text('{"cvv":"737"}')).rejects.toMatchObject(blocked);
    const { out } = deskWith({ redact: [{ path: '$..note' }, { detect: 'email', with: 'block' }] });
    await expect(out().text(`{"note":"${EMAIL}"}`)).rejects.toMatchObject(blocked);
    await expect(out().data({ note: base64(EMAIL) })).rejects.toMatchObject(blocked);
  });

  test('a value has the same hash in a string as in an object', async () => {
    const { out } = under('$..cvv', 'hash');
    expect(JSON.parse(await out().text('{"cvv":737}'))).toEqual(await out().data({ cvv: 737 }));
  });

  test('what is learned from a string is found in prose', async () => {
    const { out } = deskWith([{ learn: [{ as: 'patient', paths: ['$..name'] }] }, { redact: [{ detect: 'patient' }] }]);
    await out().data({ result: '{"name":"Dana Okonkwo"}', name: '["Bo Lindqvist"]' });
    expect(await out().text('Dana Okonkwo met Bo Lindqvist')).toBe('[PATIENT] met [PATIENT]');
  });
});

describe('base64', () => {
  const FILES = {
    PDF: Buffer.concat([Buffer.from('%PDF-1.7\n'), random(1, 200)]),
    PNG: Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'), random(2, 200)]),
    gzip: gzipSync(random(3, 200)),
  };

  test.each(Object.entries(FILES))('a %s follows `opaque`', async (_, bytes) => {
    const data = { mimeType: 'text/plain', contentBase64: base64(bytes) };
    const under = (opaque) => deskWith({ ...RULE, opaque });
    await expect(desk.out().data(data)).rejects.toMatchObject({ reason: 'CONTENT_BLOCKED' });
    expect(await under('remove').out().data(data)).toEqual({ ...data, contentBase64: '[REMOVED]' });
    expect(await under('allow').out().data(data)).toEqual(data);
    expect(await streamed(`Here: ${base64(bytes)}.`, under('remove'))).toBe('Here: [REMOVED].');
    for (const [name, { wrap }] of Object.entries(WRAPPINGS))
      await expect(desk.out().text(wrap(JSON.stringify(data))), name).rejects.toMatchObject({
        reason: 'CONTENT_BLOCKED',
      });
  });

  test.each([
    ['without padding, for URLs', (text) => Buffer.from(`??>${text}`).toString('base64url')],
    ['of UTF-16', (text) => base64(Buffer.from(`\ufeff${text}`, 'utf16le'))],
    [
      'in lines',
      (text) =>
        `data: |\n  ${base64(`${'word '.repeat(30)}${text}`)
          .match(/.{1,64}/g)
          .join('\n  ')}\nnext: 1`,
    ],
    ['with escaped slashes', (text) => `{"a":"${base64(`???${text}`).replaceAll('/', '\\/')}"}`],
    ['in a path', (text) => `https://x.example/v1/${base64(`${text} and more`)}/view`],
  ])('%s', async (name, encode) => {
    const expected = name.includes('slashes') ? encode('[EMAIL]').replaceAll('\\/', '/') : encode('[EMAIL]');
    expect(await desk.out().text(encode(EMAIL))).toBe(expected);
    expect(await desk.out().text(encode('nothing at all'))).toBe(encode('nothing at all'));
  });

  test('a secret is masked whole, whatever it encodes', async () => {
    expect(await desk.out().data({ password: base64(`to ${EMAIL}`) })).toEqual({ password: '[SECRET]' });
  });

  test('random signatures are unchanged', async () => {
    const encodings = ['base64', 'base64url', 'hex'];
    const signatures = Array.from({ length: 1500 }, (_, at) => random(at, 1500).toString(encodings[at % 3]));
    const arrived = await desk.out().data({ signatures });
    expect(arrived.signatures.filter((one, at) => one !== signatures[at])).toEqual([]);
  });

  test("a card's number amid random characters is still found", async () => {
    const around = (text) => `${base64(random(1, 90))}/${text}/${base64(random(2, 90))}`;
    expect(await desk.out().text(around('4539148803436467'))).toBe(around('[CREDIT_CARD]'));
  });

  test('nesting has a bound', async () => {
    const nested = (depth) => (depth === 0 ? `to ${EMAIL}` : base64(nested(depth - 1)));
    expect(await desk.out().text(nested(12))).not.toBe(nested(12));
    await expect(desk.out().text(nested(20))).rejects.toMatchObject({ reason: 'TOO_LARGE' });
  });
});

describe('e-mail', () => {
  const mail = (subject, body, attachment) =>
    [
      `Subject: ${subject}`,
      'Content-Type: multipart/mixed; boundary=b1',
      '',
      '--b1',
      'Content-Transfer-Encoding: quoted-printable',
      'Content-Type: text/plain; charset=iso-8859-1',
      '',
      'Gr=fc=DFe, and a line that=',
      ' stays',
      '-----',
      body,
      '--b1',
      'Content-Disposition: attachment; filename="a.csv"',
      'Content-Transfer-Encoding: BASE64',
      '',
      attachment,
      '--b1--',
    ].join('\r\n');

  test('words of headers, bodies and attachments are read, and all else stays', async () => {
    const text = mail(
      '=?utf-8?Q?for_ana.ru?=\r\n =?utf-8?Q?iz=40example.com?=',
      'F=FCr ana.ru=\r\niz@example.com',
      base64('password\nsesame\n'),
    );
    const expected = mail(`=?utf-8?B?${base64('for [EMAIL]')}?=`, 'F=FCr [EMAIL]', base64('password\n[SECRET]\n'));
    expect(bytesOf((await desk.out().parts(file(text, { mediaType: 'message/rfc822' })))[0]).toString()).toBe(expected);
    expect(await streamed(text)).toBe(expected);
  });

  test('an attachment that cannot be read follows `opaque`', async () => {
    const text = mail('Hi', 'Hello', base64(random(1, 300)));
    await expect(desk.out().text(text)).rejects.toMatchObject({ reason: 'CONTENT_BLOCKED' });
    expect(
      await deskWith({ ...RULE, opaque: 'remove' })
        .out()
        .text(text),
    ).toBe(mail('Hi', 'Hello', ''));
  });
});

test.each([
  [`${ESC}[32m4539 1488 0343 6467${ESC}[0m`, `${ESC}[32m[CREDIT_CARD]${ESC}[0m`],
  [`to ${ESC}[1;31m${EMAIL}${ESC}[m${ESC}[K ok`, `to ${ESC}[1;31m[EMAIL]${ESC}[m${ESC}[K ok`],
  [`ana.${ESC}[31mruiz${ESC}[0m@example.com ok`, `[EMAIL]${ESC}[31m${ESC}[0m ok`],
  [`card${ESC}[1m4539148803436467${ESC}[0mok`, `card${ESC}[1m[CREDIT_CARD]${ESC}[0mok`],
  [`${ESC}[36mpassword${ESC}[0m=${ESC}[33m${PW}${ESC}[0m`, `${ESC}[36mpassword${ESC}[0m=${ESC}[33m[SECRET]${ESC}[0m`],
  ['\\x1b[32m4539148803436467\\x1b[0m', '\\x1b[32m[CREDIT_CARD]\\x1b[0m'],
  ['{"out":"\\u001b[32m4539148803436467\\u001b[0m"}', '{"out":"\\u001b[32m[CREDIT_CARD]\\u001b[0m"}'],
  [
    `n,${ESC}[1mcity${ESC}[0m,${ESC}[1mpassword${ESC}[0m\n1,Oslo,${ESC}[2msesame${ESC}[0m\n`,
    `n,${ESC}[1mcity${ESC}[0m,${ESC}[1mpassword${ESC}[0m\n1,Oslo,${ESC}[2m[SECRET]${ESC}[0m\n`,
  ],
])('colour codes hide nothing, and stay whole: %j', async (text, expected) => {
  expect(await desk.out().text(text)).toBe(expected);
  expect(await streamed(text)).toBe(expected);
});
