// The console: sign in, then one page at a time, chosen by the URL's fragment.
import { type FunctionComponent, render } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { statusOf } from '../api/agents.js';
import { type Answer, ask, token, useAction, useLive } from './api.js';
import { Agents } from './pages/agents.js';
import { Chain } from './pages/chain.js';
import { Decisions } from './pages/decisions.js';
import { Holds } from './pages/holds.js';
import { Playground } from './pages/playground.js';
import { Reach } from './pages/reach.js';
import { References } from './pages/references.js';
import { Alert } from './parts.js';

const PAGES: Record<string, FunctionComponent<{ id: string }>> = {
  Decisions,
  Chain,
  Agents,
  Reach,
  Playground,
  Holds,
  References,
};

function Brand() {
  return (
    <div class="brand">
      <img src="mark.svg" alt="" width="28" height="28" />
      Customs
    </div>
  );
}

function SignIn() {
  const [run, error] = useAction();
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const given = String(new FormData(event.target as HTMLFormElement).get('token')).trim();
    run(async () => {
      await ask('me', undefined, given);
      token.set(given);
      location.reload();
    });
  };
  return (
    <main class="sign-in">
      <form class="card" onSubmit={submit}>
        <Brand />
        <label for="token">Admin token, or your reviewer's token</label>
        <input id="token" name="token" type="password" autocomplete="current-password" required />
        <Alert>{error}</Alert>
        <button type="submit" class="primary">
          Sign in
        </button>
      </form>
    </main>
  );
}

function Status() {
  const { data } = useLive<Answer<typeof statusOf>>('status');
  if (!data) return null;
  const down = Object.entries(data.ready).flatMap(([check, holds]) => (holds ? [] : [check]));
  return (
    <>
      <p class="revision">
        Policy <code>{data.revision}</code> · {data.callRules} call rules · {data.flowRules} flow rules
      </p>
      <Alert>{down.length > 0 && `Calls are being refused. Not ready: ${down.join(', ')}.`}</Alert>
      <Alert>
        {data.failedReload && (
          <>
            The last change was not loaded, and this revision stays in force.<pre>{data.failedReload.message}</pre>
          </>
        )}
      </Alert>
    </>
  );
}

function useFragment(): string[] {
  const [fragment, setFragment] = useState(location.hash);
  useEffect(() => addEventListener('hashchange', () => setFragment(location.hash)), []);
  return fragment.slice(1).split('/');
}

function Console() {
  const { data: me, error } = useLive<{ name: string; isAdmin: boolean }>('me', 0);
  const [asked, id = ''] = useFragment();
  if (!me) return <Alert>{error}</Alert>;
  const names = me.isAdmin ? Object.keys(PAGES) : ['Holds'];
  const current = names.find((name) => name.toLowerCase() === asked) ?? names[0] ?? '';
  const Current = PAGES[current] ?? Holds;
  document.title = `${current} · Customs`;
  return (
    <div class="frame">
      <aside>
        <Brand />
        <nav aria-label="Pages">
          {names.map((name) => (
            <a key={name} href={`#${name.toLowerCase()}`} aria-current={name === current ? 'page' : undefined}>
              {name}
            </a>
          ))}
        </nav>
        <button type="button" onClick={token.forget}>
          Sign out {me.isAdmin ? '' : me.name}
        </button>
      </aside>
      <main>
        {me.isAdmin && <Status />}
        <Current key={id} id={id} />
      </main>
    </div>
  );
}

render(token.get() ? <Console /> : <SignIn />, document.body);
