import { useState } from 'preact/hooks';
import type { agentsOf } from '../../api/agents.js';
import type { tryMessage } from '../../api/playground.js';
import { type Answer, ask, useAction, useLive } from '../api.js';
import { Badge, Changes, Field, JsonText, Page, Table, visible } from '../parts.js';

type Result = Answer<typeof tryMessage>;

const SAMPLE = 'Refund ana.ruiz@example.com on the card 4111 1111 1111 1111.';

export function Playground() {
  const { data: agents = [], error } = useLive<Answer<typeof agentsOf>>('agents', 0);
  const names = [...agents.map(({ name }) => name), 'anonymous'];
  const [given, setGiven] = useState<{ caller?: string; callee?: string; message: string }>({ message: SAMPLE });
  const outsider = agents.findLast(({ side }) => side === 'external') ?? agents.at(-1);
  const { caller = names[0] ?? '', callee = outsider?.name ?? '', message } = given;
  const [result, setResult] = useState<Result>();
  const [run, failure] = useAction();
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    setResult(undefined);
    run(() => ask<Result>('playground', { caller, callee, message }).then(setResult));
  };
  return (
    <Page
      title="Playground"
      about="Try a message against the policy in force. Nothing is sent or stored."
      error={error ?? failure}
    >
      <form class="fields" onSubmit={submit}>
        <Field label="Caller" value={caller} choices={names} onChange={(caller) => setGiven({ ...given, caller })} />
        <Field label="Callee" value={callee} choices={names} onChange={(callee) => setGiven({ ...given, callee })} />
        <div class="field wide">
          <label for="message">Message, as text or JSON</label>
          <textarea
            id="message"
            rows={3}
            value={message}
            onInput={(event) => setGiven({ ...given, message: event.currentTarget.value })}
          />
        </div>
        <button type="submit" class="primary">
          Try it
        </button>
      </form>
      {result && <Outcome {...result} />}
    </Page>
  );
}

function Outcome({ outcome, refusal, caller, callee, before, after, changes, reported, rules }: Result) {
  const matched = rules.filter(({ result }) => result !== 'unmatched');
  return (
    <>
      <div class="card padded">
        <p role="status">
          <Badge word={outcome}>{refusal?.reason ?? outcome}</Badge> {caller.name} ({caller.tier}) → {callee.name} (
          {callee.tier}){' '}
          {refusal ? (
            `· ${visible(refusal.detail ?? refusal.message)}`
          ) : (
            <small>
              <Changes of={changes} />
            </small>
          )}
          {reported.length > 0 && (
            <small>
              In report mode: <Changes of={reported} />
            </small>
          )}
        </p>
        <div class="beside">
          <JsonText title="Before" text={before} beside={after} />
          {after && <JsonText title="After" text={after} beside={before} />}
        </div>
      </div>
      <Table heads={['Rule', 'Result', 'Why']} empty="The policy has no rules.">
        {[...matched, ...rules.filter((rule) => !matched.includes(rule))].map(({ rule, result, notes }) => (
          <tr key={rule}>
            <th scope="row">{rule}</th>
            <td>
              <Badge word={result} />
            </td>
            <td>{notes.join('; ')}</td>
          </tr>
        ))}
      </Table>
    </>
  );
}
