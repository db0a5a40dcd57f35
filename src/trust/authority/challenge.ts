/** A `www-authenticate` header (RFC 6750, section 3). Whatever a value holds, it stays inside its quotes. */
export function bearerChallenge(parameters: Readonly<Record<string, string | undefined>>): Record<string, string> {
  const pairs = Object.entries({ realm: 'a2a-customs', ...parameters }).flatMap(([name, value]) => {
    return value === undefined ? [] : `${name}="${value.replace(/[^\x20\x21\x23-\x5b\x5d-\x7e]/g, '?')}"`;
  });
  return { 'www-authenticate': `Bearer ${pairs.join(', ')}` };
}
