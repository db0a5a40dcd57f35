import { whyUnreadable } from '../config/text-file.js';
import { Refusal } from '../refusal.js';

/** Why a card, a key or a certificate could not be had, for the operator. */
export function causeOf(error: unknown): string {
  if (error instanceof Refusal) return error.detail ?? error.message;
  return error instanceof Error && !('syscall' in error) ? error.message : whyUnreadable(error);
}
