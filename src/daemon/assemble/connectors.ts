import type { Users } from '../../accounts/users.ts';
import { Connectors } from '../../connectors/connectors.ts';
import { ConnectorRecords } from '../../connectors/records.ts';
import { Sessions } from '../../connectors/sessions.ts';
import type { Packages } from '../../packages/packages.ts';
import type { Policy } from '../../policy/policy.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Audit } from '../../store/audit.ts';
import type { Database } from '../../store/database.ts';
import type { Fetcher } from '../../tools/fetch/fetcher.ts';
import type { Keeping } from './secrets.ts';

interface Given {
  db: Database;
  audit: Audit;
  users: Users;
  policy: Policy;
  runtime: Runtime;
  packages: Packages;
  fetcher: Fetcher;
  secrets: Keeping;
}

interface Connecting {
  connectors: Connectors;
  /** For a user whose reach has shrunk. */
  disconnect(userId: string): void;
  /** For a user who is deleted. */
  release(userId: string): void;
  close(): void;
}

export function assembleConnectors(given: Given): Connecting {
  const { db, audit, users, policy, runtime, packages, fetcher, secrets } = given;
  const records = new ConnectorRecords(db, secrets.keyring.sealer('connectors'));
  const sessions = new Sessions({
    records,
    packages,
    computerOf: (id) => runtime.computer(id),
    holdingsOf: secrets.holdingsOf,
    wayFor: (user) => ({
      resolve: (url, signal) => fetcher.resolve(user, url, signal),
      trust: fetcher.authorities(),
    }),
    scrubberFor(user) {
      // Read again, since a session outlasts a change of group.
      const reader = { user, group: policy.groupOf(users.byId(user.id) ?? user) };
      return (text) => secrets.services.scrubbing.text(reader, text);
    },
  });
  secrets.onChange((userId, name) =>
    sessions.end((id, { needs }) => id === userId && needs.includes(name) && `Your ${name} changed.`),
  );
  return {
    connectors: new Connectors({ records, sessions, policy, audit, users }),
    disconnect: (userId) =>
      sessions.end((id, { kind }) => id === userId && kind === 'remote' && 'Your network access changed.'),
    release: (userId) => records.release(userId),
    close: () => sessions.end(() => 'Berth is shutting down.'),
  };
}
