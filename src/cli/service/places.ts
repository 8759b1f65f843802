import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

export type Scope = 'system' | 'user';

export interface Places {
  scope: Scope;
  unit: string;
  /** The service's variables, which may be secret, while anybody can read a unit. */
  variables: string;
}

export function placesOf(scope: Scope): Places {
  const base = scope === 'system' ? '/etc' : process.env.XDG_CONFIG_HOME || join(homedir(), '.config');
  return {
    scope,
    unit: join(base, 'systemd', scope, 'berth.service'),
    variables: join(base, 'berth/berth.env'),
  };
}

export function installedService(): Places | undefined {
  return [placesOf('user'), placesOf('system')].find(({ unit }) => existsSync(unit));
}
