// Bundles the web console beside the compiled server, which serves it from there.
import { build } from 'esbuild';

await build({
  entryPoints: ['main.tsx', 'console.css', 'index.html', 'mark.svg'].map((file) => `src/admin/console/${file}`),
  loader: { '.html': 'copy', '.svg': 'copy' },
  outdir: 'dist/admin/console',
  bundle: true,
  minify: true,
  format: 'esm',
  logLevel: 'warning',
});
