import { z } from 'zod';
import { authorize, type Capability, can, userOf } from '../../policy/capabilities.ts';
import type { Principal } from '../../policy/principal.ts';
import type { Binaries } from '../../secrets/binaries.ts';
import type { Keyring } from '../../secrets/keyring.ts';
import { grantSchema } from '../../secrets/secret.ts';
import type { Owner, Secrets } from '../../secrets/secrets.ts';
import type { Audit } from '../../store/audit.ts';
import { type Route, route } from '../route.ts';

export function secretRoutes(secrets: Secrets, audit: Audit): Route[] {
  const ownerOf = (principal: Principal): Owner => ({ user: userOf(principal), acting: principal.acting });

  /** Checked here and not by the route, so that the owner can read of the attempt. */
  function personOf(principal: Principal, name: string, attempt: 'reveal' | 'grant'): Owner {
    const { user, acting } = ownerOf(principal);
    const needs: Capability = 'secret.reveal';
    if (!can(principal, needs)) {
      const occurrence = {
        actor: acting ? undefined : user,
        subject: user,
        details: { attempt, name, acting },
      };
      audit.recordRefusal('security.secret_refused', `${user.id} ${attempt}`, occurrence);
    }
    authorize(principal, needs);
    return { user, acting };
  }

  return [
    route({
      method: 'GET',
      path: '/v1/secrets',
      needs: 'namespace.read',
      handle: ({ principal }) => ({ secrets: secrets.list(userOf(principal).id) }),
    }),
    route({
      method: 'PUT',
      path: '/v1/secrets/:name',
      needs: 'secret.set',
      body: z.unknown(),
      handle: ({ principal, params, body }) => secrets.set(ownerOf(principal), params.name, body),
    }),
    route({
      method: 'PATCH',
      path: '/v1/secrets/:name',
      needs: 'secret.set',
      body: grantSchema.partial(),
      handle: ({ principal, params: { name }, body }) =>
        secrets.regrant(personOf(principal, name, 'grant'), name, body),
    }),
    route({
      method: 'POST',
      path: '/v1/secrets/:name/reveal',
      needs: 'secret.set',
      handle: ({ principal, params: { name } }) => secrets.reveal(personOf(principal, name, 'reveal'), name),
    }),
    route({
      method: 'DELETE',
      path: '/v1/secrets/:name',
      needs: 'secret.set',
      handle: ({ principal, params }) => secrets.delete(ownerOf(principal), params.name),
    }),
  ];
}

export function secretAdminRoutes(binaries: Binaries, keyring: Keyring, audit: Audit): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/secret-binaries',
      needs: 'identified',
      handle: () => ({ binaries: binaries.list() }),
    }),
    route({
      method: 'PUT',
      path: '/v1/secret-binaries/:name',
      needs: 'admin',
      body: z.record(z.string(), z.unknown()),
      handle({ principal, params, body }) {
        const binary = binaries.save(params.name, body);
        audit.record('security.secret_binary_set', { actor: principal.user, details: binary });
        return binary;
      },
    }),
    route({
      method: 'DELETE',
      path: '/v1/secret-binaries/:name',
      needs: 'admin',
      handle({ principal, params: { name } }) {
        binaries.delete(name);
        audit.record('security.secret_binary_deleted', { actor: principal.user, details: { name } });
        return { name };
      },
    }),
    route({
      method: 'POST',
      path: '/v1/master-key/rotate',
      needs: 'admin',
      handle({ principal }) {
        const details = keyring.rotate();
        audit.record('security.master_key_rotated', { actor: principal.user, details });
        return details;
      },
    }),
  ];
}
