import { EventEmitter } from 'node:events';
import { z } from 'zod';
import { BerthError } from '../core/errors.ts';
import { validate } from '../core/validate.ts';
import type { Audit, SecurityEvent } from '../store/audit.ts';
import type { Binaries } from './binaries.ts';
import { hostHash } from './hosts.ts';
import {
  FOR_CONNECTORS,
  type Grant,
  newSecretSchema,
  type Secret,
  type SecretSummary,
  usable,
} from './secret.ts';
import { variableNameSchema } from './variable-names.ts';
import type { Vault } from './vault.ts';

/** Whose values they are, and whether somebody else's key is acting for them. */
export interface Owner {
  user: { id: string; username: string };
  acting: boolean;
}

const nameSchema = z.object({ name: variableNameSchema });

/** What people do with their variables and secrets. All but listing is audited. */
export class Secrets extends EventEmitter<{ changed: [userId: string, name: string] }> {
  readonly #vault: Vault;
  readonly #binaries: Binaries;
  readonly #audit: Audit;

  constructor(vault: Vault, binaries: Binaries, audit: Audit) {
    super();
    this.#vault = vault;
    this.#binaries = binaries;
    this.#audit = audit;
  }

  list(userId: string): SecretSummary[] {
    const { all, damaged } = this.#vault.of(userId);
    return [...all.map(summaryOf), ...damaged.map((name) => ({ name, kind: 'damaged' as const }))];
  }

  /** Replaces value and grant together, so a caller gains the use of no value but the one that they gave. */
  set(owner: Owner, name: string, input: unknown): SecretSummary {
    validate(nameSchema, { name });
    const secret = { ...validate(newSecretSchema, input), name, updated_at: new Date().toISOString() };
    return this.#save('security.secret_set', owner, secret);
  }

  regrant(owner: Owner, name: string, change: Partial<Grant>): SecretSummary {
    const secret = this.#find(owner, name);
    if (secret.kind === 'variable') {
      throw new BerthError(
        'invalid_input',
        `${name} is a plain variable, which every command of yours sees.`,
      );
    }
    const changed = { ...secret, ...change, updated_at: new Date().toISOString() };
    return this.#save('security.secret_granted', owner, changed);
  }

  reveal(owner: Owner, name: string): { name: string; value: string } {
    const { value } = this.#find(owner, name);
    this.#record('security.secret_revealed', owner, { name });
    return { name, value };
  }

  delete(owner: Owner, name: string): { name: string } {
    if (!this.#vault.delete(owner.user.id, name)) throw notFound(name);
    this.emit('changed', owner.user.id, name);
    this.#record('security.secret_deleted', owner, { name });
    return { name };
  }

  #save(event: SecurityEvent, owner: Owner, given: Secret): SecretSummary {
    const secret = given.kind === 'sensitive' ? usable(given) : given;
    const summary = summaryOf(secret);
    for (const binary of summary.binaries ?? []) if (binary !== FOR_CONNECTORS) this.#binaries.get(binary);
    this.#vault.save(owner.user.id, secret);
    this.emit('changed', owner.user.id, secret.name);
    this.#record(event, owner, summary);
    return summary;
  }

  #find({ user }: Owner, name: string): Secret {
    const secret = this.#vault.of(user.id).all.find((each) => each.name === name);
    if (!secret) throw notFound(name);
    return secret;
  }

  #record(event: SecurityEvent, { user, acting }: Owner, secret: Partial<SecretSummary>): void {
    const { name, kind, binaries, agents, hosts } = secret;
    const details = { name, kind, binaries, agents, host_hashes: hosts?.map(hostHash), acting };
    this.#audit.record(event, { actor: acting ? undefined : user, subject: user, details });
  }
}

function summaryOf({ value: _, ...summary }: Secret): SecretSummary {
  return summary;
}

function notFound(name: string): BerthError {
  return new BerthError(
    'not_found',
    `There is no variable or secret ${JSON.stringify(name.slice(0, 128))}. \`berth secret list\` shows them.`,
  );
}
