import { useState } from 'preact/hooks';
import type { referencesOf } from '../../api/references.js';
import { type Answer, ask, useAction, useLive } from '../api.js';
import { Badge, Field, Page, Table, Time, visible } from '../parts.js';

export function References() {
  const [to, setTo] = useState('');
  const [which, setWhich] = useState('live');
  const query = new URLSearchParams({ all: String(which === 'all'), ...(to.trim() && { to: to.trim() }) });
  const { data, error, refresh } = useLive<Answer<typeof referencesOf>>(`refs?${query}`);
  const [run, failure] = useAction();
  const revoke = (id: string) => {
    if (confirm('Revoke this reference, and delete its content?')) run(() => ask('refs/revoke', { id }).then(refresh));
  };
  return (
    <Page title="References" about="Content that waits at the gateway for its recipient." error={error ?? failure}>
      <search class="fields">
        <Field label="Recipient" value={to} onChange={setTo} />
        <Field label="Show" value={which} choices={['live', 'all']} onChange={setWhich} />
      </search>
      <Table
        heads={['Reference', 'State', 'From', 'To', 'Bytes', 'Reads', 'Expires', 'Action']}
        empty="No reference matches."
      >
        {data?.map(({ id, state, from, to, size, read, reads, expires = '', rule, root }) => (
          <tr key={id}>
            <th scope="row">
              {root ? <a href={`#chain/${root}`}>{id.slice(0, 16)}</a> : id.slice(0, 16)}
              <small>{rule}</small>
            </th>
            <td>
              <Badge word={state} />
            </td>
            <td>{visible(from)}</td>
            <td>{visible(to)}</td>
            <td>{size.toLocaleString('en-GB')}</td>
            <td>{reads === undefined ? read : `${read} of ${reads}`}</td>
            <td>
              <Time at={expires} />
            </td>
            <td>
              {(state === 'live' || state === 'spent') && (
                <button type="button" class="danger" aria-label={`Revoke ${id}`} onClick={() => revoke(id)}>
                  Revoke
                </button>
              )}
            </td>
          </tr>
        ))}
      </Table>
    </Page>
  );
}
