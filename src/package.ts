// This package's own files, and the libraries that most gateways never need and so do not wait for at the start.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);

/** By the package's name, which holds wherever the build has put this file. */
export function inPackage(path: string): string {
  return join(dirname(require.resolve('a2a-customs/package.json')), path);
}

/** Gives the function that loads a library at its first use. */
export function onDemand<Library>(name: string): () => Library {
  let library: Library | undefined;
  return () => (library ??= require(name) as Library);
}
