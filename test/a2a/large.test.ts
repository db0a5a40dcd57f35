// A large body takes another way than a small one, and must come to the same.

import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { parseJson, stringifyJson } from '../../src/a2a/json.js';
import { printJson } from '../../src/a2a/large/print.js';
import { LARGE } from '../../src/a2a/large/slices.js';
import { walk, walkInTurns } from '../../src/a2a/walk.js';
import { parseBody } from '../../src/transport/bodies.js';
import { endsOf } from '../../src/transport/inbound/body.js';
import { Workers } from '../../src/workers.js';

const workers = new Workers();
afterAll(() => workers.close());

const limits = { depth: 128, values: 200_000 };
const inChunks = (text) => {
  const bytes = Buffer.from(text);
  return Array.from({ length: Math.ceil(bytes.length / 9973) }, (_, at) => bytes.subarray(at * 9973, (at + 1) * 9973));
};
const many = (count, item) => Array.from({ length: count }, (_, at) => item(at)).join(',');
const LONG = `"${'a'.repeat(LARGE)}"`;

async function expectToSurvive(text) {
  const parsing = parseBody(inChunks(text), { limits, workers });
  expect(parsing).toBeInstanceOf(Promise);
  const printed = await printJson(await parsing);
  expect(printed).toBeInstanceOf(Buffer);
  expect(printed.toString() === stringifyJson(parseJson(text))).toBe(true);
}

describe('a large body is parsed and printed as a small one is', () => {
  test.each([
    ['a bare string', LONG],
    ['pairs of surrogates at every cut', `["${'😀'.repeat(LARGE / 2)}","x${'😀'.repeat(LARGE / 2)}"]`],
    ['escapes and lone surrogates', `{"a":"${'\\n\\"\\\\\\ud800é\\u0000'.repeat(LARGE / 4)}"}`],
    ['numbers as they were written', `[${many(40_000, (at) => `${at}.0,-0,1e3,12345678901234567890`)}]`],
    ['integer keys out of order', `{"z":${LONG},${many(20_000, (at) => `"${20_000 - at}":{"2":1,"1":2}`)}}`],
    ['`__proto__` as a key', `{"a":{"__proto__":{"x":1},"b":${LONG}},"__proto__":{"__proto__":${LONG}}}`],
    ['a long key', `{"a":1,${LONG}:[],"b":{}}`],
    ['long values among short ones', `[[],${LONG},1,[${LONG},{"a":[${LONG}]}],null]`],
    ['deep nesting', `${'[{"a":'.repeat(60)}${LONG}${'}]'.repeat(60)}`],
  ])('%s', (_, text) => expectToSurvive(text));

  test('any JSON', () =>
    fc.assert(
      fc.asyncProperty(fc.json({ maxDepth: 3 }), fc.json({ maxDepth: 3 }), (one, other) =>
        expectToSurvive(
          `{"rows":[${many(1000, () => one)}],"text":${LONG},${many(1000, (at) => `"k${at}":${other}`)}}`,
        ),
      ),
      { numRuns: 10, seed: 1 },
    ));

  test('members that are undefined are left out', async () => {
    const value = { a: undefined, b: JSON.parse(LONG), c: undefined };
    expect(String(await printJson(value, '<', '>')) === `<{"b":${LONG}}>`).toBe(true);
  });
});

test.each(['a', 'é€', '"', '\\', '\n', '\0', '\x1f', '\x7f', '\u2028', '😀', '\ud800', '\udc00'])(
  'a body of middling size that holds %j is printed at once, as a small one is',
  (character) => {
    const text = `${'a'.repeat(LARGE / 3)}${character}b`;
    const value = { id: parseJson('1.0'), parts: [{ text }, { text: character }], [text]: null };
    expect(printJson(value, '<', '>') === `<${stringifyJson(value)}>`).toBe(true);
  },
);

test('a body that is being parsed when the gateway stops is refused as unavailable', async () => {
  const stopping = new Workers();
  const admit = () => void stopping.close();
  const parsing = parseBody(`[${many(190_000, (at) => `${at}.0`)}]`, { limits, workers: stopping }, admit);
  await expect(parsing).rejects.toMatchObject({ reason: 'UNAVAILABLE' });
});

describe('a large body is walked as a small one is', () => {
  const payloadOf = async (parts) => {
    const text = JSON.stringify({ message: { messageId: 'm', parts, other: 1 }, metadata: {} });
    return { type: 'SendMessage', dialect: '1.0', body: await parseBody(text, { limits, workers }), extra: { a: 1 } };
  };
  const paths = ({ places, slots }) => [...places, ...slots].map(({ path, role }) => `${path} ${role}`);
  const BASE64 = 'QUJD'.repeat(LARGE / 4);

  test('into the same places and slots, in their order', async () => {
    const parts = [{ raw: `${BASE64}QQ==`, filename: 'a' }, { raw: BASE64 }, { text: 'a', metadata: {} }, { data: [] }];
    const payload = await payloadOf(parts);
    expect(paths(await walkInTurns(payload))).toEqual(paths(walk(payload)));
  });

  test.each([
    ['at its start', `*${BASE64}`],
    ['in its middle', `${BASE64}*${BASE64}`],
    ['at its end', `${BASE64}*`],
    ['after padding that ends a slice', `${BASE64.slice(2)}==${BASE64}`],
  ])('and refused for a fault in base64 %s', async (_, raw) => {
    await expect(walkInTurns(await payloadOf([{ raw }]))).rejects.toThrow('must be base64');
  });

  test('as it now is, not as it came', async () => {
    const payload = await payloadOf([{ raw: BASE64 }]);
    payload.body.message.parts[0].raw = `*${BASE64.slice(1)}`;
    expect(() => walk(payload)).toThrow('must be base64');
    expect((await printJson(payload.body)).includes('*')).toBe(true);
  });
});

describe('a large body is refused as a small one is', () => {
  const faultOf = async (body, admit) => {
    try {
      await parseBody(body, { limits: { depth: 4, values: 9 }, workers }, admit);
    } catch (error) {
      return { ...error, message: error.message, class: error.constructor };
    }
  };

  test.each([
    ['a repeated key', '{"a":1,"\\u0061":2}', 'MALFORMED'],
    ['no JSON', '{"a":', 'MALFORMED'],
    ['no UTF-8', '"\xff"', 'MALFORMED'],
    ['nested too deep', '[[[[[1]]]]]', 'TOO_LARGE'],
    ['too many values', '[1,2,3,4,5,6,7,8,9]', 'TOO_LARGE'],
  ])('%s', async (_, text, reason) => {
    const bytes = Buffer.from(text, 'latin1');
    const small = await faultOf([bytes]);
    expect(small.reason).toBe(reason);
    expect(await faultOf([Buffer.alloc(LARGE, ' '), bytes])).toEqual(small);
  });

  test('and its id is still found in chunks that the worker has emptied', async () => {
    const chunks = inChunks(`{"a":${LONG},"id":7,}`).map((chunk) => Buffer.from(new Uint8Array(chunk).buffer));
    const ends = endsOf(chunks);
    expect((await faultOf(chunks)).reason).toBe('MALFORMED');
    expect([String(ends).replace(/a{9,}/, ''), chunks[0].length]).toEqual(['{"a":"","id":7,}', 0]);
  });

  test('with no room for its values', async () => {
    const admit = (count) => {
      throw new Error(`no room for ${count}`);
    };
    expect((await faultOf(inChunks(`[1,${LONG}]`), admit)).message).toBe('no room for 3');
  });
});
