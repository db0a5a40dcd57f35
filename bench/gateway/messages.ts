// What is sent: prose with numbers and dates in it, and in every 2 KB an email address, a card number and a phone.
import { readdirSync, readFileSync } from 'node:fs';

export const PLANTED = 'ana.ruiz@example.com';

const PERSONAL = `The customer, reached at ${PLANTED} or on +1 202 555 0143, paid with 4111 1111 1111 1111. `;
const PROSE = [
  'Order 58213 left the warehouse on 2026-03-14 and was signed for two days later. ',
  'The parcel was damaged, and the second of the three items no longer works. ',
  'Please check whether a refund of 249.90 is within the terms of the contract. ',
  'An earlier ticket about the same delivery was closed without an answer. ',
  'If a replacement is offered, it has to arrive before the end of the month. ',
].join('');

function prose(length: number): string {
  const unit = (PERSONAL + PROSE.repeat(6)).slice(0, 1899);
  return `${unit} `.repeat(Math.ceil(length / 1900)).slice(0, length);
}

/** With its envelope, about 1 KB. */
export const REPLY = prose(780);
/** A stream has one in each event. */
export const WORDS = prose(400).match(/\S+ /g)?.slice(0, 50) ?? [];

/** The load generator puts a counter in place of this, so that no two messages have one id. */
export const COUNTER = '############';

export function envelope(parts: readonly object[], method = 'SendMessage', id: string | number = 1): string {
  const message = { messageId: `0f8e4c1a-7b2d-4e6f-9a3c-${COUNTER}`, role: 'ROLE_USER', parts };
  return JSON.stringify({ jsonrpc: '2.0', id, method, params: { message } });
}

export function message(bytes: number, method?: string, id?: string | number): string {
  const withText = (text: string) => envelope([{ text }], method, id);
  return withText(prose(bytes - withText('').length));
}

/** The project's own manual: lines, tables, code and escapes, which must each be looked into. */
export function markdown(bytes: number): string {
  const docs = new URL('../../docs/', import.meta.url);
  const pages = readdirSync(docs).filter((name) => name.endsWith('.md'));
  const text = pages.map((name) => readFileSync(new URL(name, docs), 'utf8')).join('\n');
  return envelope([{ text: (PERSONAL + text).slice(0, bytes) }]);
}

function order(id: number) {
  const contact = id % 20 === 0 ? PLANTED : 'none given';
  return { id, item: `Widget ${id}`, price: (id % 977) + 0.25, tags: ['boxed', 'blue'], contact };
}

export function records(bytes: number): string {
  return envelope([{ data: Array.from({ length: bytes / 96 }, (_, id) => order(id)) }]);
}

/** Messages of about so many bytes. */
export const SHAPES: Record<string, (bytes: number) => string> = {
  'one text': message,
  'parts of 2 KB': (bytes) => envelope(Array.from({ length: bytes / 2000 }, () => ({ text: prose(1988) }))),
  'a data part': records,
  'a text file': (bytes) => envelope([{ raw: Buffer.from(prose(bytes * 0.75)).toString('base64') }]),
};
