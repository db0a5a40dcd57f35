// Results as Markdown tables, and the headline as a chart.
export type Cell = string | number;

export function figure(value: number): string {
  const digits = Math.abs(value) >= 100 ? 0 : Math.abs(value) >= 10 ? 1 : 2;
  return value.toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

export function printTable(title: string, head: readonly string[], rows: readonly (readonly Cell[])[]): void {
  const line = (cells: readonly Cell[]) =>
    `| ${cells.map((cell) => (typeof cell === 'number' ? figure(cell) : cell)).join(' | ')} |`;
  const rule = `|---|${'--:|'.repeat(head.length - 1)}`;
  console.log([`### ${title}`, '', line(head), rule, ...rows.map(line), ''].join('\n'));
}

export interface Bar {
  readonly name: string;
  readonly value: number;
  readonly isOurs: boolean;
}

const [WIDTH, LABELS, ROW, TOP] = [760, 220, 34, 58];

export function chart(title: string, bars: readonly Bar[]): string {
  const scale = (WIDTH - LABELS - 90) / Math.max(...bars.map(({ value }) => value));
  const rows = bars.map(({ name, value, isOurs }, index) => {
    const [y, width] = [TOP + index * ROW, Math.round(value * scale)];
    return `  <text x="${LABELS - 12}" y="${y + 16}" text-anchor="end">${name}</text>
  <rect x="${LABELS}" y="${y}" width="${width}" height="22" rx="3" fill="${isOurs ? '#0f766e' : '#a8b1bd'}"/>
  <text x="${LABELS + width + 8}" y="${y + 16}">${figure(value)}</text>`;
  });
  const height = TOP + bars.length * ROW + 10;
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" role="img" font-family="system-ui, sans-serif" font-size="14" fill="#1f2937">
  <title>${title}</title>
  <rect width="100%" height="100%" rx="6" fill="#fff"/>
  <text x="20" y="32" font-size="15" font-weight="600">${title}</text>
${rows.join('\n')}
</svg>
`;
}
