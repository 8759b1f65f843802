import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { cancelled } from './channel/call.ts';
import type { Computer } from './computer.ts';
import type { Runtime } from './runtime.ts';
import type { Sandbox, SandboxKey, SandboxRecords } from './sandbox-records.ts';
import type { Plan } from './spec.ts';

interface Parts {
  runtime: Runtime;
  records: SandboxRecords;
  plan(id: string): Plan | undefined;
  throwawayPlan(userId: string, id: string): Plan | undefined;
}

const HOUR_MS = 3600_000;

/** The computers that a user has beside their own: sandboxes, which last a while, and throwaways, for one job. */
export class Sandboxes {
  readonly #parts: Parts;
  /** Their users, by id. */
  readonly #throwaways = new Map<string, string>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Gives the id of this sandbox's computer. Its container is made when it is first needed. */
  async open(key: SandboxKey): Promise<string> {
    const { records } = this.#parts;
    for (;;) {
      const found = records.find(key);
      if (found && expiryOf(found) > Date.now()) {
        records.touch(found);
        return found.id;
      }
      if (found) await this.#end(found.id);
      else if (records.of(key.userId).length >= LIMITS.sandboxesPerUser) await this.#makeRoom(key.userId);
      else return records.add(key).id;
    }
  }

  /** Makes the sandbox of one isolated delegation, and gives its id. `inputsOf` names a folder that goes with it. */
  async openExchange(key: Omit<SandboxKey, 'workspace'>, inputsOf: (id: string) => string): Promise<string> {
    const { records } = this.#parts;
    while (records.of(key.userId).length >= LIMITS.sandboxesPerUser) await this.#makeRoom(key.userId);
    return records.addExchange(key, inputsOf).id;
  }

  /** Unlike `open`, it never makes another. */
  reopen(id: string): string {
    const { records } = this.#parts;
    const found = records.get(id);
    if (!found) throw new BerthError('interrupted', "This task's sandbox was removed, so it cannot go on.");
    records.touch(found);
    return id;
  }

  async endConversation(userId: string, conversation: string): Promise<void> {
    const own = this.list(userId).filter((sandbox) => sandbox.conversation === conversation);
    await Promise.all(own.map(({ id }) => this.#end(id)));
  }

  list(userId: string): Sandbox[] {
    return this.#parts.records.of(userId);
  }

  /** Gives what is still pending, if anything. */
  remove(userId: string, id: string): Promise<string | undefined> {
    if (this.#parts.records.get(id)?.userId === userId) return this.#end(id);
    throw new BerthError('not_found', 'You have no such sandbox. GET /v1/sandboxes lists yours.');
  }

  /**
   * Gives `work` a sealed computer from the clean image, with the user's mounts and network and nothing that they
   * installed. Any revocation ends it, as does the signal, and it is gone before this settles.
   */
  async withThrowaway<T>(
    userId: string,
    { signal }: { signal: AbortSignal },
    work: (computer: Computer) => Promise<T>,
  ): Promise<T> {
    const { runtime, throwawayPlan } = this.#parts;
    if (signal.aborted) throw cancelled();
    if (this.#throwawaysOf(userId).length >= LIMITS.throwawaysPerUser) {
      const message = `${LIMITS.throwawaysPerUser} short-lived containers of yours are running. Wait for one to end.`;
      throw new BerthError('rate_limited', message);
    }
    const computer = runtime.temporary((id) => throwawayPlan(userId, id));
    const end = (): Promise<unknown> => runtime.discard(computer.id);
    this.#throwaways.set(computer.id, userId);
    signal.addEventListener('abort', end);
    try {
      return await work(computer);
    } catch (error) {
      throw signal.aborted ? cancelled() : error;
    } finally {
      signal.removeEventListener('abort', end);
      await end();
      this.#throwaways.delete(computer.id);
    }
  }

  /** As `Computer.revoke`, for all of a user's. */
  async revoke(userId: string): Promise<string | undefined> {
    const { runtime, plan } = this.#parts;
    const pending = await Promise.all([
      ...this.#throwawaysOf(userId).map((id) => runtime.discard(id)),
      ...this.list(userId).map(({ id }) => (plan(id) ? runtime.computer(id).revoke() : this.#end(id))),
    ]);
    return pending.find(Boolean);
  }

  /** As `Computer.grant`. A throwaway keeps what it began with. */
  async grant(userId: string): Promise<string | undefined> {
    const { runtime } = this.#parts;
    return (await Promise.all(this.list(userId).map(({ id }) => runtime.computer(id).grant()))).find(Boolean);
  }

  async prune(): Promise<void> {
    const { records, plan } = this.#parts;
    const over = records.all().filter((sandbox) => expiryOf(sandbox) <= Date.now() || !plan(sandbox.id));
    await Promise.all(over.map(({ id }) => this.#end(id)));
  }

  /** Ends the one that was used longest ago, of those in which nothing runs. */
  async #makeRoom(userId: string): Promise<void> {
    const { runtime, records } = this.#parts;
    for (const sandbox of this.list(userId).sort((a, b) => a.usedAt - b.usedAt)) {
      const { id, usedAt, inputs } = sandbox;
      if (inputs) continue;
      const idle = await runtime.computer(id).isIdle();
      if (!records.get(id)) return;
      if (idle && sandbox.usedAt === usedAt) return void (await this.#end(id));
    }
    throw new BerthError(
      'rate_limited',
      `You have ${LIMITS.sandboxesPerUser} sandboxes, and all are busy. End their processes, or remove one with ` +
        'DELETE /v1/sandboxes/{id}.',
    );
  }

  #end(id: string): Promise<string | undefined> {
    this.#parts.records.delete(id);
    return this.#parts.runtime.discard(id);
  }

  #throwawaysOf(userId: string): string[] {
    return [...this.#throwaways].flatMap(([id, user]) => (user === userId ? id : []));
  }
}

export function expiryOf({ createdAt, usedAt }: Sandbox): number {
  return Math.min(usedAt + LIMITS.sandboxIdleHours * HOUR_MS, createdAt + LIMITS.sandboxDays * 24 * HOUR_MS);
}
