// The second half of the build, after tsc.
import { rmSync } from 'node:fs';
import { build } from 'esbuild';

const common = { bundle: true, format: 'esm', logLevel: 'warning' };

// The web console, which the admin listener serves.
await build({
  ...common,
  entryPoints: ['main.tsx', 'console.css', 'index.html', 'mark.svg'].map((file) => `src/admin/console/${file}`),
  loader: { '.html': 'copy', '.svg': 'copy' },
  outdir: 'dist/admin/console',
  minify: true,
});

// The gateway, as a few files in place of hundreds, each of which would delay its start. Dependencies stay outside,
// so that updating one takes effect.
rmSync('dist/chunks', { recursive: true, force: true });
await build({
  ...common,
  entryPoints: ['src/index.ts'],
  platform: 'node',
  packages: 'external',
  splitting: true,
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
});
