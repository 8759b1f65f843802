import { useQuery } from '@tanstack/react-query';
import { CalendarClock, MessageCircle, Plus, SquareTerminal } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { berth } from '../api.ts';
import { useSession } from '../session.tsx';
import { DeviceZoneOffer } from '../settings/time-zone.tsx';
import { useShellWords } from '../shell/words.ts';
import { Button } from '../ui/button.tsx';
import { List, Row } from '../ui/list.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Empty, Page } from '../ui/page.tsx';
import { ScheduleActions } from './actions.tsx';
import { ScheduleDialog } from './dialog.tsx';
import { Badges, pollFor, Timing } from './parts.tsx';
import { useScheduleWords } from './words.ts';

export function ScheduleList(): ReactNode {
  const [words, { schedules: title }] = [useScheduleWords(), useShellWords()];
  const { canWrite } = useSession();
  const [adding, setAdding] = useState(false);
  const query = useQuery({
    queryKey: ['schedules'],
    queryFn: () => berth.schedules.list(),
    refetchInterval: ({ state }) => pollFor(state.data?.schedules ?? []),
  });
  const zone = query.data?.time_zone;
  const add = canWrite && zone && (
    <Button tone="primary" icon={Plus} onClick={() => setAdding(true)}>
      {words.add}
    </Button>
  );
  return (
    <Page title={title} description={zone && words.lead(zone)} actions={add}>
      <DeviceZoneOffer />
      <Loaded query={query}>
        {({ schedules }) => (
          <List empty={<Empty icon={CalendarClock} title={words.none} description={words.noneLead} />}>
            {schedules.map((schedule) => (
              <Row
                key={schedule.id}
                icon={schedule.command === null ? MessageCircle : SquareTerminal}
                title={schedule.name}
                href={`/schedules/${schedule.id}`}
                badges={<Badges schedule={schedule} />}
                detail={<Timing schedule={schedule} />}
              >
                <ScheduleActions schedule={schedule} />
              </Row>
            ))}
          </List>
        )}
      </Loaded>
      {adding && zone && <ScheduleDialog zone={zone} onClose={() => setAdding(false)} />}
    </Page>
  );
}
