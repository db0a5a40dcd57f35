/** Decides what is worth remembering of a value: nothing if it is too short or common, and more if it is a name. */
import type { Alphabet } from '../words/alphabet.js';
import { isCommonWord, isFiller } from '../words/common-words.js';
import { type Phrase, wordsOf } from '../words/phrase-book.js';

/** A longer value is remembered in pieces, which bounds the work at each word of a scan. */
const MAX_WORDS = 16;
const MAX_WORD_LENGTH = 512;
const FEWEST_LETTERS = 3;
const FEWEST_DIGITS = 5;

const NAME =
  /^(?:\p{Lu}[\p{L}'.-]{0,30},? (?:(?:de|del|della|da|di|du|la|le|van|von|der|den|bin|al) ){0,2}){1,4}\p{Lu}[\p{L}'.-]{1,30}$/u;
const TITLE = /^(?:mr|mrs|ms|miss|mx|dr|prof|sir|jr|sr|ii|iii|md|phd)\.?,?$/i;
/** Two of these can be a whole name. */
const DENSE_SCRIPT = /^[\p{sc=Han}\p{sc=Hangul}]{2}/u;
const ISO_DATE = /^(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)$/;
const MONTHS = 'January February March April May June July August September October November December'.split(' ');

/** `value` is folded. */
export function phrasesOf(value: string, alphabet: Alphabet): Phrase[] {
  const split = (text: string) => wordsOf(text, alphabet).filter(({ length }) => length <= MAX_WORD_LENGTH);
  const words = split(value);
  if (!isDistinctive(words)) return [];
  if (words.length > MAX_WORDS) {
    const pieces = sentencesOf(value, split).flatMap(cutToSize);
    return pieces.filter(isDistinctive).map((piece) => ({ words: piece }));
  }
  const plain = value.trim().replace(/\s+/g, ' ');
  const variants = dateVariants(plain).map((variant) => ({ words: split(variant) }));
  return [{ words }, ...variants, ...nameVariants(plain, split)];
}

function isDistinctive(words: readonly string[]): boolean {
  const letters = words.join('');
  if (/^\d*$/.test(letters)) return letters.length >= FEWEST_DIGITS;
  if (letters.length < FEWEST_LETTERS) return DENSE_SCRIPT.test(letters);
  if (words.length === 1) return !isCommonWord(letters.toLowerCase());
  return !words.every((word) => isFiller(word.toLowerCase()));
}

/** A sentence of a note is often copied by itself. A very short one stays with its neighbour. */
function sentencesOf(value: string, split: (text: string) => string[]): string[][] {
  const sentences: string[][] = [];
  for (const words of value.split(/[.!?;]\s|[\n。]/).map(split)) {
    const last = sentences.at(-1);
    if (last && (last.length < 4 || words.length < 4)) for (const word of words) last.push(word);
    else sentences.push(words);
  }
  return sentences;
}

/** The last piece overlaps the one before, so that it is as distinctive as the rest. */
function cutToSize(words: readonly string[]): string[][] {
  return Array.from({ length: Math.ceil(words.length / MAX_WORDS) }, (_, piece) => {
    const start = Math.max(0, Math.min(piece * MAX_WORDS, words.length - MAX_WORDS));
    return words.slice(start, start + MAX_WORDS);
  });
}

/** `Dr. Ana María Ruiz` is also `Ana María Ruiz`, `Ana Ruiz`, `Ruiz, Ana` and `Ruiz`. */
function nameVariants(value: string, split: (text: string) => string[]): Phrase[] {
  if (!NAME.test(value)) return [];
  const written = value.split(' ').filter((part) => !TITLE.test(part));
  const parts = (written[0]?.endsWith(',') ? [...written.slice(1), written[0]] : written).map(split);
  const [given] = parts;
  const surname = parts.at(-1);
  if (!given || !surname) return [];
  const phrases: Phrase[] = [
    { words: parts.flat() },
    { words: [...given, ...surname] },
    { words: [...surname, ...given], guess: true },
  ];
  return [...(parts.length > 1 ? phrases : []), { words: surname, guess: true }].filter(({ words }) =>
    isDistinctive(words),
  );
}

/** A model that copies `1984-03-07` into a sentence tends to spell it out. */
function dateVariants(value: string): string[] {
  const [, year, month, day] = ISO_DATE.exec(value) ?? [];
  const name = MONTHS[Number(month) - 1];
  if (!name) return [];
  const number = Number(day);
  const ordinal = `${number}${(Math.floor(number / 10) !== 1 && ['th', 'st', 'nd', 'rd'][number % 10]) || 'th'}`;
  const spelled = [number, ordinal].flatMap((said) => [`${name} ${said} ${year}`, `${said} ${name} ${year}`]);
  return [...spelled, `${month} ${day} ${year}`, `${day} ${month} ${year}`];
}
