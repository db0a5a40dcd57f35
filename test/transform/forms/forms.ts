/** One record, the forms that it can be written in, and the wrappings that a text can travel in. */
export const RECORD = {
  city: 'Zürich',
  ssn: '536904399',
  passport: 'C01X00T47',
  password: 'Vq7mZx4Lk29b',
  order: '536904398',
  email: 'ana.ruiz@example.com',
  grade: 'B7',
};
export const MASKED = {
  ...RECORD,
  ssn: '[SSN]',
  passport: '[PASSPORT]',
  password: '[SECRET]',
  email: '[EMAIL]',
  grade: '[REDACTED]',
};
export const RULE = { redact: [{ detect: ['ssn', 'passport', 'email', 'secret'] }, { path: '$..grade' }] };

const { keys, values, entries } = Object;
const lines = (record, join, end = '\n') => [keys(record), values(record)].map(join).join(end) + end;
const cells = (tag, row) => `<tr>${row.map((cell) => `<${tag}>${cell}</${tag}>`).join('')}</tr>`;
const pipes = (row) => `| ${row.join(' | ')} |\n`;
const markdown = (record) => pipes(keys(record)) + pipes(keys(record).map(() => '---')) + pipes(values(record));
const csv = (record) => lines(record, (row) => row.join());
const pairs = (record, write) => entries(record).map(([key, value]) => write(key, value));
const both = (record) => [keys(record), values(record)];
const tuple = (row, quote = "'") => `(${row.map((cell) => quote + cell + quote).join(', ')})`;
const python = (value) => JSON.stringify(value).replaceAll('"', "'").replace(/[,:]/g, '$& ');
const athena = (record) => both(record).map((row) => ({ Data: row.map((VarCharValue) => ({ VarCharValue })) }));

/** Each gives a JSON value. */
export const DATA_FORMS = {
  object: (record) => record,
  'columns and rows': (record) => ({ columns: keys(record), rows: [values(record)] }),
  'rows before typed columns': (record) => ({
    data: [values(record)],
    columns: keys(record).map((name) => ({ name, type: 'varchar' })),
  }),
  "BigQuery's rows": (record) => ({
    schema: { fields: keys(record).map((name) => ({ name })) },
    rows: [{ f: values(record).map((v) => ({ v })) }],
  }),
  "a sheet's values": (record) => ({ values: [['Customers'], [], keys(record), values(record)] }),
  "Athena's rows": (record) => ({ Rows: athena(record) }),
  "Athena's rows with their columns": (record) => ({
    Rows: athena(record),
    ResultSetMetadata: { ColumnInfo: keys(record).map((Name) => ({ Name })) },
  }),
  'rows of cells': (record) => both(record).map((row, id) => ({ id, cells: row.map((text) => ({ text })) })),
  'keys and typed values': (record) => pairs(record, (key, valueString) => ({ key, valueString })),
  'values before their names': (record) => pairs(record, (Name, Value) => ({ Value, Name, Type: 'plain' })),
  'a JSON patch': (record) => pairs(record, (key, value) => ({ op: 'add', path: `/user/${key}`, value })),
  "OpenTelemetry's attributes": (record) => pairs(record, (key, stringValue) => ({ key, value: { stringValue } })),
};

/** Each gives a text. */
export const TEXT_FORMS = {
  CSV: csv,
  'quoted CSV': (record) => lines(record, (row) => row.map((cell) => `"${cell}"`).join(';'), '\r\n'),
  'CSV with spaces': (record) => lines(record, (row) => row.join(', ')),
  'CSV under a title': (record) => `Customers, third quarter\n\n${csv(record)}`,
  'CSV under a padded title': (record) => `Customers,,,,,,\n${csv(record)}`,
  'CSV under sep=': (record) => `sep=,\n${csv(record)}`,
  'CSV amid prose': (record) => `Here it is, as you asked:\n\`\`\`csv\n${csv(record)}\`\`\`\nThanks, Bo`,
  TSV: (record) => lines(record, (row) => row.join('\t')),
  markdown: (record) => `## Customers\n\nOne was found.\n${markdown(record)}\nAnything else?`,
  'markdown in bold': (record) => markdown(record).replace(/\b(ssn|password)\b/g, '**$1**'),
  'markdown of fields and values': (record) =>
    `| Field | Value |\n|:--|--:|\n${pairs(record, (key, value) => pipes([key, value])).join('')}`,
  "psql's table": (record) => ` ${keys(record).join(' | ')}\n----+----\n ${values(record).join(' | ')}\n(1 row)\n`,
  HTML: (record) => `<p>Found:</p><table>${cells('th', keys(record))}${cells('td', values(record))}</table>`,
  'HTML with a heading in each row': (record) =>
    `<table>\n${pairs(record, (key, value) => `<tr><th>${key}<td><b>${value}</b>\n`).join('')}</table>`,
  "Jira's table": (record) => `h2. Found\n||${keys(record).join('||')}||\n|${values(record).join('|')}|\n`,
  "MediaWiki's table": (record) => `{|\n! ${keys(record).join(' !! ')}\n|-\n| ${values(record).join(' || ')}\n|}`,
  "Rich's table": (record) => `┏━━┳━━┓\n┃ ${keys(record).join(' ┃ ')} ┃\n┡━━╇━━┩\n│ ${values(record).join(' │ ')} │\n`,
  'a drawn table in a quotation': (record) =>
    `> ┃ ${keys(record).join(' ┃ ')} ┃\n> ┡━━╇━━┩\n> │ ${values(record).join(' │ ')} │\n`,
  'an INSERT': (record) => `INSERT INTO people ${tuple(keys(record), '')}\nVALUES ${tuple(values(record))};`,
  'an INSERT with calls and casts': (record) =>
    `insert into t(at, note, ${tuple(keys(record), '`').slice(1)} values (now(), N'It''s (a), b', ` +
    `${values(record).map((value) => `trim('${value}'::text, 'x')`)});`,
  "pg_dump's COPY": (record) => `COPY people ${tuple(keys(record), '')} FROM stdin;\n${values(record).join('\t')}\n\\.`,
  'fields in XML': (record) =>
    `<row>${pairs(record, (key, value) => `<field name="${key}">${value}</field>`).join('')}</row>`,
  'a property list': (record) =>
    pairs(record, (key, value) => `<key>${key}</key>\n<string>${value}</string>\n`).join(''),
  "DocBook's table": (record) =>
    `<table><tgroup>${both(record)
      .map((row) => cells('entry', row).replaceAll('tr>', 'row>'))
      .join('')}</tgroup></table>`,
  'JSON in a code fence': (record) => `Done:\n\`\`\`json\n${JSON.stringify(record, null, 2)}\n\`\`\`\n`,
  'JSON lines': (record) => `${JSON.stringify(record)}\n${JSON.stringify(record)}\n`,
  ...Object.fromEntries(
    entries(DATA_FORMS).map(([name, write]) => [`JSON: ${name}`, (record) => JSON.stringify(write(record))]),
  ),
};

