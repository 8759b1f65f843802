import { z } from 'zod';
import type { Users } from '../../accounts/users.ts';
import { BerthError, explain, hasCode } from '../../core/errors.ts';
import { usernameSchema } from '../../core/names.ts';
import { authorize } from '../../policy/capabilities.ts';
import type { BackupDone, Backups } from '../../snapshots/backup/backups.ts';
import type { Recovered, Recovery, Source } from '../../snapshots/backup/recovery.ts';
import type { BackupStatus } from '../../snapshots/backup/status.ts';
import { type Credentials, credentialsSchema, parsePlace } from '../../snapshots/restic/repository.ts';
import type { Round } from '../../snapshots/round.ts';
import type { Snapshots } from '../../snapshots/snapshots.ts';
import type { Audit } from '../../store/audit.ts';
import { EventStream } from '../events.ts';
import { type Progressing, withProgress } from '../progress.ts';
import { type Route, route } from '../route.ts';

interface Parts {
  snapshots: Snapshots;
  backups: Backups;
  recovery: Recovery;
  users: Users;
  audit: Audit;
  status(): BackupStatus;
}

const address = z.string().min(1).max(2048);
const credentials = credentialsSchema.optional();

export const backupBody = z.strictObject({
  to: address.optional().describe('A repository. By default, that of the daily backup.'),
  credentials,
  once: z.boolean().optional().describe('Do not make it the place of the daily backup.'),
  user: z.string().optional().describe('Only this person.'),
});

export const sourceBody = z.strictObject({
  from: address
    .optional()
    .describe("A repository, or `backup` for that of the daily backup. By default, this box's snapshots."),
  credentials,
  recovery_key: z.string().max(200).optional().describe("By default, this box's own."),
});

export const restoreBody = sourceBody.extend({
  backup: z.string().optional().describe('Its id. By default, the last.'),
  user: usernameSchema.optional().describe('Only this person, by the name that they had.'),
  as: usernameSchema.optional().describe('Another name for them.'),
  replace: z.boolean().optional(),
});

export function backupRoutes({ snapshots, backups, recovery, users, audit, status }: Parts): Route[] {
  return [
    route({ method: 'GET', path: '/v1/backup', needs: 'admin', handle: status }),
    route({
      method: 'POST',
      path: '/v1/backup',
      needs: 'admin',
      body: backupBody,
      handle({ principal, body, outgoing, signal }) {
        if (body.to !== undefined) authorize(principal, 'box.copy');
        const to = body.to === undefined ? undefined : parsePlace(body.to, body.credentials);
        const person = body.user === undefined ? undefined : users.get(body.user);
        const onOpen = (): void =>
          audit.record('security.backup_sent', {
            actor: principal.user,
            subject: person,
            details: { to: to?.address },
          });
        return withProgress(new EventStream<Progressing<BackupDone>>(outgoing, signal), (report) =>
          backups.run({ to, once: body.once, person, reason: 'asked', onOpen }, report).catch(withCause),
        );
      },
    }),
    route({
      method: 'DELETE',
      path: '/v1/backup',
      needs: 'box.copy',
      async handle({ principal }) {
        await backups.stop();
        audit.record('security.backups_stopped', { actor: principal.user });
        return status();
      },
    }),
    route({
      method: 'POST',
      path: '/v1/backup/snapshot',
      needs: 'admin',
      handle: ({ outgoing, signal }) =>
        withProgress(new EventStream<Progressing<Round>>(outgoing, signal), (report) =>
          snapshots.takeAll('asked', report).catch(withCause),
        ),
    }),
    route({
      method: 'POST',
      path: '/v1/backup/check',
      needs: 'admin',
      handle: ({ outgoing, signal }) =>
        withProgress(new EventStream<Progressing<{ repository: string }>>(outgoing, signal), (report) =>
          backups.check(report).catch(withCause),
        ),
    }),
    route({
      method: 'POST',
      path: '/v1/backup/key',
      needs: 'box.copy',
      handle({ principal }) {
        audit.record('security.recovery_key_shown', { actor: principal.user });
        return { recovery_key: backups.recoveryKey() };
      },
    }),
    route({
      method: 'POST',
      path: '/v1/backup/list',
      needs: 'box.copy',
      body: sourceBody,
      handle: async ({ body, signal }) => ({
        backups: await recovery.list(sourceOf(body), signal).catch(withCause),
      }),
    }),
    route({
      method: 'POST',
      path: '/v1/backup/restore',
      needs: 'box.copy',
      body: restoreBody,
      endsAccess: true,
      handle({ principal, body, outgoing, signal }) {
        // So that the caller's next request reaches the daemon that starts after a restore, and not this one.
        outgoing.setHeader('connection', 'close');
        return withProgress(new EventStream<Progressing<Recovered>>(outgoing, signal), (report) =>
          recovery
            .run({ ...body, from: undefined, ...sourceOf(body) }, principal.user, report)
            .catch(withCause),
        );
      },
    }),
  ];
}

function sourceOf({
  from,
  credentials,
  recovery_key,
}: {
  from?: string;
  credentials?: Credentials;
  recovery_key?: string;
}): Source {
  return {
    from: from === undefined || from === 'backup' ? from : parsePlace(from, credentials),
    key: recovery_key,
  };
}

/** Only an admin reads this, and restic's own words are what they need. */
function withCause(error: unknown): never {
  throw hasCode(error, 'snapshot_failed') ? new BerthError(error.code, explain(error)) : error;
}
