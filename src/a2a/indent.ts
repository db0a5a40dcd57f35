const TOKEN = /"(?:[^"\\]|\\.)*"|\[\]|\{\}|[[\]{},:]/g;

/** Lays out compact JSON for a person. It works on the text, so no number is rounded and no key moves. */
export function indentJson(compact: string): string {
  let depth = 0;
  const line = () => `\n${'  '.repeat(depth)}`;
  return compact.replace(TOKEN, (token) => {
    if (token === '{' || token === '[') depth++;
    if (token === '}' || token === ']') depth--;
    if (token === '{' || token === '[' || token === ',') return token + line();
    if (token === '}' || token === ']') return line() + token;
    return token === ':' ? ': ' : token;
  });
}
