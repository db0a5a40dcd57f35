/** Derives from a regular expression the short strings that its matches start with, for the prefilter. */
import { type AST, parseRegExpLiteral } from '@eslint-community/regexpp';

export const LONGEST_PREFIX = 10;
const MOST_PREFIXES = 400;
/** Labels start as ordinary words do, so it takes more letters to tell them apart. */
const MOST_LABEL_PREFIXES = 1200;
/** A class with more symbols than this, such as `\w`, ends a prefix. */
const WIDEST_CLASS = 10;
const NON_ASCII_SYMBOLS = 16;

const LATIN = String.fromCharCode(...Array(0x250).keys());
const UNACCENTED = Array.from(LATIN, (character) => character.normalize('NFD').charCodeAt(0));

/**
 * Prefixes are spelled in symbols: letters lose their case and accents, all digits are `0`, the control
 * characters that are no space are one, and the rest of Unicode shares a few.
 */
export function symbolOf(written: number): number {
  const code = written < UNACCENTED.length ? (UNACCENTED[written] ?? 0) : written;
  if (code >= 0x80) return 0x80 + (code % NON_ASCII_SYMBOLS);
  if (code < 0x09 || (code > 0x0d && code < 0x20)) return 0;
  if (code >= 0x30 && code <= 0x39) return 0x30;
  return code >= 0x41 && code <= 0x5a ? code + 0x20 : code;
}

/** Every match starts with one of these. Assertions are taken to hold, which can only add prefixes. */
export function prefixesOf(expression: RegExp, most = MOST_PREFIXES, longest = LONGEST_PREFIX): string[] {
  const { alternatives } = parseRegExpLiteral(expression).pattern;
  const symbols = new Map<string, string[]>();
  let best: string[] = [];
  for (let length = 1; length <= longest; length++) {
    const ended = new Set<string>();
    // What starts with a prefix that has stopped growing adds nothing, and there are exponentially many such strings.
    const settled = new Set(best.filter((prefix) => prefix.length < length - 1));
    const anyOf = (open: string[], options: readonly AST.Alternative[]): string[] => [
      ...new Set(options.flatMap(({ elements }) => elements.reduce(extend, open))),
    ];
    const extend = (open: string[], node: AST.Element): string[] => {
      if (open.length === 0 || node.type === 'Assertion') return open;
      if (node.type === 'Group' || node.type === 'CapturingGroup') return anyOf(open, node.alternatives);
      if (node.type === 'Quantifier') {
        const rounds = [open];
        while (rounds.length <= Math.min(node.max, length)) rounds.push(extend(rounds.at(-1) ?? [], node.element));
        return [...new Set(rounds.slice(Math.min(node.min, length)).flat())];
      }
      const next = symbols.get(node.raw) ?? symbolsOf(node.raw, expression.flags);
      symbols.set(node.raw, next);
      const ends = (prefix: string) =>
        prefix.length === length || settled.has(prefix) || (prefix !== '' && next.length > WIDEST_CLASS);
      for (const prefix of open.filter(ends)) ended.add(prefix);
      return open.flatMap((prefix) => (ends(prefix) ? [] : next.map((symbol) => prefix + symbol)));
    };
    const prefixes = shortestOf([...anyOf([''], alternatives), ...ended]);
    if (length > 1 && prefixes.length > most) break;
    best = prefixes;
    if (best.every((prefix) => prefix.length < length)) break;
  }
  return best;
}

/** For each ASCII character, whether a match may start with it. */
export function initialsOf(expression: RegExp): Uint8Array {
  const symbols = prefixesOf(expression, MOST_PREFIXES, 1);
  const takes = (code: number) => symbols.includes('') || symbols.includes(String.fromCharCode(symbolOf(code)));
  return new Uint8Array(0x80).map((_, code) => Number(takes(code)));
}

/** The same as `prefixesOf` for words that `spellOut` gave, whose first space may be written as `_`, as an escape or as a capital. */
export function writtenPrefixesOf(words: RegExp): string[] {
  const written = prefixesOf(words, MOST_LABEL_PREFIXES).flatMap((prefix) => {
    const [first = '', second] = prefix.split(' ');
    return second === undefined ? first : [`${first}\\`, ...[' ', '_', ''].map((space) => first + space + second)];
  });
  return shortestOf(written);
}

/** Drops each string that starts with another. */
function shortestOf(prefixes: string[]): string[] {
  const kept: string[] = [];
  for (const prefix of prefixes.sort())
    if (kept.length === 0 || !prefix.startsWith(kept.at(-1) ?? '')) kept.push(prefix);
  return kept;
}

const EVERY_NON_ASCII_SYMBOL = LATIN.slice(0x80, 0x80 + NON_ASCII_SYMBOLS);
/** A class that takes characters beyond ASCII which it does not list one by one. */
const OPEN_CLASS = /^\.$|^\[\^|\\[uxsSWD]|-[^\0-\x7f]/;

function symbolsOf(source: string, flags: string): string[] {
  const tried = LATIN + source.toLowerCase() + source + source.toUpperCase();
  const taken = (tried.match(new RegExp(source, `${flags}g`)) ?? []).join('');
  const all = OPEN_CLASS.test(source) ? taken + EVERY_NON_ASCII_SYMBOL : taken;
  return [...new Set(all.split('').map((character) => String.fromCharCode(symbolOf(character.charCodeAt(0)))))];
}
