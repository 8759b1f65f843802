import { z } from 'zod';
import {
  modelIdSchema,
  modelSchema,
  providerNameSchema,
  providerSchema,
  trialSchema,
} from '../../chat/models/model.ts';
import type { Models } from '../../chat/models/models.ts';
import type { Providers } from '../../chat/models/providers.ts';
import type { Tester } from '../../chat/models/tester.ts';
import type { UsageLedger } from '../../chat/models/usage.ts';
import { DAY_MS, timestamp } from '../../core/time.ts';
import { validate } from '../../core/validate.ts';
import { can, userOf } from '../../policy/capabilities.ts';
import type { Audit } from '../../store/audit.ts';
import { type Route, route } from '../route.ts';

const providerParams = z.object({ name: providerNameSchema });
const modelParams = z.object({ id: modelIdSchema });

export function providerRoutes(providers: Providers, audit: Audit): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/providers',
      needs: 'admin',
      handle: () => ({ providers: providers.list() }),
    }),
    route({
      method: 'PUT',
      path: '/v1/providers/:name',
      needs: 'admin',
      body: providerSchema,
      handle({ principal, params, body }) {
        const provider = providers.put(validate(providerParams, params).name, body);
        audit.record('security.provider_set', { actor: principal.user, details: { ...provider } });
        return provider;
      },
    }),
    route({
      method: 'DELETE',
      path: '/v1/providers/:name',
      needs: 'admin',
      handle({ principal, params }) {
        const { name } = validate(providerParams, params);
        providers.delete(name);
        audit.record('security.provider_deleted', { actor: principal.user, details: { name } });
        return { name };
      },
    }),
  ];
}

/** Not under /v1/models, where chat clients look for the agents. */
export function modelRoutes(models: Models, ledger: UsageLedger, audit: Audit): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/chat/models',
      needs: 'identified',
      handle: () => ({ models: models.list() }),
    }),
    route({
      method: 'PUT',
      path: '/v1/chat/models/:id',
      needs: 'admin',
      body: modelSchema,
      handle({ principal, params, body }) {
        const model = models.put(validate(modelParams, params).id, body);
        const { id, provider, purpose } = model;
        audit.record('security.model_set', { actor: principal.user, details: { id, provider, purpose } });
        return model;
      },
    }),
    route({
      method: 'DELETE',
      path: '/v1/chat/models/:id',
      needs: 'admin',
      handle({ principal, params: { id } }) {
        models.delete(id);
        audit.record('security.model_deleted', { actor: principal.user, details: { id } });
        return { id };
      },
    }),
    route({
      method: 'GET',
      path: '/v1/usage',
      needs: 'identified',
      query: z.strictObject({
        since: z.iso.date().optional().describe('A day, in UTC. Default: 30 days ago.'),
      }),
      handle({ principal, query: { since = timestamp(-30 * DAY_MS).slice(0, 10) } }) {
        return {
          since,
          usage: ledger.totals(since, can(principal, 'admin') ? undefined : userOf(principal).id),
        };
      },
    }),
  ];
}

export function modelTestRoutes(tester: Tester, models: Models): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/providers/:name/models',
      needs: 'admin',
      handle: ({ params, signal }) => tester.list(validate(providerParams, params).name, signal),
    }),
    route({
      method: 'POST',
      path: '/v1/providers/:name/test',
      needs: 'admin',
      body: trialSchema,
      handle: ({ principal, params, body, signal }) =>
        tester.test(validate(providerParams, params).name, body, principal.user?.id, signal),
    }),
    route({
      method: 'POST',
      path: '/v1/chat/models/:id/test',
      needs: 'admin',
      handle({ principal, params, signal }) {
        const model = models.get(params.id);
        return tester.test(model.provider, model, principal.user?.id, signal);
      },
    }),
  ];
}
