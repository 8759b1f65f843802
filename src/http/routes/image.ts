import { BerthError, explain, hasCode } from '../../core/errors.ts';
import type { Images } from '../../runtime/image/images.ts';
import { EventStream } from '../events.ts';
import { type Route, route } from '../route.ts';

export interface ImageStatus {
  image: string;
  state: 'ready' | 'building' | 'missing';
}

export type BuildEvent = { type: 'progress'; message: string } | { type: 'done'; image: string };

export function imageRoutes(images: Images): Route[] {
  /** The build goes on if the caller hangs up. */
  const building = (path: string, build: () => Promise<string>): Route =>
    route({
      method: 'POST',
      path,
      needs: 'admin',
      async handle({ outgoing, signal }) {
        const events = new EventStream<BuildEvent>(outgoing, signal);
        const report = (message: string): void => events.send({ type: 'progress', message });
        images.on('progress', report);
        try {
          return events.end({ type: 'done', image: await build() });
        } catch (error) {
          // Only an admin reads this, and the build's last lines are what they need.
          throw hasCode(error, 'image_unavailable') ? new BerthError(error.code, explain(error)) : error;
        } finally {
          images.off('progress', report);
        }
      },
    });

  return [
    route({
      method: 'GET',
      path: '/v1/image',
      needs: 'admin',
      handle: async (): Promise<ImageStatus> => ({
        state: images.building ? 'building' : (await images.exists()) ? 'ready' : 'missing',
        image: images.tag,
      }),
    }),
    building('/v1/image/build', () => images.ensure()),
    building('/v1/image/refresh', () => images.refresh()),
  ];
}
