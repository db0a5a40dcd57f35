/** The least CPU time, in seconds, that `work` takes in a few runs. */
export function cpuSeconds(work: () => unknown, runs = 3): number {
  const times = Array.from({ length: runs }, () => {
    const start = process.cpuUsage();
    work();
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1e6;
  });
  return Math.min(...times);
}

/** `unit`, repeated to `length` characters, as one flat string like those that come out of a parser. */
export function filled(unit: string, length: number): string {
  return JSON.parse(JSON.stringify(unit.repeat(Math.ceil(length / unit.length)).slice(0, length)));
}
