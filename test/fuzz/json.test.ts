import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson, plain, stringifyJson } from '../../src/a2a/json.js';
import { walk } from '../../src/a2a/walk.js';
import { Refusal } from '../../src/refusal.js';

const runs = { numRuns: Number(process.env.FUZZ_RUNS ?? 2000), seed: Number(process.env.FUZZ_SEED ?? 1) };

function attempt(action) {
  try {
    return { value: action() };
  } catch (error) {
    return { error };
  }
}

test('any text is refused, or read as the engine reads it', () => {
  const pieces = fc.constantFrom('{', '}', '[', ']', ',', ':', '"', '\\', '"a"', '"1"', '1.0', '-', '2', 'null', ' ');
  const texts = fc.oneof(
    fc.json(),
    fc.array(pieces).map((list) => list.join('')),
  );
  fc.assert(
    fc.property(texts, (text) => {
      const { value, error } = attempt(() => parseJson(text));
      if (error) expect(error).toBeInstanceOf(Refusal);
      else expect(plain(parseJson(stringifyJson(value)))).toEqual(JSON.parse(text));
    }),
    runs,
  );
});

test('the walk refuses a payload, or has every planted value in a slot', () => {
  const key = fc.constantFrom(
    ...['message', 'task', 'parts', 'content', 'text', 'data', 'file', 'metadata', 'status', 'state', 'role', 'kind'],
    ...['history', 'artifacts', 'id', 'value', 'data_part_compat', 'other', 'PLANTED', 'configuration', 'url'],
  );
  const { tree } = fc.letrec((tie) => ({
    tree: fc.dictionary(key, tie('value'), { maxKeys: 3 }),
    value: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom('PLANTED', true, null),
      tie('tree'),
      fc.array(tie('tree'), { maxLength: 2 }),
    ),
  }));
  const types = fc.constantFrom('SendMessage', 'response', 'task', 'error');
  const dialects = fc.constantFrom('1.0', '0.3-jsonrpc', '0.3-proto');
  fc.assert(
    fc.property(types, dialects, tree, (type, dialect, body) => {
      const { value, error } = attempt(() => walk({ type, dialect, body }));
      if (error) return void expect(error).toBeInstanceOf(Refusal);
      for (const slot of value.slots) delete slot.holder[slot.key];
      expect(JSON.stringify(body)).not.toContain('PLANTED');
    }),
    runs,
  );
});
