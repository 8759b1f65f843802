import type { Users } from '../../accounts/users.ts';
import type { DataFolder } from '../../core/data-folder.ts';
import { explain } from '../../core/errors.ts';
import type { Log } from '../../core/log.ts';
import type { Settings } from '../../core/settings.ts';
import type { Disk } from '../../disk/disk.ts';
import { pollForUpdates } from '../../packages/github/poll.ts';
import { GithubTools } from '../../packages/github/tools.ts';
import { Packages } from '../../packages/packages.ts';
import type { OutdatedPackage } from '../../packages/source.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Audit } from '../../store/audit.ts';

interface Given {
  settings: Settings;
  data: DataFolder;
  log: Log;
  audit: Audit;
  users: Users;
  runtime: Runtime;
  disk: Disk;
}

export function assemblePackages(given: Given): { packages: Packages; stopPolling(): Promise<void> } {
  const { settings, data, log, audit, users, runtime } = given;
  const github = new GithubTools({
    folder: data.tools,
    staging: `${data.tools}.work`,
    apiUrl: settings.github_api_url,
    token: settings.github_token,
    log,
  });
  github
    .recover()
    .catch((error: unknown) => log.error({ cause: explain(error) }, "the box's tools cannot be read"));

  function onResult(outdated: OutdatedPackage[]): void {
    for (const { name, latest } of outdated)
      log.info(`${name} ${latest} is out: berth package update github:${name}`);
  }
  return {
    packages: new Packages({
      users,
      audit,
      github,
      roomOf: (id) => given.disk.room(id, 'installs'),
      computerOf: (id) => runtime.computer(id),
      confinementOf: (id) => runtime.confinementOf(id),
    }),
    stopPolling: pollForUpdates(github, { log, onResult }),
  };
}
