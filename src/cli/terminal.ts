/** Text from agents stays text: no control or direction-changing character reaches a terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]|[\p{Bidi_Control}\u2028\u2029]/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
}

export function print(text = ''): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function printError(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** One value a line. The escapes that `printable` adds are JSON's own, so the line parses to the same value. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value));
}

/** Left-aligned columns; the first row is the heading. */
export function printTable(rows: readonly (readonly string[])[]): void {
  for (const line of columns(rows)) print(line);
}

/** One line a row, whatever its cells hold. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map((cell) => printable(cell).replaceAll('\n', '\\n')));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const pad = (cell: string, column: number) => cell.padEnd(widths[column] ?? 0);
  return cells.map((row) => row.map(pad).join('  ').trimEnd());
}
