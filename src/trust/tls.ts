// An agent's private CAs and our client certificate for it. A file that is wrong is an error now, not at the first call.
import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { createSecureContext, type SecureContext } from 'node:tls';

export interface TlsFiles {
  readonly ca?: string | undefined;
  readonly cert?: string | undefined;
  readonly key?: string | undefined;
}

export function loadSecureContext(files: TlsFiles, dir: string): SecureContext {
  const [ca, cert, key] = [files.ca, files.cert, files.key].map((file) => {
    return file === undefined ? undefined : readFileSync(resolve(dir, file));
  });
  // OpenSSL takes a CA file that holds no certificate without a word, and then trusts nobody.
  if (ca) new X509Certificate(ca);
  return createSecureContext({ ca, cert, key });
}
