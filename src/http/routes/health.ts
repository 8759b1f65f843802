import { BerthError } from '../../core/errors.ts';
import { VERSION } from '../../core/package.ts';
import type { Images } from '../../runtime/image/images.ts';
import { type Route, route } from '../route.ts';

export function healthRoutes(images: Images): Route[] {
  // This route needs no key, so its callers share one question to the engine.
  let asking: Promise<boolean> | undefined;
  return [
    route({
      method: 'GET',
      path: '/healthz',
      needs: 'nothing',
      probe: true,
      handle: () => ({ status: 'ok', version: VERSION }),
    }),
    route({
      method: 'GET',
      path: '/readyz',
      needs: 'nothing',
      probe: true,
      async handle() {
        asking ??= images.canRun().finally(() => {
          asking = undefined;
        });
        if (await asking) return { status: 'ready' };
        const state = images.building ? 'is being built' : 'is missing; `berth image build` builds it';
        throw new BerthError('image_unavailable', `The container image ${state}.`);
      },
    }),
  ];
}
