import type { Finding } from '../../runtime/doctor/findings.ts';
import { type Route, route } from '../route.ts';

export function doctorRoutes(examine: () => Promise<Finding[]>): Route[] {
  // It starts a container, so callers at the same time share one examination.
  let examining: Promise<Finding[]> | undefined;
  return [
    route({
      method: 'POST',
      path: '/v1/doctor',
      needs: 'admin',
      async handle() {
        examining ??= examine().finally(() => {
          examining = undefined;
        });
        return { findings: await examining };
      },
    }),
  ];
}
