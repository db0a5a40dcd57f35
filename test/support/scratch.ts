import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Gives the whole test run one scratch folder, and removes it afterwards. */
export default function setup() {
  const dir = mkdtempSync(join(tmpdir(), 'customs-test-'));
  process.env.CUSTOMS_TEST_DIR = dir;
  return () => rmSync(dir, { recursive: true, force: true });
}
