import { BerthError, hasCode } from '../core/errors.ts';
import { HOME, isWithin, normalise } from '../namespace/paths.ts';
import type { Computer } from '../runtime/computer.ts';
import type { Report } from '../runtime/reports.ts';
import type { Sandboxes } from '../runtime/sandboxes.ts';
import type { Audit } from '../store/audit.ts';
import { checkSubcommand } from './arguments.ts';
import type { Binaries } from './binaries.ts';
import { type Choice, choose } from './choose.ts';
import { runGit } from './git/run.ts';
import { hostHash } from './hosts.ts';
import type { Run } from './run.ts';
import { runBinary } from './run-binary.ts';
import { isGranted, type Sensitive } from './secret.ts';
import type { Vault } from './vault.ts';

export interface SecretRequest {
  binary: string;
  args: string[];
  workdir?: string;
  stdin?: string;
  host?: string;
  secret?: string;
}

export interface Caller {
  user: { id: string; username: string };
  agent: string;
  /** The agents that delegated to it. */
  callers?: string[];
  /** The one that their commands run on. */
  computer: Computer;
  /** Why their commands have no network, if they have none. */
  offline?: string;
  signal: AbortSignal;
}

export type UsableSecret = Pick<Sensitive, 'name' | 'binaries' | 'hosts'>;

interface Parts {
  vault: Vault;
  binaries: Binaries;
  audit: Audit;
  sandboxes: Sandboxes;
}

/** The one way by which a sensitive value leaves the daemon for a container. */
export class SecretRunner {
  readonly #parts: Parts;
  readonly #running = new Set<{ userId: string; names: string[]; ending: AbortController }>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** The plain variables for a command of the user's. A sandbox gets none. */
  variablesFor({ user, computer }: Pick<Caller, 'user' | 'computer'>): Record<string, string> {
    return computer.id === user.id ? this.#parts.vault.of(user.id).variables : {};
  }

  /** What an agent may know: no value, and nothing that is not granted to it. */
  usableBy(userId: string, agent: string, callers: string[] = []): UsableSecret[] {
    const { sensitive } = this.#parts.vault.of(userId);
    return sensitive
      .filter((secret) => [agent, ...callers].every((each) => isGranted(secret, each)))
      .map(({ name, binaries, hosts }) => ({ name, binaries, hosts }));
  }

  async run(request: SecretRequest, caller: Caller): Promise<Report> {
    const { vault, binaries, audit } = this.#parts;
    const { user, agent, computer, signal } = caller;
    let host = request.host;
    try {
      const binary = binaries.get(request.binary);
      const workdir = normalise(request.workdir ?? HOME);
      admit(caller, workdir);
      checkSubcommand(binary, request.args);
      return await (binary.name === 'git' ? runGit : runBinary)({
        binary,
        args: request.args,
        workdir,
        stdin: request.stdin,
        computer,
        variables: this.variablesFor(caller),
        signal,
        choose(wanted) {
          host = wanted?.host ?? host;
          return choose(vault.of(user.id).sensitive, {
            binary,
            agent,
            callers: caller.callers,
            name: request.secret,
            host,
            ...wanted,
          });
        },
        withSecret: this.#withSecret(caller, binary.name),
      });
    } catch (error) {
      if (hasCode(error, 'forbidden', 'not_found')) {
        // The message may quote an argument or a host, so it is left out.
        const details = {
          binary: request.binary,
          agent,
          code: error.code,
          host_hash: host && hostHash(host),
        };
        const source = `${user.id} ${JSON.stringify(details)}`;
        audit.recordRefusal('security.secret_refused', source, { actor: user, details });
      }
      throw error;
    }
  }

  /** For a secret that was changed or deleted. */
  endRunsWith(userId: string, name: string): void {
    for (const run of this.#running) {
      if (run.userId !== userId || !run.names.includes(name)) continue;
      run.ending.abort(new BerthError('forbidden', `${name} was changed or deleted, so the run was ended.`));
    }
  }

  #withSecret({ user, agent, signal }: Caller, binary: string): Run['withSecret'] {
    return async ({ host, secrets }: Choice, work) => {
      const run = { userId: user.id, names: secrets.map(({ name }) => name), ending: new AbortController() };
      const either = AbortSignal.any([signal, run.ending.signal]);
      this.#running.add(run);
      try {
        return await this.#parts.sandboxes.withThrowaway(user.id, { signal: either }, (computer) => {
          either.throwIfAborted();
          const details = { binary, agent, variables: run.names, host_hash: hostHash(host) };
          this.#parts.audit.record('security.secret_used', { actor: user, details });
          return work(computer, either);
        });
      } catch (error) {
        run.ending.signal.throwIfAborted();
        throw error;
      } finally {
        this.#running.delete(run);
      }
    };
  }
}

function admit({ user, computer, offline }: Caller, workdir: string): void {
  // The run would have the whole home and the network, which a sandbox is there to withhold.
  if (computer.id !== user.id) throw new BerthError('forbidden', 'Secrets cannot be used from a sandbox.');
  if (offline) throw new BerthError('forbidden', offline);
  if (!isWithin(workdir, HOME)) {
    throw new BerthError(
      'invalid_input',
      'workdir: a run with a secret sees only the home and what is shared.',
    );
  }
}
