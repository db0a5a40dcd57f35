/** Credentials that are known by their place: after `password=`, in a URL, in a header, under a JSON key. */
import type { Candidate } from '../candidate.js';
import { namedBy } from '../link.js';
import { isExpression, isPlaceholder, looksRandom } from '../placeholders.js';
import { anyCase, type Recognizer, regex } from '../recognizer.js';
import { ABOUT_A_SECRET, AMBIGUOUS, HARMLESS_KEY, HARMLESS_TOKEN, KEY, NAME, PASSWORD, SERVICE_KEY } from './labels.js';
import { isBareSecret, isEvidentSecret, isSecretLiteral } from './values.js';

/**
 * What follows a name, from its `:` or `=` on. The match starts at that character, so a stream need not hold the name
 * back. The name may be that of a pair: `name: DB_PASSWORD` with `value:` on the next line.
 */
function assigned(name: string): string {
  const closing = String.raw`(?:\\?["']\]?|\*\*|\x60)?`;
  const pair = String.raw`(?:,?\s{1,24}["']?value["']?)?`;
  return String.raw`[:=](?<=${name}(?:[_-]?\d)?${closing}${pair}[ \t]{0,24}.)(?:(?<=:)=|(?<==)>)?(?:\*\*)?[ \t]{0,24}`;
}

const NAMES = anyCase(regex`${NAME}`);

const IN_QUOTES = [
  String.raw`(?<=\\")[^"\\\n]{1,1024}`,
  String.raw`(?<=[^\\]")(?:[^"\\\n]|\\.){1,1024}`,
  String.raw`(?<=')[^'\n]{1,1024}`,
  String.raw`(?<=\x60)[^\x60\n]{1,1024}`,
];
const QUOTE = String.raw`(?<quote>\\?["'\x60])`;
/** A quote before a comma or a bracket closes the string that the name was in: `"Enter your password:", ...`. */
const QUOTED = String.raw`(?![,)}\] ]|[;+.] |\+[\w.]{1,32}[+)]|\\n)(?:${IN_QUOTES.join('|')})`;
/** `;`, `&` and `,` end it only before another setting, since passwords contain them too. */
const BARE = String.raw`(?<!["'\x60])(?![=>\\,)}\] ])(?:[^\s"'\x60;&,\\<\u3001\u3002]|[;&,](?![\w ]{1,24}=|[\u3040-\ud7af])|<(?!\/|br)|\\(?![nr"])){1,1024}`;
const NEXT = String.raw`(?=(?<next>["'\x60]| {1,2}[\w=|?+/&{]{1,3})?)`;
const VALUE = `(?:(?:[bru]|br|rb|@)?${QUOTE})?(?<value>${QUOTED}|${BARE})${NEXT}`;
const LITERAL = `${QUOTE}(?<value>${QUOTED})`;
const TOKEN = String.raw`(?<value>[\w%+/~-][\w.%+/~-]{6,16384}[\w%+/~-]={0,2})`;

