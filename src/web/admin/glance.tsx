import { useQuery } from '@tanstack/react-query';
import { Gauge } from 'lucide-react';
import type { ReactNode } from 'react';
import { berth } from '../api.ts';
import { useFormat } from '../i18n/format.ts';
import { List, Row } from '../ui/list.tsx';
import { Badge } from '../ui/note.tsx';
import { FindingRow } from './finding.tsx';
import { useGlanceWords } from './glance-words.ts';

const POLL_MS = 30_000;

/** What `berth status` shows. The page below says so if Berth does not answer. */
export function Glance(): ReactNode {
  const words = useGlanceWords();
  const format = useFormat();
  const { data } = useQuery({
    queryKey: ['status'],
    queryFn: () => berth.status(),
    refetchInterval: POLL_MS,
  });
  if (!data) return <List>{[<Row key="box" icon={Gauge} title="Berth" detail={'\u00a0'} />]}</List>;
  const { attention, version, computers, disk, memory, started_at } = data;
  const facts = [
    words.awake(computers.awake, data.users.active),
    words.disk(format.bytes(disk.free_bytes)),
    words.memory(format.bytes(memory.free_bytes)),
    words.started(format.moment(started_at)),
  ];
  return (
    <List>
      {[
        ...attention.map((finding) => <FindingRow key={finding.name} {...finding} />),
        <Row
          key="box"
          icon={Gauge}
          title={`Berth ${version}`}
          badges={attention.length === 0 && <Badge tone="good">{words.fine}</Badge>}
          detail={facts.join(' · ')}
        />,
      ]}
    </List>
  );
}
