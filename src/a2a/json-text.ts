/** Quick passes over JSON text that build no values. */

export interface TextSurvey {
  readonly depth: number;
  readonly keys: number;
  /** At all depths. An empty object or list counts twice. */
  readonly values: number;
  /** `JSON.parse` would change a number's text or might move a key. */
  readonly needsExact: boolean;
}

const QUOTE = 0x22;
const COMMA = 0x2c;
const MINUS = 0x2d;
const COLON = 0x3a;
const BACKSLASH = 0x5c;

const isDigit = (code: number): boolean => code >= 0x30 && code <= 0x39;
const opens = (code: number): boolean => code === 0x5b || code === 0x7b;
const closes = (code: number): boolean => code === 0x5d || code === 0x7d;
const separates = (code: number): boolean => code <= 0x20 || code === COMMA || code === COLON;

/** Takes linear time on any text, valid or not. */
export function surveyText(text: string): TextSurvey {
  let level = 0;
  let depth = 0;
  let keys = 0;
  let values = 1;
  let needsExact = false;
  let lastStringStart = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      lastStringStart = text.charCodeAt(at + 1);
      at = endOfString(text, at) - 1;
    } else if (code === COLON) {
      keys++;
      needsExact ||= isDigit(lastStringStart) || lastStringStart === BACKSLASH;
    } else if (code === COMMA) {
      values++;
    } else if (opens(code)) {
      values++;
      depth = Math.max(depth, ++level);
    } else if (closes(code)) {
      level--;
    } else if (isDigit(code) || code === MINUS) {
      const number = text.slice(at, endOfLiteral(text, at));
      needsExact ||= String(Number(number)) !== number;
      at += number.length - 1;
    }
  }
  return { depth, keys, values, needsExact };
}

/** Each call gives the next bracket, string or literal of valid JSON. */
export function tokensOf(text: string): () => string {
  let at = 0;
  return () => {
    while (separates(text.charCodeAt(at))) at++;
    const start = at;
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at);
    else at = opens(code) || closes(code) ? at + 1 : endOfLiteral(text, at);
    return text.slice(start, at);
  };
}

function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(quote - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return text.length;
}

function endOfLiteral(text: string, start: number): number {
  let end = start + 1;
  while (end < text.length && !separates(text.charCodeAt(end)) && !closes(text.charCodeAt(end))) end++;
  return end;
}
