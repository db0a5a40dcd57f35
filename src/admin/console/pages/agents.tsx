import type { agentsOf } from '../../api/agents.js';
import { type Answer, ask, useAction, useLive } from '../api.js';
import { Badge, Names, Page, Table, Time, visible } from '../parts.js';

export function Agents() {
  const { data, error, refresh } = useLive<Answer<typeof agentsOf>>('agents');
  const [run, failure] = useAction();
  const fetchCards = (
    <button type="button" onClick={() => run(() => ask('agents/refresh', {}).then(refresh))}>
      Fetch cards now
    </button>
  );
  return (
    <Page
      title="Agents"
      about="Each agent's tier, and the evidence that earned it."
      actions={fetchCards}
      error={error ?? failure}
    >
      <Table heads={['Agent', 'Side', 'Tier', 'Evidence', 'Card', 'Labels']} empty="customs.yaml lists no agent.">
        {data?.map((agent) => (
          <tr key={agent.name}>
            <th scope="row">
              {agent.name}
              <small>{agent.origin ?? 'only calls'}</small>
            </th>
            <td>{agent.side}</td>
            <td>
              <Badge word={agent.tier} />
              {agent.expect && agent.expect !== agent.tier && <small class="bad">expected to be {agent.expect}</small>}
            </td>
            <td>
              {agent.because}
              {[agent.failure ?? [], agent.doubts].flat().map((doubt) => (
                <small key={doubt} class="bad">
                  {visible(doubt)}
                </small>
              ))}
              {agent.warnings.map((warning) => (
                <small key={warning}>{visible(warning)}</small>
              ))}
            </td>
            <td>
              {visible(agent.card?.name ?? '')}
              {agent.fetchedAt && (
                <small>
                  fetched <Time at={agent.fetchedAt} />
                </small>
              )}
            </td>
            <td>
              <Names of={Object.entries(agent.labels).map((label) => label.join('='))} />
            </td>
          </tr>
        ))}
      </Table>
    </Page>
  );
}
