import { describe, expect, test } from 'vitest';
import { readPart, writePart } from '../../src/a2a/parts.js';
import { Place, subjectOf } from '../../src/a2a/place.js';
import { stateOf } from '../../src/a2a/states.js';
import { dataOf, walk } from '../../src/a2a/walk.js';

const DIALECTS = ['1.0', '0.3-jsonrpc', '0.3-proto'];
const send = (dialect, message) => ({ type: 'SendMessage', dialect, body: { message } });
const slotsOf = (payload) => walk(payload).slots.map((slot) => `${slot.role} ${slot.path}`);

describe('the walk', () => {
  test('names a place alike in every dialect', () => {
    const expected = ['id message.messageId', 'text message.parts[0].text'];
    expect(slotsOf(send('1.0', { message_id: 'm', role: 'ROLE_USER', parts: [{ text: 'x' }] }))).toEqual(expected);
    expect(slotsOf(send('0.3-proto', { messageId: 'm', content: [{ text: 'x' }] }))).toEqual(expected);
    expect(slotsOf(send('0.3-jsonrpc', { messageId: 'm', parts: [{ kind: 'text', text: 'x' }] }))).toEqual(expected);
  });

  test('finds unknown fields, the envelope, and codes that are no codes, and names none of their keys', () => {
    const payload = { ...send('1.0', { role: 'ana@example.com', 'ana@example.com': 1 }), extra: { note: 'x' } };
    expect(slotsOf(payload)).toEqual(['unknown message.role', 'unknown message.*', 'unknown *']);
  });

  test('reads a bare 0.3 event like a wrapped one', () => {
    const bare = {
      type: 'response',
      dialect: '0.3-jsonrpc',
      body: { kind: 'status-update', status: { state: 'canceled' } },
    };
    const wrapped = { type: 'response', dialect: '0.3-proto', body: { statusUpdate: { status: { state: 5 } } } };
    for (const subject of [subjectOf(bare), subjectOf(wrapped)]) {
      expect([subject.type, stateOf(subject)]).toEqual(['statusUpdate', 'canceled']);
    }
  });

  test.each(DIALECTS)('sees through the wrapping of data in %s', (dialect) => {
    const parts = [[1, 2], { value: 3 }].map((data) => writePart(dialect, { kind: 'data', data }));
    expect(dataOf(walk(send(dialect, { parts })))).toEqual([[1, 2], { value: 3 }]);
  });

  test.each([
    ['1.0', { contextId: 'a', context_id: 'b' }, 'message.contextId is given in two spellings'],
    ['1.0', { parts: [{ Text: 'x' }] }, 'message.parts[0].text is spelled in the wrong case'],
    ['1.0', { 'tas\u212aId': 'x' }, 'message.taskId is spelled in the wrong case'],
    ['1.0', { parts: [{ text: '', data: {} }] }, 'message.parts[0] has more than one content'],
    ['1.0', { parts: [{ text: ['a'] }] }, 'message.parts[0].text must be a string'],
    ['1.0', { parts: [{ raw: 'SGk=SGk=' }] }, 'message.parts[0].bytes must be base64'],
    ['1.0', { parts: [{ file: { bytes: 'SGk=' } }] }, 'another version'],
    ['1.0', { parts: ['x'] }, 'message.parts must hold objects'],
    ['1.0', { taskId: 7 }, 'message.taskId must be a string'],
    ['1.0', { metadata: [] }, 'message.metadata must be an object'],
    ['0.3-jsonrpc', { parts: [{ file: { bytes: 'SGk=', uri: 'x' } }] }, 'file has more than one content'],
    ['0.3-jsonrpc', { parts: [{ data: { value: 1, b: 2 }, metadata: { data_part_compat: true } }] }, 'wraps a value'],
    ['0.3-proto', { content: [], parts: [] }, 'message.parts is given in two spellings'],
  ])('refuses what receivers would read in different ways: %s %j', (dialect, message, fault) => {
    expect(() => walk(send(dialect, message))).toThrow(fault);
  });
});

describe.each(DIALECTS)('a part written in %s reads the same', (dialect) => {
  test.each([
    { kind: 'text', text: '', metadata: { a: 1 } },
    { kind: 'data', data: { a: 1 } },
    { kind: 'data', data: 'bare' },
    { kind: 'bytes', bytes: 'SGk=', filename: 'a.txt', mediaType: 'text/plain' },
    { kind: 'url', url: 'https://example.com/a' },
  ])('%j', (part) => {
    expect(readPart(new Place(dialect, 'part', writePart(dialect, part)))).toEqual(part);
  });
});
