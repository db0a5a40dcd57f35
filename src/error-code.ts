/** The system's name for a failure, such as `ENOSPC`. Unlike an error's message, it never quotes input. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}
