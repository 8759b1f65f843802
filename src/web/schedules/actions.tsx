import { CirclePlay, Pause, Pencil, Play, Square, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import type { Schedule } from '../../schedules/schedule.ts';
import { berth, useAction } from '../api.ts';
import { useCommon } from '../i18n/common.ts';
import { useSession } from '../session.tsx';
import { Button } from '../ui/button.tsx';
import { confirm } from '../ui/confirm.tsx';
import { Actions } from '../ui/menu.tsx';
import { ScheduleDialog } from './dialog.tsx';
import { isGoing } from './parts.tsx';
import { useScheduleWords } from './words.ts';

/** On the schedule's `ownPage`, running it has a button. */
export function ScheduleActions({ schedule, ownPage }: { schedule: Schedule; ownPage?: boolean }): ReactNode {
  const [words, common] = [useScheduleWords(), useCommon()];
  const { id, name, state, time_zone } = schedule;
  const [, navigate] = useLocation();
  const [editing, setEditing] = useState(false);
  const going = isGoing(schedule);
  const toggle = useAction<void, unknown>(() => (going ? berth.schedules.stop(id) : berth.schedules.run(id)));
  const pause = useAction((paused: boolean) => berth.schedules.update(id, { paused }));
  const askToDelete = (): void =>
    confirm({
      title: words.deleteNamed(name),
      description: words.deleteLead,
      submit: common.delete,
      danger: true,
      async action() {
        await berth.schedules.delete(id);
        if (ownPage) navigate('/schedules', { replace: true });
      },
    });
  const run = {
    label: going ? words.stop : words.runNow,
    icon: going ? Square : Play,
    onSelect: () => toggle.mutate(),
  };
  if (!useSession().canWrite) return null;
  return (
    <>
      {ownPage && (
        <Button icon={run.icon} busy={toggle.isPending} onClick={run.onSelect}>
          {run.label}
        </Button>
      )}
      <Actions
        name={name}
        items={[
          !ownPage && run,
          { label: common.edit, icon: Pencil, onSelect: () => setEditing(true) },
          state === 'active' && { label: words.pause, icon: Pause, onSelect: () => pause.mutate(true) },
          state === 'paused' && {
            label: words.resume,
            icon: CirclePlay,
            onSelect: () => pause.mutate(false),
          },
          { label: common.delete, icon: Trash2, danger: true, onSelect: askToDelete },
        ]}
      />
      {editing && <ScheduleDialog start={schedule} zone={time_zone} onClose={() => setEditing(false)} />}
    </>
  );
}
