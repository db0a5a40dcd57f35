// The console's way to the API. The token stays in this tab, and is sent as a header, so no other site can use it.
import { useCallback, useEffect, useState } from 'preact/hooks';

const KEY = 'customs-token';

export const token = {
  get: () => sessionStorage.getItem(KEY),
  set: (value: string) => sessionStorage.setItem(KEY, value),
  forget() {
    sessionStorage.removeItem(KEY);
    location.reload();
  },
};

/** What an API function of the server gives. */
export type Answer<Handler extends (...given: never[]) => unknown> = Awaited<ReturnType<Handler>>;

export async function ask<Result>(path: string, body?: object, shown = token.get()): Promise<Result> {
  const response = await fetch(`api/${path}`, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${shown}`, 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  }).catch(() => Promise.reject(new Error('The gateway does not answer.')));
  if (response.status === 401 && shown === token.get()) token.forget();
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error.message.replace(/^[A-Z_]+: /, ''));
  return answer;
}

export interface Live<Result> {
  readonly data?: Result;
  readonly error?: string;
  refresh(): void;
}

/** Asks now, and again `every` milliseconds after each answer. */
export function useLive<Result>(path: string, every = 3000): Live<Result> {
  const [state, setState] = useState<Omit<Live<Result>, 'refresh'>>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    let timer: number | undefined;
    let wanted = true;
    const look = async () => {
      const next = await ask<Result>(path).then(
        (data) => ({ data, error: undefined }),
        (error: Error) => ({ error: error.message }),
      );
      if (!wanted) return;
      setState((before) => ({ ...before, ...next }));
      if (every > 0) timer = window.setTimeout(look, every);
    };
    void look();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [path, every, round]);
  return { ...state, refresh: useCallback(() => setRound((before) => before + 1), []) };
}

/** Runs what a button does, and keeps its failure for the page to show. */
export function useAction(): [run: (action: () => Promise<unknown>) => void, error: string | undefined] {
  const [error, setError] = useState<string>();
  const run = (action: () => Promise<unknown>) =>
    action().then(
      () => setError(undefined),
      (failure: Error) => setError(failure.message),
    );
  return [run, error];
}
