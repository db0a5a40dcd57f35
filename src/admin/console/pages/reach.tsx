import { useState } from 'preact/hooks';
import { PERMISSIONS } from '../../../a2a/protocol.js';
import type { matrixOf } from '../../api/agents.js';
import { type Answer, useLive } from '../api.js';
import { Names, Page, Table } from '../parts.js';

type Cell = Answer<typeof matrixOf>['rows'][number]['cells'][number];

function describe({ allows, depends, held }: Cell): [tone: string, words: string] {
  const permissions = allows.length === PERMISSIONS.length ? 'all' : allows.join(', ');
  if (allows.length === 0) return depends ? ['warn', 'on a condition'] : ['plain', 'no'];
  if (held) return ['warn', `${permissions}; sends wait`];
  return ['good', depends ? `${permissions} *` : permissions];
}

export function Reach() {
  const { data, error } = useLive<Answer<typeof matrixOf>>('matrix');
  const [chosen, choose] = useState<{ pair: string; cell: Cell }>();
  const about = 'Who may call whom, with the tiers of this moment. * means that a condition can decide otherwise.';
  return (
    <Page title="Reach" about={about} error={error}>
      <Table heads={['Caller', ...(data?.callees.map(({ name }) => `→ ${name}`) ?? [])]} empty="">
        {data?.rows.map(({ caller, cells }) => (
          <tr key={caller.name}>
            <th scope="row">
              {caller.name}
              <small>{caller.tier}</small>
            </th>
            {cells.map((cell, at) => {
              const [tone, words] = describe(cell);
              const pair = `${caller.name} → ${data.callees[at]?.name}`;
              return (
                <td key={pair}>
                  <button
                    type="button"
                    class={`cell ${tone}`}
                    aria-label={`${pair}: ${words}`}
                    onClick={() => choose({ pair, cell })}
                  >
                    {words}
                  </button>
                </td>
              );
            })}
          </tr>
        ))}
      </Table>
      <section aria-live="polite">
        {chosen && (
          <div class="card padded">
            <h2>{chosen.pair}</h2>
            <dl>
              <dt>Call rules</dt>
              <dd>{chosen.cell.calls.length > 0 ? <Names of={chosen.cell.calls} /> : 'none matches'}</dd>
              <dt>Flow rules</dt>
              <dd>{chosen.cell.flows.length > 0 ? <Names of={chosen.cell.flows} /> : 'none matches'}</dd>
            </dl>
          </div>
        )}
      </section>
    </Page>
  );
}
