import { z } from 'zod';
import { LIMITS } from '../../core/limits.ts';
import type { Packages } from '../../packages/packages.ts';
import type { InstalledPackage, Operation } from '../../packages/source.ts';
import { formatSpec, PACKAGE_KINDS, type PackageSpec, parseSpec } from '../../packages/spec.ts';
import type { Principal } from '../../policy/principal.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { EVENTS_TYPE, EventStream } from '../events.ts';
import { like } from '../like-tool.ts';
import { type Route, route } from '../route.ts';

export type PackageVerb = 'install' | 'update' | 'remove' | 'rollback';
/** `update` also takes `{all: true}`. */
export type PackageRequest = { specs: string[] } | { all: true };
/** What is now installed of the specs, so nothing after a `remove`. */
export type PackagesChanged = { packages: InstalledPackage[] };
export type PackageEvent = { type: 'progress'; message: string } | ({ type: 'done' } & PackagesChanged);

const specsSchema = z.array(z.string()).min(1, 'name at least one package').max(LIMITS.specsPerRequest);
const namedSchema = z.strictObject({ specs: specsSchema });
const updateSchema = z
  .strictObject({ specs: specsSchema.optional(), all: z.literal(true).optional() })
  .refine(({ specs, all }) => Boolean(specs) !== Boolean(all), 'give either specs or all');
const kindSchema = z.strictObject({ kind: z.enum(PACKAGE_KINDS).optional() });

/** What a caller needs depends on the kinds that they name, so `Packages` checks it. */
export function packageRoutes(packages: Packages, tools: Pipeline): Route[] {
  const changing = (
    verb: PackageVerb,
    body: z.ZodType<{ specs?: string[] }>,
    change: (principal: Principal, specs: PackageSpec[], operation: Operation) => Promise<InstalledPackage[]>,
  ): Route =>
    route({
      method: 'POST',
      path: `/v1/packages/${verb}`,
      needs: 'identified',
      body,
      async handle(request) {
        const { principal, body, incoming, outgoing, signal } = request;
        const specs = (body.specs ?? []).map(parseSpec);
        // A package's install scripts can run anything.
        tools.permit(principal, like('execute_cmd', request));
        if (!incoming.headers.accept?.includes(EVENTS_TYPE)) {
          return { packages: await change(principal, specs, { signal }) };
        }
        const events = new EventStream<PackageEvent>(outgoing, signal);
        const progress = (message: string): void => events.send({ type: 'progress', message });
        return events.end({ type: 'done', packages: await change(principal, specs, { signal, progress }) });
      },
    });

  return [
    route({
      method: 'GET',
      path: '/v1/packages',
      needs: 'identified',
      query: kindSchema,
      handle: ({ principal, query, signal }) => packages.list(principal, { signal }, query.kind),
    }),
    route({
      method: 'GET',
      path: '/v1/packages/outdated',
      needs: 'identified',
      query: kindSchema,
      handle: async ({ principal, query, signal }) => ({
        packages: await packages.outdated(principal, { signal }, query.kind),
      }),
    }),
    route({
      method: 'GET',
      path: '/v1/packages/runtimes',
      needs: 'namespace.read',
      handle: async ({ principal, signal }) => ({ runtimes: await packages.runtimes(principal, { signal }) }),
    }),
    route({
      method: 'POST',
      path: '/v1/packages/missing',
      needs: 'identified',
      body: namedSchema,
      handle: async ({ principal, body, signal }) => ({
        missing: (await packages.missing(principal, body.specs.map(parseSpec), { signal })).map(formatSpec),
      }),
    }),
    route({
      method: 'GET',
      path: '/v1/packages/releases',
      needs: 'admin',
      query: z.strictObject({ name: z.string() }),
      handle: async ({ principal, query, signal }) => ({
        releases: await packages.releases(principal, query.name, { signal }),
      }),
    }),
    changing('rollback', namedSchema, (...request) => packages.rollback(...request)),
    changing('install', namedSchema, (...request) => packages.install(...request)),
    changing('update', updateSchema, (principal, specs, operation) =>
      specs.length > 0
        ? packages.update(principal, specs, operation)
        : packages.updateAll(principal, operation),
    ),
    changing('remove', namedSchema, (...request) => packages.remove(...request).then(() => [])),
  ];
}
