import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Pace, SLICE } from '../src/yield-to-event-loop.js';

beforeEach(() => vi.useFakeTimers({ toFake: ['performance'] }));
afterEach(() => vi.useRealTimers());

test('work that is quick gives way to nobody, however long its text', () => {
  expect(new Pace().due(4 * SLICE)).toBe(false);
});

test('work that is slow gives way long before it has read a slice, and then has a whole turn again', async () => {
  const pace = new Pace();
  vi.advanceTimersByTime(3);
  expect(pace.due(SLICE / 8)).toBe(true);
  await pace.rest();
  expect(pace.due(SLICE / 8)).toBe(false);
});
