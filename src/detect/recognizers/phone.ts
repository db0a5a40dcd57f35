/**
 * A phone number has no checksum. One that is written as only phone numbers are counts by itself; any other run of
 * digits counts when the words around it say so.
 */
import { type Candidate, countDigits, cue, isDigit, REFERENCE_LABEL } from './candidate.js';
import { anyOf, NUMBER_START, type Recognizer, regex } from './recognizer.js';

const BRACKETED = String.raw`\(\+?\d{1,5}\)`;
const SEPARATOR = '(?:[ ./-]| [/-] )';
const NEXT_GROUP = String.raw`(?:${SEPARATOR}\d{1,11}|[ .-]?${BRACKETED}[ .-]?\d{1,11})`;
const FIRST_GROUP = String.raw`(?:${BRACKETED}[ .-]?\d{1,11}|\+ ?\d{1,15}|\d{1,15})`;
const EXTENSION = String.raw`(?<extension> ?(?:[xX]|[eE]xt\.? ?)\d{1,6})?`;
const LABEL_AFTER = String.raw`(?=(?<label>[ -]?\(?(?:[Oo]ffice|[Ff]ax|[Mm]obile|[Cc]ell|[Hh]ome|[Ww]ork|[Pp]hone)\b(?! [a-z]))?)`;
const NUMBER_END = String.raw`(?![A-Za-z0-9]|[:-]\d)`;

/** Not a spreadsheet's: `<Cell><Data>`, `</Cell>`, `cell B2`. */
const CELL = String.raw`(?<!<\/(?:\w{1,8}:)?|table-)cell(?![^<>]*>\s*<| [a-z]{1,2}\d| \w+[:=]\w*=?")`;
const PHONE_WORD = cue(
  '(?:tele|cell|smart)?phones?(?:number|no)?|tel|tele[fp]h?on[eo]?(?:nummer)?|telefoon(?:nummer)?|tlf|tfno|ph|mob|' +
    `mobiles?|mobil|movil|${CELL}|celular|cellulare|handy|rufnummer|portable|fax|landline|hotline|helpline|whats ?app|` +
    'msisdn|sms|voicemail|callback number|(?:my|his|her|their|your|our|contact|direct|home|work) (?:new )?(?:number|no)|' +
    'телефон|тел|電話(?:番号)?|电话|手机号?|携帯|전화(?:번호)?',
  32,
);
const PHONE_WORD_NEXT = cue('phone(?: number)?|mobile|tel', 4);
const PHONE_LABEL = /(?<![a-z])(?:desk|office|home|work|contact|direct|[tmpf])[ "*]{0,2}[:.][\s"*]{0,3}$/;
const CALLING = 'call(?:s|ed|ing)?|dial(?:l?ed|l?ing)?|ring|text(?:s|ed|ing)?';
const CALL_PHRASE = new RegExp(
  `(?<![a-z])(?:(?<!tool |function |api )(?:${CALLING})(?: me| us| him| her| them| back)*|` +
    `(?:${CALLING}|reach(?:ed|able)?|contact(?:ed)?|answer(?:s|ing)?|messages?|appel\\w*|llam\\w*|erreich\\w*)` +
    "(?: [a-z.']+){0,3} (?:at|on|to|via|from|au|al|unter)(?: (?:my|his|her|the|this)(?: [a-z]+){0,2})?:?) $",
);

