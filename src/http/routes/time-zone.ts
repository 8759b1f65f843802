import { z } from 'zod';
import type { TimeZones } from '../../accounts/time-zones.ts';
import { zoneSchema } from '../../core/zones.ts';
import { userOf } from '../../policy/capabilities.ts';
import type { Placement } from '../../tools/placement.ts';
import { originOf } from '../origin.ts';
import { type Route, route } from '../route.ts';

export function timeZoneRoutes(timeZones: TimeZones, placement: Placement): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/me/time-zone',
      needs: 'namespace.read',
      handle: ({ principal }) => timeZones.choiceOf(userOf(principal).id),
    }),
    route({
      method: 'PUT',
      path: '/v1/me/time-zone',
      // A viewer reads times too.
      needs: 'namespace.read',
      body: z.strictObject({
        time_zone: zoneSchema.nullable().describe("An IANA name, or null for the box's."),
      }),
      handle({ principal, body, incoming }) {
        placement.requireOwn(originOf(incoming));
        return timeZones.set(userOf(principal).id, body.time_zone);
      },
    }),
  ];
}
