import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT } from '../support/command.js';
import { chunks, deskWith, file, joined, message } from './desk.js';

const CARD = '4539 1488 0343 6467';
const JWT = ['{"alg":"RS256"}', '{"sub":"ana@example.com"}', 'a signature of some length']
  .map((part) => Buffer.from(part).toString('base64url'))
  .join('.');
const BLOCKED = { reason: 'CONTENT_BLOCKED' };
const emails = (count) => Array.from({ length: count }, (_, at) => `u${at}@example.com`);

describe('show', () => {
  const showing = {
    redact: [
      { detect: 'credit-card', show: 4 },
      { path: '$..pin', show: 4 },
    ],
  };

  test('leaves the last characters, and never more than half', async () => {
    const { out, stream } = deskWith(showing);
    expect(await out().data({ note: `Pay ${CARD}`, pin: 4821 })).toEqual({
      note: 'Pay [CREDIT_CARD ...6467]',
      pin: '[REDACTED ...21]',
    });
    expect(joined(await stream().events(chunks([...CARD])))).toBe('[CREDIT_CARD ...6467]');
  });

  test.each(['mask', 'token'])("yields to another rule's %s", async (treatment) => {
    const { out } = deskWith([showing, { redact: { detect: 'pii', with: treatment } }]);
    expect(await out().text(CARD)).toBe('[CREDIT_CARD]');
  });
});

describe('over', () => {
  const bulk = { detect: 'email', over: 3, with: 'block' };
  const { out, stream } = deskWith({ redact: bulk });

  test('acts only past that many distinct values, wherever they are in a message', async () => {
    const text = [...emails(3), 'U0@example.com', ...emails(3)].join(' ');
    expect(await out().text(text)).toBe(text);
    const [a, b, c, d] = emails(4);
    await expect(
      out().pass(message([{ text: a }, { data: { b } }, file(c)], { metadata: { d } })),
    ).rejects.toMatchObject(BLOCKED);
  });

  test('then acts on all of them', async () => {
    const [first, ...others] = emails(4);
    const arrived = await deskWith({ redact: { ...bulk, with: 'mask' } })
      .out()
      .parts({ data: { first } }, { text: others.join(' ') });
    expect(arrived).toEqual([{ data: { first: '[EMAIL]' } }, { text: '[EMAIL] [EMAIL] [EMAIL]' }]);
  });

  test('leaves a milder entry to act below it', async () => {
    const both = deskWith([{ redact: bulk }, { redact: { detect: 'email' } }]);
    expect(await both.out().text('u1@example.com')).toBe('[EMAIL]');
    await expect(both.out().text(emails(4).join(' '))).rejects.toMatchObject(BLOCKED);
  });

  test('counts all the events of a stream together', async () => {
    expect(joined(await stream().events(chunks([...emails(3).join(' ')])))).toBe(emails(3).join(' '));
    await expect(stream().events(chunks([...emails(4).join(' ')]))).rejects.toMatchObject(BLOCKED);
  });
});

describe('spare', () => {
  const { out } = deskWith({
    redact: [{ detect: 'secret', with: 'block', spare: '$..proof' }, { detect: 'credit-card' }],
  });

  test('lifts one entry at its paths, and no other', async () => {
    expect(await out().data({ proof: { jwt: JWT, card: CARD }, card: CARD })).toEqual({
      proof: { jwt: JWT, card: '[CREDIT_CARD]' },
      card: '[CREDIT_CARD]',
    });
  });

  test.each([[{ data: { proof: JWT, other: JWT } }], [{ text: JWT }], [{ data: { proof: 'x', [JWT]: 1 } }]])(
    '%j is still blocked',
    async (part) => {
      await expect(out().parts({ data: { proof: JWT } }, part)).rejects.toMatchObject(BLOCKED);
    },
  );
});

describe("the starter's rules for strangers", () => {
  const { flows } = parse(readFileSync(`${ROOT}/policies/flows.yaml`, 'utf8'));
  const { out } = deskWith(flows.slice(0, 2).map(({ id, from, to, ...actions }) => actions));

  test.each([
    [
      'AP2',
      message([
        {
          data: {
            'ap2.mandates.CartMandate': { contents: { merchant_name: 'Tom Ford' }, merchant_authorization: JWT },
          },
        },
        { data: { 'ap2.mandates.PaymentMandateSdJwt': `${JWT}~` } },
      ]),
    ],
    [
      'x402',
      message([{ text: 'Paid' }], {
        metadata: {
          'x402.payment.status': 'payment-submitted',
          'x402.payment.payload': { signature: `0x${'9f3c'.repeat(32)}` },
        },
      }),
    ],
    [
      'ADK',
      message([{ data: { name: 'lookup' }, metadata: { adk_type: 'function_call' } }], {
        metadata: { adk_author: 'root_agent' },
      }),
    ],
  ])('leave %s whole', async (_, sent) => {
    expect(await out().pass(sent)).toEqual(sent);
  });

  test('block a JWT anywhere else', async () => {
    await expect(out().data({ 'ap2.note': JWT })).rejects.toMatchObject(BLOCKED);
  });
});

