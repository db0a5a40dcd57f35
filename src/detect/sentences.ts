import type { Detector } from './detector.js';

/** Text with no sentence end in this many characters is cut at a space. */
const LONGEST_SENTENCE = 2000;
/** The full stop of `Dr.` or of an initial ends nothing. */
const SENTENCE_END = /[\n。]|(?:[!?]|(?<!\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|Ave|Rd|Apt))\.)["')]?\s/g;

/** Finds nothing, but makes a stream release whole sentences, which an analyzer needs to tell a name from a word. */
export const wholeSentences: Detector = {
  find: () => [],
  undecidedFrom(text, from) {
    let start = from;
    for (const end of text.matchAll(SENTENCE_END)) start = Math.max(start, end.index + end[0].length);
    if (text.length - start <= LONGEST_SENTENCE) return start;
    const space = text.lastIndexOf(' ', text.length - LONGEST_SENTENCE / 10);
    return space > start ? space + 1 : text.length - LONGEST_SENTENCE / 10;
  },
};
