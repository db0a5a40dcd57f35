/** English words that say nothing about anyone. Redacting them would only ruin the text around them. */

function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

/** Grammar, and what records hold in place of a value. */
const FILLER = wordSet(`
  a about above after again against all also am an and any are as at be because been before being below between both but
  by could did does doing down during each few for from further had has have having her here hers him his how i if in
  into is it its just me more most must my n no nor not now of off on once only or other our out over own per please s
  same shall she should some such t than that the their them then there these they this those through to too under
  until up us use very via was we were what when where which while who whom why with would yes yet you your
  active anonymous applicable approved available cancelled closed complete completed data default denied disabled done
  empty enabled error example expired failed false female hidden inactive incorrect invalid known male missing na name
  nil none normal null ok okay open optional patient pending progress provided redacted rejected required reset
  specified success tbd test todo true unavailable unchanged undefined unknown unspecified user valid value
`);

const EVERYDAY = wordSet(`
  account act add address admin age agent ago agreement air amount analysis answer application area ask back bad bank
  best big board body book business buy call can car card care case center centre change check child city claim class
  client clinic code come company condition contact corp corporation cost country customer date day department
  description detail details disease disorder do doctor document east email employee end enter event family far fee file
  find first follow form free full fund general get give go good got great group guest he health hello help high history
  holdings home hospital hour house inc info information insurance issue item job keep key kind know large last let level
  life like limited line list llc long look lot low ltd made main make man manager many may medical medium meeting member
  message money month much need never new next north note notes number office old one order owner page pain part pay
  payment people person phone place plan point policy price problem product program project public put question reason
  record report request result results review right road room run said sales say school search see send service services
  set small so south staff standard start state status street subject summary support syndrome system systems take task
  team tell text thank thanks thing think three time title today top total try two type unit university update want way
  week well west will woman word work world year
  monday tuesday wednesday thursday friday saturday sunday
  january february march april june july august september october november december
`);

/** `word` is in lower case. */
export function isFiller(word: string): boolean {
  return FILLER.has(word);
}

export function isCommonWord(word: string): boolean {
  return FILLER.has(word) || EVERYDAY.has(word);
}
