import { newId } from '../core/ids.ts';
import type { Workspace } from '../namespace/workspace.ts';
import type { Database } from '../store/database.ts';

export const SANDBOX_SCOPES = ['conversation', 'agent', 'shared'] as const;
export type SandboxScope = (typeof SANDBOX_SCOPES)[number];

/** Calls that agree on all of this share a sandbox. What its scope leaves open is null. */
export interface SandboxKey {
  userId: string;
  workspace: Workspace;
  agent: string | null;
  conversation: string | null;
}

export interface Sandbox extends SandboxKey {
  /** Also that of its computer. */
  id: string;
  createdAt: number;
  usedAt: number;
  /** For an isolated delegation: the host folder that it has as inputs/. */
  inputs?: string;
}

export const SANDBOX_PREFIX = 'sandbox-';
const MINUTE_MS = 60_000;

/** The sandboxes that exist, across restarts. Reads come from memory. */
export class SandboxRecords {
  readonly #db: Database;
  readonly #byId: Map<string, Sandbox>;

  constructor(db: Database) {
    this.#db = db;
    const rows = db.prepare<[], Sandbox>(
      `SELECT id, user_id AS userId, workspace, agent, conversation, created_at AS createdAt, used_at AS usedAt
       FROM sandboxes`,
    );
    this.#byId = new Map(rows.all().map((row) => [row.id, row]));
  }

  get(id: string): Sandbox | undefined {
    return this.#byId.get(id);
  }

  all(): Sandbox[] {
    return [...this.#byId.values()];
  }

  of(userId: string): Sandbox[] {
    return this.all().filter((sandbox) => sandbox.userId === userId);
  }

  find({ userId, workspace, agent, conversation }: SandboxKey): Sandbox | undefined {
    return this.of(userId).find(
      (each) =>
        !each.inputs &&
        each.workspace === workspace &&
        each.agent === agent &&
        each.conversation === conversation,
    );
  }

  add(key: SandboxKey): Sandbox {
    const sandbox = { ...key, id: SANDBOX_PREFIX + newId(), createdAt: Date.now(), usedAt: Date.now() };
    this.#db
      .prepare(
        'INSERT INTO sandboxes VALUES (@id, @userId, @workspace, @agent, @conversation, @createdAt, @usedAt)',
      )
      .run(sandbox);
    this.#byId.set(sandbox.id, sandbox);
    return sandbox;
  }

  /** It is never on disk, so after a crash its container and its folder are swept. */
  addExchange(key: Omit<SandboxKey, 'workspace'>, inputsOf: (id: string) => string): Sandbox {
    const id = SANDBOX_PREFIX + newId();
    const now = Date.now();
    const sandbox: Sandbox = {
      ...key,
      id,
      workspace: 'none',
      createdAt: now,
      usedAt: now,
      inputs: inputsOf(id),
    };
    this.#byId.set(id, sandbox);
    return sandbox;
  }

  /** On disk to the minute, so that most calls write nothing. */
  touch(sandbox: Sandbox): void {
    const now = Date.now();
    const due = Math.floor(now / MINUTE_MS) !== Math.floor(sandbox.usedAt / MINUTE_MS);
    sandbox.usedAt = now;
    if (due) this.#db.prepare('UPDATE sandboxes SET used_at = ? WHERE id = ?').run(now, sandbox.id);
  }

  /** A full disk must not stop a revocation. A row that stays behind expires by itself. */
  delete(id: string): void {
    this.#byId.delete(id);
    try {
      this.#db.prepare('DELETE FROM sandboxes WHERE id = ?').run(id);
    } catch {}
  }
}