const AFTER_PASSWORD = regex`(?:${PASSWORD})[^a-z]*(?:value\W+)?$`;
/** A declaration, a member, an argument, or an operator that only programs have. */
const CODE_BEFORE =
  /(?:\b(?:self|this|cls|[a-z])\.|\b(?:let|var|const|val|final|String|private|public|readonly) |[$({] ?|, |->|:param |@param )\w+\??(?: = |: |=)$|(?::=|=>) ?$|^[ \t]+[\w.]+ += $/m;

/** Punctuation after an unquoted value belongs to the sentence. */
function withoutPunctuation(value: string): string {
  let end = value.length;
  while (end > 0 && '.,;:)]}'.includes(value.charAt(end - 1))) end--;
  return value.slice(0, end);
}

function settingLength(candidate: Candidate): number {
  const { value, before } = candidate;
  if (candidate.follows(ABOUT_A_SECRET) && !looksRandom(value)) return 0;
  if (candidate.group('quote')) return isSecretLiteral(value) ? value.length : 0;
  const bare = withoutPunctuation(value);
  const next = candidate.group('next') ?? '';
  if (isPlaceholder(value) || (/^ +[=|?+/&{]/.test(next) && !/\d/.test(bare))) return 0;
  // The shell's `PWD=/home`, and a description that starts with any word: `password: Pair of user and password`.
  if (
    /^\/[a-z]+$/.test(bare) ||
    (/^\p{L}+$/u.test(value) && /^ \w/.test(next) && before.endsWith(' ') && !looksRandom(value))
  )
    return 0;
  const line = before.slice(before.lastIndexOf('\n') + 1);
  const endsStatement = /[,;)]$/.test(value) && (next === '' || value.includes(')')) && !/;\w+=$/.test(line);
  const inCode =
    (endsStatement || CODE_BEFORE.test(line)) && !/^\d|\d\d|^(?!.*(?:pass|pw|key))[a-z]{5,}\d$/i.test(bare);
  return isBareSecret(bare, { isPassword: candidate.follows(AFTER_PASSWORD), inCode }) ? bare.length : 0;
}

/** Where nothing but the value's own look says that it is one. */
function evidentLength(candidate: Candidate): number {
  const value = candidate.group('quote') ? candidate.value : withoutPunctuation(candidate.value);
  return isEvidentSecret(value) ? value.length : 0;
}

const setting: Recognizer = { regex: anyCase(regex`${assigned(NAME)}${VALUE}`), behind: NAMES, accept: settingLength };

/** `password: str = "…"`, `password = SecretStr("…")`, `key = getenv("KEY", "…")`, `key = env.KEY || "…"`. */
const inExpression: Recognizer = {
  regex: anyCase(
    regex`${assigned(NAME)}(?<code>[a-z&[][^\s"'\x60,;)]{0,48}(?: (?:[=|]|\|\||\?\?|or) [^\s"'\x60,;)]{0,32}| [\w.]{1,24}\(){0,3}(?:["'][\w.-]{1,64}["'](?:, ?|\) (?:or|\|\||\?\?) ))?)${LITERAL}`,
  ),
  behind: NAMES,
  accept(candidate) {
    const code = candidate.group('code') ?? '';
    if (!/[ (=]b?$|,$/.test(code)) return false;
    const holdsValue = /(?: = |^(?:new )?(?:Secret\w*|\[\]byte|String(?:::from)?|Some)\()b?$/.test(code);
    return holdsValue ? isSecretLiteral(candidate.value) : isEvidentSecret(candidate.value);
  },
};

/** `setPassword("…")`, `("password", "…")`, `var password string = "…"`. */
const argument: Recognizer = {
  regex: anyCase(regex`(?:\((?<=${NAME}.)|["'](?<=["'][\w.-]{0,32}${NAME}.), ?|=(?<=${NAME} string .) )${LITERAL}`),
  behind: NAMES,
  accept: evidentLength,
};

/** In a table's next cell, or on the next line, as in YAML's `password: |`. */
const apart: Recognizer = {
  regex: anyCase(
    regex`(?:\|(?<=(?:^|[|\n])[\w *-]{0,32}${NAME}\*{0,2} {0,24}.) {0,8}\x60?|:(?<=${NAME}\*{0,2}.)(?<block> {1,4}[|>][+-]?)?\*{0,2} {0,4}(?:\r?\n){1,2}[ \t]{0,32})(?<value>[^\s|\x60"']{4,1024})(?=\x60? {0,32}(?:[|\r\n]|$))`,
  ),
  behind: NAMES,
  accept: (candidate) =>
    candidate.group('block')
      ? isSecretLiteral(candidate.value)
      : !candidate.value.endsWith(':') && evidentLength(candidate),
};

const LINK = String.raw`(?: (?:for|of|to|on|für|de|du)(?: [\w.@'-]{1,32}){1,3})?(?: (?:is|was|ist|lautet|est|es|é|has been|will be))?(?: (?:now|still|set|reset|changed))?(?: (?:to|as|of))?`;

/** `The password is …`, `WITH PASSWORD '…'`, `IDENTIFIED BY '…'`, `with the API key …`. */
const sentence: Recognizer = {
  regex: anyCase(
    regex`(?:(?:${PASSWORD}|key|token|secret)(?<=${NAME})(?<link>${LINK})(?:[:,]? \(?|[是为は])|identified (?:with \w{1,32} )?by )\*{0,2}${VALUE}`,
  ),
  accept(candidate) {
    const { value, before } = candidate;
    const isStated =
      /(?: (?:is|was|ist|lautet|est|es):?|(?:with|user \S+|login|encrypted) password) ['"`]$|\b(?:user|grant|role)\b.* identified .*by ['"]$/i;
    if (candidate.group('quote') && (isStated.test(before) || /IDENTIFIED .*BY .$/.test(before)))
      return isSecretLiteral(value);
    if (/^\d{6,}\W?$/.test(value) && / (?:is|was):? $/.test(before)) return withoutPunctuation(value).length;
    const emphasised = before.endsWith('**') ? value.indexOf('**') : -1;
    return emphasised > 0 ? isEvidentSecret(value.slice(0, emphasised)) && emphasised : evidentLength(candidate);
  },
};

const DESCRIBED_WORDS = 'passwords?|passphrase|passcode|api ?key|(?:access|auth|api) token|secret key';
const DESCRIBED = namedBy(DESCRIBED_WORDS);

/** Further from its name, as in `Password (change it at once): …`, a value must have capitals, small letters and digits. */
const described: Recognizer = {
  regex: /(?<=\s["'`*(]{0,2})[A-Za-z\d][\w!#$%&*+@^?~-]{7,255}(?![\w(/=:]|\.\w)/,
  label: DESCRIBED_WORDS,
  accept(candidate) {
    const value = candidate.value.replace(/\*\*$|\?$/, '');
    if (![/[a-z]/, /[A-Z]/, /\d/].every((sort) => sort.test(value)) || !candidate.follows(DESCRIBED)) return false;
    const isChosen = looksRandom(value) || /[!#$%&*@^]|[b-df-hj-np-tv-z]{5}|[a-z]\d{3,4}$/i.test(value);
    return (
      isChosen &&
      !/pbkdf|hmac|sha\d/i.test(value) &&
      isSecretLiteral(value) &&
      !candidate.follows(ABOUT_A_SECRET) &&
      value.length
    );
  },
};

const flag: Recognizer = {
  regex: anyCase(regex`--[a-z-]{0,24}${NAME} (?!-)${VALUE}`),
  accept: (candidate) => !/^[A-Z]+\W*$/.test(candidate.value) && settingLength(candidate),
};

/** The options that take a password in `curl`, `mysql`, `sshpass`, `docker login` and `redis-cli`. */
const option: Recognizer = {
  regex: regex`(?:-(?:[uU]|-user|-proxy-user|-auth)(?<=\s-[\w-]+)[ =]?["']?[\w.@$\\{}-]{0,64}:|-p(?<=\b(?:mysql\w*|mariadb) [^\n]{0,80} ..|\b(?:mysql\w*|mariadb) ..)["']?|-p(?<=\b(?:sshpass|login|mongo\w*)(?: [^\n]{0,80})? ..) ["']?|-a(?<=\bredis-cli(?: [^\n]{0,80})? ..) ["']?)(?!\/\/)(?<value>[^\s"'\x60]{3,256})`,
  // `docker run -u 1000:1000` and `-u app:app` name a user and a group.
  accept: ({ value, before }) =>
    isSecretLiteral(value) &&
    (!before.endsWith(':') || /\b(?:curl|http|wget)\b/.test(before) || isEvidentSecret(value)),
};

const element: Recognizer = {
  regex: anyCase(
    regex`<(?:[\w:.-]{0,32}${NAME}|\w{1,16} (?:name|key)="[\w.-]{0,48}${NAME}")(?: [^<>]{1,256})?>\s{0,32}(?:<!\[CDATA\[)?(?<value>[^<\s](?:[^<\n]{0,1024}?[^<\s])??)(?=(?:\]\]>)?\s{0,32}<\/)`,
  ),
  accept: ({ value }) => isSecretLiteral(value),
};

const SESSION_COOKIE = /(?:cookie\W[^\n]*|; [\w.-]*(?:session(?: ?id)?|sid)|jsessionid|phpsessid|connect\.sid)=["']?$/;

/** Only `token` is trusted with a short value. Outside quotes it must look random, or it may be a variable. */
function isShortToken(candidate: Candidate): boolean {
  const { value, before } = candidate;
  // A badge's token is made to be published.
  if (!candidate.follows(/(?<!\.svg\?)token\W*$/) || candidate.follows(HARMLESS_TOKEN)) return false;
  return /\d[a-z]|\d{3}/i.test(value) && isEvidentSecret(value) && (looksRandom(value) || /(?:^|["'])$/.test(before));
}

function isRandomCredential(candidate: Candidate): boolean {
  const value = candidate.value.slice(0, 160);
  if (value.length < 16) return isShortToken(candidate);
  if (!/\d/.test(value) || !looksRandom(value) || isPlaceholder(value) || /^\/\w+\//.test(value)) return false;
  if (value.length < 40 && isExpression(value)) return false;
  if (candidate.follows(HARMLESS_TOKEN) || candidate.follows(HARMLESS_KEY)) return false;
  if (!candidate.follows(/key\W*$/) || candidate.follows(ANY_KEY) || candidate.follows(SERVICE_KEY)) return true;
  return /[A-Z]_KEY\W*(?:value\W+)?$/.test((candidate.field ?? '') + candidate.before);
}
const ANY_KEY = regex`(?:${KEY})\W*$`;

const ambiguousSetting: Recognizer = {
  regex: anyCase(regex`${assigned(`(?:${AMBIGUOUS}|secret)`)}\\?["']?${TOKEN}`),
  behind: anyCase(regex`${AMBIGUOUS}|secret`),
  accept: isRandomCredential,
};

const ambiguousFlag: Recognizer = {
  regex: anyCase(regex`--[a-z-]{0,24}(?:token|key) \\?["']?${TOKEN}`),
  accept: isRandomCredential,
};

const SESSION = 'sess|sid|auth|jwt|remember|login|csrf|xsrf';

const cookie: Recognizer = {
  regex: anyCase(
    regex`=(?<=(?:${SESSION})[\w.-]{0,16}.)"?${TOKEN}(?=(?<attribute>; ?(?:path=|domain=|expires=|max-age=|samesite=|httponly|secure))?)`,
  ),
  behind: anyCase(regex`${SESSION}`),
  accept(candidate) {
    const value = candidate.value.slice(0, 160);
    if (candidate.group('attribute')) return /\d/.test(value) && isSecretLiteral(value);
    return value.length >= 16 && candidate.follows(SESSION_COOKIE) && looksRandom(value);
  },
};

const urlPassword: Recognizer = {
  regex: /(?::\/\/[^\s:/@"]{0,128}:|jdbc:oracle:\w{1,8}:[\w$#]{1,128}\/)(?<value>[^\s/"]{1,256})(?=@[\w[/])/,
  accept: ({ value }) => isSecretLiteral(value),
};

/** Go's address of a MySQL server, which has no scheme. */
const dsnPassword: Recognizer = {
  regex: /(?<=[\s"'`=][\w.-]{1,32}:)[^\s"'`]{1,64}(?=@(?:tcp|unix)\()/,
  infix: /@(?:tcp|unix)\(/,
  accept: ({ value }) => isSecretLiteral(value),
};

const authorization: Recognizer = {
  regex:
    /\b(?<scheme>bearer|basic|(?:token|apikey)(?<=authorization["']?[:=,]\W{1,3}\w+)) {1,4}(?<value>[\w+/~-][\w.+/~-]{4,8192}[\w+/~-]={0,2})/i,
  accept(candidate) {
    const value = candidate.value.slice(0, 160);
    if (!isSecretLiteral(value)) return false;
    if (candidate.follows(/authorization\W+\w+ +$/)) return !/^[A-Z]?[a-z]+$/.test(value) || value.length > 14;
    if (candidate.group('scheme')?.toLowerCase() === 'bearer') return value.length >= 12 && isEvidentSecret(value);
    return looksRandom(value) && /^[ -~]{2,}:[ -~]{2,}$/.test(Buffer.from(value, 'base64').toString('latin1'));
  },
};

const field: Recognizer = {
  field: regex`(?:${NAME}|^pass)(?: ?\d| confirm(?:ation)?)?$`,
  regex: /^[\s\S]+/,
  accept: (candidate) =>
    isSecretLiteral(candidate.value) &&
    (!candidate.follows(ABOUT_A_SECRET) || looksRandom(candidate.value.slice(0, 160))),
};

const ambiguousField: Recognizer = {
  field: regex`(?:${AMBIGUOUS})$`,
  regex: regex`^${TOKEN}$`,
  accept: isRandomCredential,
};

export const secretPlaces = [
  setting,
  inExpression,
  argument,
  apart,
  sentence,
  described,
  flag,
  option,
  element,
  ambiguousSetting,
  ambiguousFlag,
  cookie,
  urlPassword,
  dsnPassword,
  authorization,
  field,
  ambiguousField,
];