/** Only values that look like data are labelled in these, and the record's grade does not. */
export const PRINTED_FORMS = {
  "Python's tuples": (record) => `Rows: [${both(record).map((row) => `${tuple(row)}\n`)}]`,
  "Python's columns and rows": (record) => python({ columns: keys(record), rows: [values(record)], more: 0 }),
  "Athena's rows in Python": (record) => python({ Rows: athena(record) }),
  "JavaScript's lists": (record) => `{\n${pairs(record, (key, value) => `  ${key}: [ '${value}' ],\n`).join('')}}`,
  'a transposed table': (record) => `,Ana,Bo\n${pairs(record, (key, value) => `${key},${value},${value}\n`).join('')}`,
  "YAML's lists": (record) => pairs(record, (key, value) => `${key}:\n  - ${value}\n`).join(''),
  "SQLAlchemy's error": (record) =>
    `[SQL: INSERT INTO t ${tuple(keys(record), '')} VALUES (${keys(record).map(() => '?')})]\n[parameters: ${tuple(values(record))}]`,
};

export const base64 = (bytes) => Buffer.from(bytes).toString('base64');
const fromBase64 = (text) => Buffer.from(text, 'base64').toString();
const inLines = (text) => text.match(/.{1,76}/g).join('\r\n');
const byteOf = (_, hex) => String.fromCharCode(Number.parseInt(hex, 16));
const hexOf = (byte) => `=${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;

function toQuotedPrintable(text) {
  const quoted = Buffer.from(text)
    .toString('latin1')
    .replace(/[^ -<>-~]/g, hexOf);
  return quoted.match(/.{1,21}(?<!=.?)/g).join('=\r\n');
}

function fromQuotedPrintable(text) {
  return Buffer.from(text.replace(/=\r?\n/g, '').replace(/=([\dA-F]{2})/g, byteOf), 'latin1').toString();
}

/** The text between a fixed start and end, which must arrive as they are. */
function between(start, end, encode, decode) {
  return {
    wrap: (text) => start + encode(text) + end,
    unwrap(text) {
      if (!text.startsWith(start) || !text.endsWith(end)) throw new Error(`the wrapping has changed: ${text}`);
      return decode(text.slice(start.length, text.length - end.length));
    },
  };
}

const mail = (encoding) =>
  'Subject: Export\r\nContent-Type: multipart/mixed;\r\n boundary="b1"\r\n\r\n--b1\r\n\r\nSee below.\r\n--b1\r\n' +
  `Content-Type: text/plain; charset=utf-8\r\nContent-Transfer-Encoding: ${encoding}\r\n\r\n`;

export const WRAPPINGS = {
  'a JSON string': between('{"result": ', '}', JSON.stringify, JSON.parse),
  'an MCP resource': between('{"resource":{"uri":"file:///a","blob":"', '"}}', base64, fromBase64),
  'base64 in prose': between('The export is ', ' in base64.', base64, fromBase64),
  'a data: URL in markdown': between('[export](data:text/plain;base64,', ')', base64, fromBase64),
  "an e-mail's attachment": between(mail('base64'), '\r\n--b1--\r\n', (text) => inLines(base64(text)), fromBase64),
  "an e-mail's body": between(mail('quoted-printable'), '\r\n--b1--\r\n', toQuotedPrintable, fromQuotedPrintable),
};
