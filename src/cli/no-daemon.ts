import type { Command } from 'commander';
import { ApiError } from '../client/index.ts';
import { findDataFolder } from '../core/data-folder.ts';
import type { Finding } from '../runtime/doctor/findings.ts';
import { localUrl } from './connect.ts';
import { installedService } from './service/places.ts';

const PATIENCE_MS = 10_000;
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Asks the daemon something quick. Gives the finding instead if it is away, or hangs. */
export async function orAbsence<T>(
  command: Command,
  ask: (signal: AbortSignal) => Promise<T>,
): Promise<{ reply: T } | { absence: Finding }> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  try {
    return { reply: await ask(signal) };
  } catch (error) {
    if (signal.aborted)
      return { absence: absence(command, `No answer from Berth in ${PATIENCE_MS / 1000} s.`) };
    if (error instanceof ApiError && error.code === 'unreachable')
      return { absence: absence(command, error.message) };
    throw error;
  }
}

/** What can be told of this box without its daemon. Nothing, if the command is for another box. */
export async function examineHere(command: Command, thorough: boolean): Promise<Finding[]> {
  if (isRemote(command)) return [];
  const { examineStopped } = await import('../daemon/health/examine-stopped.ts');
  const data = findDataFolder(command.optsWithGlobals().dataDir);
  // No daemon would ever sweep up the trial containers.
  const hold = (): void => console.error('Finishing, so as to leave nothing behind.');
  if (thorough) for (const signal of STOP_SIGNALS) process.on(signal, hold);
  // As the daemon has it, since containers read what is written here under another uid.
  process.umask(0o022);
  try {
    const findings = await examineStopped(data, thorough);
    // A daemon that hangs still has its port.
    return localUrl(data) ? findings.filter(({ name }) => name !== 'port') : findings;
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, hold);
  }
}

function isRemote(command: Command): boolean {
  return Boolean(command.optsWithGlobals().url || process.env.BERTH_URL);
}

function absence(command: Command, cause: string): Finding {
  const found = (detail: string, fix: string): Finding => ({ name: 'daemon', state: 'failure', detail, fix });
  if (isRemote(command)) return found(cause, 'check the address, or run `berth doctor` on that box.');
  const data = findDataFolder(command.optsWithGlobals().dataDir);
  if (localUrl(data)) return found(cause, `restart it. Its process id is in ${data.addressFile}.`);
  const service = installedService();
  const [sudo, flag] = service?.scope === 'user' ? ['', ' --user'] : ['sudo ', ''];
  const start = service
    ? `start it with \`${sudo}systemctl${flag} start berth\`; \`journalctl${flag} -t berth\` has its log.`
    : 'start it with `berth serve`.';
  return found(
    `No Berth is running on ${data.root}.`,
    `${start} If it has another data folder, name that with --data-dir.`,
  );
}
