// Cards on disk, as the `card` commands read and write them.
import { mkdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type JsonObject, plain, stringifyJson } from '../../a2a/json.js';
import { readCardFile } from '../../trust/cards/pins.js';
import { causeOf } from '../../trust/cause.js';
import { CommandFailure, UsageError } from '../command.js';

export function openCard(file: string): JsonObject {
  if (!statSync(file, { throwIfNoEntry: false })) throw new UsageError(`${file}: there is no such file`);
  try {
    return readCardFile(file);
  } catch (error) {
    throw new CommandFailure(`${file}: ${causeOf(error)}`);
  }
}

/** Indented, unless that would alter how a number is written. */
export function formatCard(card: JsonObject): string {
  return plain(card) === card ? JSON.stringify(card, null, 2) : stringifyJson(card);
}

/** A running gateway that reads the file sees all of the old card or all of the new. */
export function saveCard(file: string, card: JsonObject): void {
  const draft = `${file}.${process.pid}`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(draft, `${formatCard(card)}\n`);
  renameSync(draft, file);
}
