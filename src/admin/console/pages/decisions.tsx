import { useState } from 'preact/hooks';
import { type AuditRecord, EVENTS, OUTCOMES } from '../../../audit/record.js';
import { useLive } from '../api.js';
import { Badge, Changes, Field, Names, Page, Table, Time, visible } from '../parts.js';

export function Decisions() {
  const [filter, setFilter] = useState({ agent: '', rule: '', outcome: '', event: '' });
  const [isLive, setLive] = useState(true);
  const query = new URLSearchParams(Object.entries(filter).filter(([, value]) => value.trim()));
  const { data, error } = useLive<AuditRecord[]>(`decisions?${query}`, isLive ? 1000 : 0);
  const field = (label: string, key: keyof typeof filter, choices?: readonly string[]) => (
    <Field
      label={label}
      value={filter[key]}
      choices={choices}
      onChange={(value) => setFilter({ ...filter, [key]: value })}
    />
  );
  const pause = (
    <button type="button" onClick={() => setLive(!isLive)}>
      {isLive ? 'Pause' : 'Resume'}
    </button>
  );
  return (
    <Page
      title="Decisions"
      about="The audit log as it is written, newest first. It holds no content."
      actions={pause}
      error={error}
    >
      <search class="fields">
        {field('Agent', 'agent')}
        {field('Rule', 'rule')}
        {field('Outcome', 'outcome', ['', ...OUTCOMES])}
        {field('Event', 'event', ['', ...EVENTS])}
      </search>
      <Records of={data} />
    </Page>
  );
}

export function Records({ of }: { of: readonly AuditRecord[] | undefined }) {
  return (
    <Table heads={['Time', 'Event', 'From', 'To', 'Outcome', 'Rules', 'Changes']} empty="No record matches.">
      {of?.map((record) => (
        <tr key={record.id}>
          <td>
            <a href={`#chain/${record.id}`} aria-label={`The chain of ${record.id}`}>
              <Time at={record.time} />
            </a>
          </td>
          <td>
            {record.event}
            <small>{record.operation}</small>
          </td>
          <td>
            {visible(record.from ?? '')}
            <small>{record.fromTier}</small>
          </td>
          <td>
            {visible(record.to ?? '')}
            <small>{record.toTier}</small>
          </td>
          <td>
            <Badge word={record.outcome}>{record.reason ?? record.outcome}</Badge>
            <small>{visible(record.detail ?? '')}</small>
          </td>
          <td>
            <Names of={record.rules} />
          </td>
          <td>
            <Changes of={record.changes} />
            {record.reported?.map(({ rule, would = [] }) => (
              <small key={rule}>
                {rule} would: {would.join(', ')}
              </small>
            ))}
          </td>
        </tr>
      ))}
    </Table>
  );
}
