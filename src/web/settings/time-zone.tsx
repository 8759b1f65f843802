import type { ReactNode } from 'react';
import { berth, useAction } from '../api.ts';
import { knownZone, useTimeZone } from '../i18n/time-zone.ts';
import { Button } from '../ui/button.tsx';
import { Select } from '../ui/field.tsx';
import { Note } from '../ui/note.tsx';
import { Card, Section } from '../ui/page.tsx';
import styles from './settings.module.css';
import { useSettingsWords } from './words/general.ts';

const BOX = 'box';

export function TimeZone(): ReactNode {
  const words = useSettingsWords();
  const choice = useTimeZone();
  const set = useAction((zone: string) => berth.timeZone.set(zone === BOX ? null : zone));
  if (!choice) return null;
  const { time_zone, chosen, box_time_zone } = choice;
  const names = [...new Set([...Intl.supportedValuesOf('timeZone'), 'UTC', time_zone])].sort();
  const options = Object.fromEntries(names.map((name) => [name, name.replaceAll('_', ' ')]));
  return (
    <Section title={words.zone} description={words.zoneLead}>
      <DeviceZoneOffer />
      <Card>
        <div className={styles.fields}>
          <Select
            label={words.yourZone}
            options={{ [BOX]: words.boxZone(box_time_zone), ...options }}
            value={set.isPending ? set.variables : chosen ? time_zone : BOX}
            onChange={({ target }) => set.mutate(target.value)}
          />
        </div>
      </Card>
    </Section>
  );
}

/** Shown while this device is in another zone than the member's. */
export function DeviceZoneOffer(): ReactNode {
  const words = useSettingsWords();
  const choice = useTimeZone();
  const device = new Intl.DateTimeFormat().resolvedOptions().timeZone;
  const adopt = useAction(() => berth.timeZone.set(device));
  if (!choice || !knownZone(device) || knownZone(choice.time_zone) === knownZone(device)) return null;
  const action = (
    <Button small busy={adopt.isPending} onClick={() => adopt.mutate()}>
      {words.useZone}
    </Button>
  );
  return <Note action={action}>{words.otherZone(choice.time_zone, device)}</Note>;
}
