import type { TimeZoneChoice } from '../accounts/time-zones.ts';
import type { Schedule, ScheduleInput, ScheduleRun } from '../schedules/schedule.ts';
import { path, type Transport } from './transport.ts';

export function schedulesApi(http: Transport) {
  return {
    timeZone: {
      get: () => http.json<TimeZoneChoice>('GET', '/v1/me/time-zone'),
      /** Null goes back to the box's. */
      set: (time_zone: string | null) =>
        http.json<TimeZoneChoice>('PUT', '/v1/me/time-zone', { json: { time_zone } }),
    },

    schedules: {
      list: () => http.json<{ schedules: Schedule[]; time_zone: string }>('GET', '/v1/schedules'),
      create: (json: ScheduleInput) => http.json<Schedule>('POST', '/v1/schedules', { json }),
      get: (id: string) => http.json<Schedule>('GET', path`/v1/schedules/${id}`),
      update: (id: string, json: ScheduleInput) =>
        http.json<Schedule>('PATCH', path`/v1/schedules/${id}`, { json }),
      delete: (id: string) => http.json<{ id: string }>('DELETE', path`/v1/schedules/${id}`),
      /** The newest first. */
      runs: (id: string) => http.json<{ runs: ScheduleRun[] }>('GET', path`/v1/schedules/${id}/runs`),
      /** Resolves once it has begun. */
      run: (id: string) => http.json<ScheduleRun>('POST', path`/v1/schedules/${id}/runs`),
      stop: (id: string) => http.json<Schedule>('POST', path`/v1/schedules/${id}/stop`),
    },
  };
}
