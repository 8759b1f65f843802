import { type DataFolder, findDataFolder } from '../core/data-folder.ts';
import { isInNpxCache, packagePath } from '../core/package.ts';
import { shellWord } from '../core/shell.ts';
import type { Daemon } from './daemon.ts';

/** The last thing that a start prints: the address, and commands that work when pasted into a new terminal. */
export function welcome(url: string, data: DataFolder, daemon: Daemon): string {
  const { container } = daemon;
  const [somebody, firstRunLink] = [daemon.someUsername(), daemon.firstRunLink()];
  const installed = programName(packagePath('dist/cli/main.js'), process.env);
  const program = container ? `docker exec ${container} berth` : installed;
  // `docker exec` has the daemon's variables, and a new terminal does not.
  const variables = container ? process.env : { XDG_DATA_HOME: process.env.XDG_DATA_HOME };
  const isDefault = data.root === findDataFolder(undefined, variables).root;
  const berth = isDefault ? program : `${program} --data-dir ${shellWord(data.root)}`;
  const username = somebody ?? 'alice';
  return [
    '',
    `Berth is ready at ${url}`,
    '',
    ...(firstRunLink
      ? ['To make the admin account, open this link. It works once:', `  ${firstRunLink}`, '']
      : []),
    `Try this in another terminal${program.startsWith('npx') ? ', in this folder' : ''}:`,
    ...(somebody === undefined ? [`  ${berth} user add ${username}`] : []),
    `  ${berth} exec --user ${username} -- python3 --version`,
    '',
    ...(daemon.hasModel() ? [] : ['To connect a model for the built-in chat:', `  ${berth} model add`, '']),
  ].join('\n');
}

/** Outside a checkout, `npx berth` would fetch whatever has that name in the registry. */
export function programName(script: string, env: NodeJS.ProcessEnv): string {
  if (isInNpxCache(script)) return shellWord(script);
  return env.npm_lifecycle_event ? 'npx berth' : 'berth';
}
