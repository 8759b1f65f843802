import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import { BerthError } from '../../core/errors.ts';
import type { Owner } from '../../core/owner.ts';
import type { Engine, Helper, Mount } from '../../engine/engine.ts';
import { GUEST_TARGET, PYTHON } from '../../runtime/spec.ts';
import { type Repository, secretsOf } from './repository.ts';

/** What every run of restic on this box needs. */
export interface Workshop {
  engine: Engine;
  image(): Promise<string>;
  guestFolder: string;
  /** For what is remembered of remote repositories: their indexes, and the keys of their hosts. */
  folder: string;
  /** The ids, in a container, of the daemon's files and of the members'. */
  daemon: Owner;
  agent: Owner;
}

export interface Run {
  args: string[];
  /** `daemon` and `agent` can read everything; only `root` can give files away. */
  as: 'daemon' | 'agent' | 'root';
  /** It changes the repository, and so takes a lock there. */
  writes?: boolean;
  mounts?: Mount[];
  signal: AbortSignal;
  /** Left alone, restic tries a silent server for a quarter of an hour. */
  impatient?: boolean;
  /** For restic_owners.py. */
  afterwards?: object;
}

const MOUNTED_AT = '/repository';
const ROOT_CAPABILITIES = ['DAC_OVERRIDE', 'CHOWN', 'FOWNER', 'FSETID'];
// From restic's manual, under Scripting. With 3, a snapshot was made that lacks some files.
const [DONE, DONE_BUT_FOR_SOME, NO_REPOSITORY, LOCKED, WRONG_KEY] = [0, 3, 10, 11, 12];

/** The files that restic could not read or write. `items` are a member's, and so are not for an admin or the log. */
const faultsSchema = z.object({ count: z.int(), reasons: z.array(z.string()), items: z.array(z.string()) });
export type Faults = z.output<typeof faultsSchema>;

export const endSchema = z.object({
  message_type: z.literal('end'),
  code: z.int(),
  said: z.string(),
  faults: faultsSchema,
});

/** Runs restic in a container that has only these mounts, and gives each of its messages. */
export async function* runRestic(shop: Workshop, repository: Repository, run: Run): AsyncGenerator<unknown> {
  const stream = shop.engine.openHelper(helperFor(shop, await shop.image(), repository, run));
  const stop = (): void => stream.close();
  run.signal.addEventListener('abort', stop);
  try {
    run.signal.throwIfAborted();
    stream.input.on('error', () => undefined).write(`${JSON.stringify(jobFor(repository, run))}\n`);
    let end: z.output<typeof endSchema> | undefined;
    for await (const line of linesOf(stream.output)) {
      run.signal.throwIfAborted();
      // Some commands print words even when asked for JSON.
      if (!/^(\{"|\[[{\]])/.test(line)) continue;
      const message: unknown = JSON.parse(line);
      if (line.startsWith('{"message_type": "end"')) end = endSchema.parse(message);
      else yield message;
    }
    run.signal.throwIfAborted();
    if (!end) throw failure('Its container ended early.', await stream.ended);
    const done = end.code === DONE || (end.code === DONE_BUT_FOR_SOME && run.args[0] === 'backup');
    if (!done) throw refusal(end.code, [end.said, ...end.faults.reasons].join('\n'));
    yield end;
  } catch (error) {
    // A stop can cut a line short.
    run.signal.throwIfAborted();
    throw error;
  } finally {
    run.signal.removeEventListener('abort', stop);
    stream.close();
    await stream.ended;
  }
}

function helperFor(shop: Workshop, image: string, repository: Repository, run: Run): Helper {
  const remote = repository.kind !== 'folder';
  const { uid, gid } = run.as === 'root' ? { uid: 0, gid: 0 } : shop[run.as];
  // The engine gives capabilities to root alone.
  const keep = '+dac_read_search';
  const become = [
    'setpriv',
    `--reuid=${uid}`,
    `--regid=${gid}`,
    '--clear-groups',
    `--inh-caps=${keep}`,
    `--ambient-caps=${keep}`,
  ];
  return {
    image,
    onHostNetwork: remote,
    capabilities: [
      'DAC_READ_SEARCH',
      ...(uid !== 0 ? ['SETUID', 'SETGID'] : run.as === 'root' ? ROOT_CAPABILITIES : []),
    ],
    mounts: [
      { source: shop.guestFolder, target: GUEST_TARGET, writable: false },
      ...(remote
        ? remoteMounts(shop, run)
        : [{ source: repository.address, target: MOUNTED_AT, writable: Boolean(run.writes) }]),
      ...(run.mounts ?? []),
    ],
    command: [...(uid === 0 ? [] : become), ...PYTHON, `${GUEST_TARGET}/restic_run.py`],
  };
}

function remoteMounts({ folder }: Workshop, run: Run): Mount[] {
  const [cache, hosts] = [join(folder, 'cache'), join(folder, 'known_hosts')];
  mkdirSync(cache, { recursive: true });
  appendFileSync(hosts, '');
  const known = { source: hosts, target: '/known_hosts', writable: true };
  // Root would leave files in the cache that the daemon cannot replace.
  return run.as === 'daemon' ? [known, { source: cache, target: '/cache', writable: true }] : [known];
}

function jobFor(repository: Repository, run: Run): object {
  const { region, ssh_key } = repository.credentials;
  const cache = repository.kind === 'folder' ? '--no-cache' : '--cache-dir=/cache';
  return {
    args: [cache, run.writes ? '--retry-lock=2m' : '--no-lock', ...run.args],
    hidden: secretsOf(repository, MOUNTED_AT),
    variables: region ? { AWS_DEFAULT_REGION: region } : {},
    ssh_key,
    in_background: Boolean(run.writes),
    most_retries: run.impatient ? 1 : undefined,
    ...run.afterwards,
  };
}

function linesOf(input: NodeJS.ReadableStream): AsyncIterable<string> {
  return createInterface({ input, crlfDelay: Infinity });
}

function refusal(code: number, said: string): BerthError {
  if (code === NO_REPOSITORY || said.includes('The specified bucket does not exist'))
    return new BerthError('not_found', 'There is no repository at that place.');
  if (code === WRONG_KEY)
    return new BerthError('wrong_recovery_key', 'The recovery key does not open that repository.');
  if (code === LOCKED)
    return new BerthError(
      'conflict',
      'Another program has locked the repository. Try again in half an hour.',
    );
  if (/no space left|quota exceeded/i.test(said))
    return new BerthError('disk_full', 'The disk is full, so restic stopped.');
  // Restic may end before it has passed on more of ssh's warning than its frame.
  if (/ssh: (@{9}|Host key verification failed)/.test(said)) {
    return new BerthError(
      'snapshot_failed',
      "The SSH host's key has changed. If that was meant, delete snapshots/known_hosts in the data folder.",
    );
  }
  return failure('Restic failed.', said);
}

/** The cause may name a host path, so a member reads only the message. */
function failure(what: string, said: string): BerthError {
  return new BerthError('snapshot_failed', what, { cause: new Error(said.trim()) });
}
