import type { Command } from 'commander';
import { inspect } from '../card/inspect.js';
import { keygen } from '../card/keygen.js';
import { pin } from '../card/pin.js';
import { sign } from '../card/sign.js';
import { addCommand, addDataCommand } from '../command.js';

export function register(program: Command): void {
  const card = program.command('card').description('inspect, pin and sign agent cards');
  addDataCommand(card, 'inspect <file-or-url>', "show a card's evidence, tier and faults")
    .option('--origin <url>', 'judge a file as if it were served from here')
    .option('--agent <name>', 'judge it as the card of this listed agent')
    .action(inspect);
  addDataCommand(card, 'pin <agent>', "save an agent's live card as its pin").action(pin);
  addCommand(card, 'sign <file>', 'print a card with signatures')
    .option('--key <file>', "a private key, as PEM or JWK (default: the gateway's)")
    .option('--keep', 'keep the signatures that the card has')
    .option('-o, --out <file>', 'write the card here')
    .action(sign);
  addCommand(card, 'keygen <key-file>', 'write a new private key, and print its public half as a JWKS')
    .option('--jwks <file>', 'write the JWKS here')
    .action(keygen);
}