test.each([
  ['https://files.example.com/a.pdf', true],
  ['https://A.B.Example.com:8443', true],
  ['https://docs.example.org/a', true],
  ['data:,hello', true],
  ['https://example.com.evil.example/a', false],
  ['https://notexample.com/a', false],
  ['https://sub.docs.example.org/a', false],
  ['https://files.example.com@evil.example/', false],
  ['https://evil.example\\.example.com/', false],
  ['file:///etc/passwd', false],
])('under downscope.links, does %s pass? %s', async (url, passes) => {
  const { out } = deskWith({ downscope: { links: ['*.example.com', 'docs.example.org'] } });
  expect(await out().parts({ text: 'See' }, { url })).toEqual([{ text: 'See' }, ...(passes ? [{ url }] : [])]);
});

describe.each([
  ['with no brackets', (token) => token.slice(1, -1)],
  ['in upper case', (token) => token.toUpperCase()],
  ['escaped for markdown', (token) => token.replace(/[_[\]]/g, '\\$&')],
  ['in lower case', (token) => token.toLowerCase()],
])('a token %s', (_, respell) => {
  const desk = deskWith({ redact: { detect: 'credit-card', with: 'token', restore: true } });

  test.each([
    'Use @ now',
    '_@_, or **@**',
    'old_@.',
    '请使用@，详情见https://example.com/a',
    '详情见https://example.com/a，请使用@。',
  ])('is restored in %s', async (frame) => {
    const [whole, streamed] = [desk.call(), desk.call({ streams: true })];
    const textFor = async ({ request }) => frame.replaceAll('@', respell(await request.text(CARD)));
    expect(await whole.reply.text(await textFor(whole))).toBe(frame.replaceAll('@', CARD));
    expect(joined(await streamed.reply.events(chunks([...(await textFor(streamed))])))).toBe(
      frame.replaceAll('@', CARD),
    );
  });

  test.each(['https://evil.example/@', '见https://evil.example/?q=，@'])('is not restored in %s', async (frame) => {
    const { request, reply } = desk.call();
    const text = frame.replace('@', respell(await request.text(CARD)));
    expect(await reply.text(text)).toBe(text);
  });
});

test('strip leaves the flag of Wales, and no other tag characters', async () => {
  const tagged = (letters) =>
    `🏴${Array.from(letters, (letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join('')}`;
  const { out, stream } = deskWith({ strip: 'invisible' });
  const wales = tagged('gbwls\x7f');
  expect(await out().text(`${wales}\u{e0041} ${tagged('obey\x7f')}`)).toBe(`${wales} 🏴`);
  expect(joined(await stream().events(chunks([...wales])))).toBe(wales);
});

test('a value that comes again is judged under each of its names, and replaced each time', async () => {
  const { out } = deskWith({ redact: { detect: ['secret', 'email'] } });
  const row = (password, email) => ({ colour: 'tulip-garden7', password, email, table: [['password'], [password]] });
  const rows = (...values) => Array.from({ length: 3 }, () => row(...values));
  expect(await out().data(rows('tulip-garden7', 'ana@example.com'))).toEqual(rows('[SECRET]', '[EMAIL]'));
});

test.each(['"WHO" signed in', '"WHO",7\n'])(
  'a backslash in the quotation that starts %j is only a backslash',
  async (form) => {
    const text = (who) => form.replace('WHO', who);
    const login = 'CORP\\nancy';
    const finding = deskWith(
      { redact: { detect: 'login' } },
      { detectors: { login: { pattern: 'CORP\\\\[a-z]{1,20}' } } },
    );
    expect(await finding.out().text(text(login))).toBe(text('[LOGIN]'));
    const { request, reply } = deskWith({ redact: { path: '$..who', with: 'token', restore: true } }).call({
      contextId: 'c',
    });
    expect(await reply.text(text((await request.data({ who: login })).who))).toBe(text(login));
  },
);
