import type { Command } from 'commander';

export interface CommonOptions {
  readonly config: string;
  readonly json?: boolean;
}

/** The call is wrong: exit 2. */
export class UsageError extends Error {}

/** The thing checked is wrong: exit 1. */
export class CommandFailure extends Error {}

/** Adds a command that takes `--config`. */
export function addCommand(parent: Command, nameAndArguments: string, description: string): Command {
  return parent
    .command(nameAndArguments)
    .description(description)
    .option('-c, --config <file>', 'the configuration file', './customs.yaml');
}

/** Adds a command that takes `--config` and prints data, so it also takes `--json`. */
export function addDataCommand(parent: Command, nameAndArguments: string, description: string): Command {
  return addCommand(parent, nameAndArguments, description).option('--json', 'print JSON');
}
