import type { DataFolder } from '../../core/data-folder.ts';
import type { Settings } from '../../core/settings.ts';
import type { Route } from '../../http/route.ts';
import { secretAdminRoutes, secretRoutes } from '../../http/routes/secrets.ts';
import { Scrubbing } from '../../policy/scrub-output.ts';
import type { Sandboxes } from '../../runtime/sandboxes.ts';
import { Binaries } from '../../secrets/binaries.ts';
import { Keyring } from '../../secrets/keyring.ts';
import { type KeySource, keySource } from '../../secrets/master-key.ts';
import { SecretRunner } from '../../secrets/runner.ts';
import { Secrets } from '../../secrets/secrets.ts';
import { type Holdings, Vault } from '../../secrets/vault.ts';
import type { Audit } from '../../store/audit.ts';
import type { Database } from '../../store/database.ts';
import type { Services } from '../../tools/tool.ts';

interface Given {
  db: Database;
  data: DataFolder;
  settings: Settings;
  audit: Audit;
  sandboxes: Sandboxes;
}

export interface Keeping {
  keyring: Keyring;
  masterKeys: KeySource;
  holdingsOf(userId: string): Holdings;
  onChange(listener: (userId: string, name: string) => void): void;
  services: Pick<Services, 'secrets' | 'scrubbing'>;
  routes: Route[];
  /** For a user who is deleted. */
  release(userId: string): void;
}

export function assembleSecrets({ db, data, settings, audit, sandboxes }: Given): Keeping {
  const masterKeys = keySource(settings.master_key, settings.master_key_file ?? data.masterKeyFile);
  const keyring = new Keyring(db, masterKeys);
  const vault = new Vault(db, keyring.sealer('secrets'));
  const binaries = new Binaries(db);
  const runner = new SecretRunner({ vault, binaries, audit, sandboxes });
  const secrets = new Secrets(vault, binaries, audit);
  secrets.on('changed', (userId, name) => runner.endRunsWith(userId, name));
  const scrubbing = new Scrubbing((userId) => vault.of(userId), settings.scrub_addresses);
  return {
    keyring,
    masterKeys,
    holdingsOf: (userId) => vault.of(userId),
    onChange: (listener) => secrets.on('changed', listener),
    services: { secrets: runner, scrubbing },
    routes: [...secretRoutes(secrets, audit), ...secretAdminRoutes(binaries, keyring, audit)],
    release(userId) {
      vault.release(userId);
      scrubbing.release(userId);
    },
  };
}
