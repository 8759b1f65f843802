import { BerthError } from '../../core/errors.ts';
import type { Scope } from './places.ts';

export interface Unit {
  scope: Scope;
  /** Of a system unit. */
  account: string;
  node: string;
  script: string;
  dataFolder: string;
  path: string;
  /** Besides the data folder. */
  writable: string[];
  /** False if a variable names another engine. */
  startsDocker: boolean;
}

export const MARK = '# Written by `berth service install`, which replaces it.';
export const STOP_SECONDS = 120;

export function renderUnit(unit: Unit): string {
  const { scope, account, node, script, dataFolder, path, writable, startsDocker } = unit;
  // systemd refuses these in a program's own path, though not in its arguments.
  const program = /["'\\$]/.test(node) ? ['/usr/bin/env', node] : [node];
  const command = [...program, script, '--data-dir', dataFolder, 'serve'];
  const ifSystem = (...lines: string[]): string[] => (scope === 'system' ? lines : []);
  return [
    `${MARK} Make changes with \`systemctl${scope === 'user' ? ' --user' : ''} edit berth\`.`,
    '[Unit]',
    "Description=Berth, a computer for each person's AI agent",
    '# Not Requires: Berth outlives a restart of the engine.',
    ...(startsDocker ? ['Wants=docker.service'] : []),
    'After=docker.service snap.docker.dockerd.service podman.socket',
    ...ifSystem(
      'Wants=network-online.target',
      'After=network-online.target',
      `RequiresMountsFor=${quote(dataFolder)}`,
    ),
    'StartLimitIntervalSec=0',
    '',
    '[Service]',
    'Type=exec',
    ...ifSystem(`User=${escapeSpecifiers(account)}`),
    `ExecStart=${command.map((word) => quote(word).split('$').join('$$')).join(' ')}`,
    `Environment=${quote(`PATH=${path}`)}`,
    'EnvironmentFile=-%E/berth/berth.env',
    'SyslogIdentifier=berth',
    'Restart=always',
    'RestartSec=5',
    '# The daemon alone gets SIGTERM, since it needs its docker clients to stop the containers.',
    'KillMode=mixed',
    `TimeoutStopSec=${STOP_SECONDS}`,
    'OOMPolicy=continue',
    '# A core dump would hold keys.',
    'LimitCORE=0',
    // In a user unit these need a user namespace, in which the docker group is lost.
    ...ifSystem(
      'ProtectSystem=full',
      `ReadWritePaths=${[dataFolder, ...writable].map((folder) => quote(`-${folder}`)).join(' ')}`,
      'ProtectControlGroups=yes',
    ),
    '',
    '[Install]',
    `WantedBy=${scope === 'system' ? 'multi-user' : 'default'}.target`,
    '',
  ].join('\n');
}

/** A line of an EnvironmentFile, which has a shell's quoting and no specifiers. */
export function renderVariable(name: string, value: string): string {
  return `${name}="${value.replace(/["\\`$]/g, '\\$&')}"`;
}

function quote(word: string): string {
  return `"${escapeSpecifiers(word).replace(/["\\]/g, '\\$&')}"`;
}

function escapeSpecifiers(text: string): string {
  if (/\p{Cc}/u.test(text))
    throw new BerthError(
      'invalid_input',
      `A unit cannot hold ${JSON.stringify(text)}. Rename it without control characters.`,
    );
  return text.replaceAll('%', '%%');
}