const INTERNATIONAL = /^\(?\+ ?(?:1\D*(?:\d\D*){10}$|[2-9])/;
const NORTH_AMERICAN = /^(?:(?:00)?1[ .-]?)?(?:\(\d{3}\)[ .-]?\d{3}[ .-]?|\d{3}[./-]\d{3}[.-]|\d{3} \d{3}-)\d{4}$/;
const NATIONAL = [
  /^(?:1 )?[2-9]\d\d [2-9]\d\d \d{4}$/, // North America, with spaces
  /^(?:8 ?)?\((?!19\d\d|20\d\d)\d{2,5}\)[ -]?\d(?:[ .-]?\d){5,8}$/, // an area code in brackets
  /^0[1-9]\d{0,3}(?:[ ./-]| [/-] )\d{2,8}(?:[ .-]\d{2,6}){0,3}(?<=(?:\d\D*){10})(?<!(?:\d\D*){13})$/, // trunk prefix
  /^00[1-9]\d{0,2}[ .-](?:[ .()-]{0,2}\d){8,12}$/, // 00 for +
  /^1[3-9]\d([ -])\d{4}\1\d{4}$/, // China, mobile
  /^8[ -]\d{3}[ -]\d{3}-\d\d-\d\d$/, // Russia
];
const DATE = /(?:19|20)\d\d([./-])[01]?\d\1[0-3]?\d(?!\d)|[0-3]?\d([./-])[0-3]?\d\2(?:19|20)\d\d(?!\d)/y;
const OTHER_NUMBER = anyOf([
  /^(?:19|20)\d\d ?[/-] ?(?:19|20)\d\d$/, // years
  /^[12]?\d{1,2}(?:\.[12]?\d{1,2}){3}$/, // an IP address or a version
  /^\+?(?!\d{3}\.\d{4}$|0\d|(?<=\+)\d{1,3}\.\d{9,10}$)\d+\.\d+$/, // a decimal
  /^\d{3}-\d\d-\d{4}$/, // an SSN
]);
const EPOCH = /^1[5-9]\d{8}(?:\d{3})?$/;

/** Where a number is plainly complete, a space ends it: `555-123-4567 24 hours`. */
const COMPLETE = new RegExp(
  `^(?:${[
    // Countries by the most digits that follow their code. A trunk prefix, which is not dialled, may stand between.
    ...Object.entries({
      8: '45|47|65|852',
      9: '27|31|32|33|34|36|40|41|48|61|351|353|380|420|966|971|972',
      10: '1|7|20|30|44|52|57|63|81|82|90|91|92|234',
      11: '55|86',
    }).map(([digits, codes]) => String.raw`\+ ?(?:${codes})(?:\D*0)?\D*[1-9](?:\D*\d){${Number(digits) - 1}}`),
    String.raw`[^/+]*?(?:\d-\d{4}|\d\.\d{4}|\d{10}|\d-\d\d-\d\d|^\(?\d{3}\)? \d{3} \d{4}(?! \d{4}))(?<=(?:\d\D*){10})`,
    String.raw`\+[^/]*?(?:\d-\d{4}|\d{10})(?<=(?:\d\D*){11})`,
    String.raw`0[1-9](?:\D*\d){8,9}(?= 0[1-9](?:\D*\d){4})`,
  ].join('|')})(?= |\\/)`,
);
const COMPLETE_DIGITS = 10;
const FEWEST_DIGITS = 7;
/** Whatever may stand between the digits of a phone number comes before them in ASCII. */
const LAST_SEPARATOR = 0x2f;
const NINE = 0x39;
/** Another number, whole, just before this one. */
const AFTER_PHONE =
  /(?<=(?<!\d[ .-]?)(?:\+[1-9](?:[ ().-]{0,2}\d){9,12}|0[1-9](?:[ .-]?\d){8,9}|\(?\d{3}\)?[ .-]?\d{3}[ .-]?\d{4}) )/y;
/** A signed amount in groups of three. Spanish and Portuguese numbers are written so too, but are longer and not round. */
const AMOUNT = /^\+ ?\d{1,3}(?:(?:[ .]\d{3}){2}|(?:[ .]\d{3})+[ .]000[ .]000)$/;
/** A count after a number whose length its country does not fix: `+49 30 901820 24 hours a day`. */
const UNIT_AFTER = String.raw`(?<unit> (?:hours|days|times|minutes|[ap]m|Stunden|heures|horas)\b)`;

function hasPhoneContext(candidate: Candidate): boolean {
  if (candidate.group('label') || candidate.follows(PHONE_WORD) || candidate.follows(PHONE_LABEL)) return true;
  return candidate.before.endsWith(' ') && candidate.follows(CALL_PHRASE);
}

/** The end of a longer number, or an amount. A number in brackets starts afresh. */
function isRemainder(number: string, candidate: Candidate): boolean {
  const before = number.startsWith('0') ? /(?<=(?<!\d)\d{3,4} |\d[:/])/y : /(?<=\d[ :]|(?<!\d)\d{1,3}[,/]|[$€£])/y;
  return !number.startsWith('(') && candidate.standsAt(before) && !candidate.standsAt(AFTER_PHONE);
}

function isPhone(number: string, candidate: Candidate): boolean {
  const length = countDigits(number) - Number(number.includes('(0)'));
  if (length < FEWEST_DIGITS || length > 15 || OTHER_NUMBER.test(number)) return false;
  if (AMOUNT.test(number)) return hasPhoneContext(candidate);
  if (length >= 8 && INTERNATIONAL.test(number)) return true;
  if (NORTH_AMERICAN.test(number))
    return number.includes('(') || !candidate.follows(REFERENCE_LABEL) || candidate.follows(PHONE_WORD);
  if (EPOCH.test(number)) return candidate.follows(PHONE_WORD_NEXT);
  if (isRemainder(number, candidate)) return false;
  return (
    (NATIONAL.some((style) => style.test(number)) || hasPhoneContext(candidate)) && !candidate.follows(REFERENCE_LABEL)
  );
}

function phoneLength(candidate: Candidate): number {
  const { value } = candidate;
  const whole = value.slice(0, value.length - (candidate.group('extension')?.length ?? 0));
  let number = (whole.length > COMPLETE_DIGITS && COMPLETE.exec(whole)?.[0]) || whole;
  if (number === whole && candidate.group('unit')) number = number.replace(/ \d\d?$/, '');
  while (number.startsWith('+') && countDigits(number) > 15) number = number.replace(/\D*\d+$/, '');
  if (!isPhone(number, candidate)) return 0;
  return number === whole ? value.length : number.length;
}

/** Most numbers in a text have too few digits, or are dates. */
function mayStart(text: string, place: number): boolean {
  // Most are followed by a word so soon that one look tells.
  const last = place + FEWEST_DIGITS - 1;
  if (last >= text.length || text.charCodeAt(last) > NINE || text.charCodeAt(last - 1) > NINE) return false;
  let digits = 0;
  for (let at = place; digits < FEWEST_DIGITS && at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (isDigit(code)) digits++;
    else if (code > LAST_SEPARATOR || at - place > 8 * FEWEST_DIGITS) return false;
  }
  DATE.lastIndex = place;
  return digits === FEWEST_DIGITS && !DATE.test(text);
}

export const phone: Recognizer = {
  regex: regex`${NUMBER_START}${FIRST_GROUP}${NEXT_GROUP}{0,7}${EXTENSION}${NUMBER_END}${LABEL_AFTER}(?=${UNIT_AFTER}?)`,
  mayStart,
  accept: phoneLength,
};
