// The pieces that pages are made of. Everything is rendered as text: nothing here, or in a page, sets HTML.
import type { ComponentChildren } from 'preact';
import { indentJson } from '../../a2a/indent.js';
import type { Change } from '../../change.js';

interface Children {
  readonly children?: ComponentChildren;
}

/** Characters that would hide or reorder the text around them are spelt out. */
export function visible(text: string): string {
  const spell = (character: string) => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  return text.replace(/[^\P{Cc}\n]|[\p{Bidi_Control}\u200b\u2060\ufeff\u{e0000}-\u{e007f}]/gu, spell);
}

export function Page(props: Children & { title: string; about: string; actions?: ComponentChildren; error?: string }) {
  return (
    <>
      <header class="page">
        <div>
          <h1>{props.title}</h1>
          <p>{props.about}</p>
        </div>
        {props.actions}
      </header>
      <Alert>{props.error}</Alert>
      {props.children}
    </>
  );
}

export function Alert({ children }: Children) {
  return children ? (
    <div class="alert" role="alert">
      {children}
    </div>
  ) : null;
}

export function Table(props: { heads: readonly string[]; empty: string; children: ComponentChildren[] | undefined }) {
  if (!props.children) return null;
  if (props.children.length === 0) return <p class="card empty">{props.empty}</p>;
  return (
    <div class="card scroll">
      <table>
        <thead>
          <tr>
            {props.heads.map((head) => (
              <th key={head} scope="col">
                {head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{props.children}</tbody>
      </table>
    </div>
  );
}

const TONES = {
  good: ['allowed', 'live', 'sent', 'applied', 'extended'],
  bad: ['refused', 'failed', 'rejected', 'revoked', 'unknown', 'untrusted'],
  warn: ['held', 'waiting', 'sending', 'approved', 'reported', 'lifted'],
};

export function toneOf(word: string): string {
  return Object.entries(TONES).find(([, words]) => words.includes(word))?.[0] ?? 'plain';
}

export function Badge({ word, children = word }: Children & { word: string }) {
  return <span class={`badge ${toneOf(word)}`}>{children}</span>;
}

export function Names({ of }: { of: readonly string[] }) {
  return (
    <span class="names">
      {of.map((name) => (
        <code key={name}>{visible(name)}</code>
      ))}
    </span>
  );
}

export function Changes({ of }: { of: readonly Pick<Change, 'action' | 'kind' | 'count'>[] }) {
  const totals = new Map<string, number>();
  for (const { action, kind, count } of of)
    totals.set(`${action} ${kind}`, (totals.get(`${action} ${kind}`) ?? 0) + count);
  return <span>{[...totals].map(([what, count]) => (count > 1 ? `${what} ×${count}` : what)).join(', ')}</span>;
}

export function Time({ at }: { at: string }) {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  return (
    <time dateTime={at} title={at}>
      {isToday ? date.toLocaleTimeString('en-GB') : date.toLocaleString('en-GB')}
    </time>
  );
}

/** Lines that `beside` does not have are marked. */
export function JsonText({ title, text, beside }: { title: string; text: string; beside?: string }) {
  const lines = (json: string) => visible(indentJson(json)).split('\n');
  const bare = (line: string) => line.replace(/,$/, '');
  const others = beside === undefined ? undefined : new Set(lines(beside).map(bare));
  return (
    <section class="json" aria-label={title}>
      <h3>{title}</h3>
      <pre>
        {lines(text).map((line) => (!others || others.has(bare(line)) ? `${line}\n` : <mark>{`${line}\n`}</mark>))}
      </pre>
    </section>
  );
}

interface FieldProps {
  readonly label: string;
  readonly value: string;
  readonly choices?: readonly string[];
  onChange(value: string): void;
}

export function Field({ label, value, choices, onChange }: FieldProps) {
  const id = `field-${label.replaceAll(' ', '-')}`;
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {choices ? (
        <select id={id} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
          {choices.map((choice) => (
            <option key={choice} value={choice}>
              {visible(choice) || 'any'}
            </option>
          ))}
        </select>
      ) : (
        <input id={id} value={value} spellcheck={false} onInput={(event) => onChange(event.currentTarget.value)} />
      )}
    </div>
  );
}
