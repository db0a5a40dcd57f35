import { type Logger, pino } from 'pino';
import { errorCode } from './error-code.js';

export type { Logger };

/** JSON lines on stderr, which leaves stdout to the audit copy. */
export function createLogger(level: string): Logger {
  return pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError },
    },
    pino.destination({ fd: 2, sync: true }),
  );
}

/** An error's message can quote the input that caused it, so only its type, code and frames are logged. */
export function describeError(error: unknown): { type: string; code?: string; frames?: string[] } {
  if (!(error instanceof Error)) return { type: typeof error };
  const stack = error.stack ?? '';
  const messageAt = stack.indexOf(error.message);
  const frames = messageAt < 0 ? [] : stack.slice(messageAt + error.message.length).split('\n');
  return {
    type: error.name,
    code: errorCode(error),
    frames: frames.map((line) => line.trim()).filter((line) => line.startsWith('at ')),
  };
}
