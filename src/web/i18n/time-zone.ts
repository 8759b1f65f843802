import { useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import type { TimeZoneChoice } from '../../accounts/time-zones.ts';
import { berth } from '../api.ts';
import { attempt, createStore } from '../store.ts';

/** The zone that times are shown in. It is the device's until the member has chosen one. */
export const shownZone = createStore<string | undefined>(undefined);

export function useTimeZone(): TimeZoneChoice | undefined {
  const { data } = useQuery({ queryKey: ['time-zone'], queryFn: () => berth.timeZone.get() });
  const chosen = data && (data.chosen ? data.time_zone : null);
  useEffect(() => {
    if (chosen !== undefined) shownZone.set(chosen ?? undefined);
  }, [chosen]);
  return data;
}

/** This browser's own name for a zone, if it has one. */
export function knownZone(timeZone: string | undefined): string | undefined {
  return timeZone && attempt(() => new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone);
}
