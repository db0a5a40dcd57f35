// `customs serve`: runs the gateway until it is told to stop.
import type { Command } from 'commander';
import { addCommand, type CommonOptions } from '../command.js';
import { tuneHeap } from '../heap.js';
import { stopSignal } from '../signals.js';

export function register(program: Command): void {
  addCommand(program, 'serve', 'run the gateway').action(async ({ config }: CommonOptions) => {
    tuneHeap();
    // Whoever read the copy of the audit log may go away. The files are the record, so the gateway goes on.
    process.stdout.removeAllListeners('error').on('error', () => {});
    const stopped = stopSignal();
    const starting = import('../../index.js').then(({ startCustoms }) => startCustoms(config));
    process.on('SIGHUP', () => starting.then((customs) => customs.reload()));
    const customs = await starting;
    await stopped;
    await customs.close();
    process.exit();
  });
}
