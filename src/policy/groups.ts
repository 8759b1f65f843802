import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { suggest } from '../core/validate.ts';
import type { Database } from '../store/database.ts';
import { BUILTIN_GROUPS, type Group, groupSchema } from './group.ts';
import type { User } from './principal.ts';

const UNREADABLE = groupSchema.parse({
  ...BUILTIN_GROUPS.restricted,
  rules: [{ effect: 'deny', reason: 'The group could not be read. Tell an admin.' }],
});

/** The table of security groups. What a change means for their members is in accounts/group-changes.ts. */
export class Groups {
  readonly #db: Database;
  readonly #textOf;
  /** By the stored text, so that a transaction that is rolled back leaves nothing stale. */
  readonly #parsed = new Map<string, { text: string | undefined; group: Group }>();

  constructor(db: Database) {
    this.#db = db;
    this.#textOf = db
      .prepare<[string], string>('SELECT definition FROM security_groups WHERE name = ?')
      .pluck();
  }

  /** A failed lookup allows nothing. It does not throw, since access must still be revocable and the group mendable. */
  of(user: Pick<User, 'group'>): Group {
    try {
      return this.get(user.group);
    } catch {
      return { ...UNREADABLE, name: user.group };
    }
  }

  get(name: string): Group {
    const text = this.#textOf.get(name);
    const known = this.#parsed.get(name);
    if (known && known.text === text) return known.group;
    if (text === undefined && !Object.hasOwn(BUILTIN_GROUPS, name)) {
      const hint = suggest(name, this.names());
      throw new BerthError(
        'not_found',
        `There is no security group ${JSON.stringify(name.slice(0, 64))} (${hint})`,
      );
    }
    const group = {
      name,
      ...groupSchema.parse(text === undefined ? BUILTIN_GROUPS[name] : JSON.parse(text)),
    };
    this.#parsed.set(name, { text, group });
    return group;
  }

  names(): string[] {
    const stored = this.#db.prepare<[], string>('SELECT name FROM security_groups').pluck().all();
    return [...new Set([...Object.keys(BUILTIN_GROUPS), ...stored])].sort();
  }

  save({ name, ...definition }: Group): void {
    const names = this.names();
    if (!names.includes(name) && names.length >= LIMITS.securityGroups)
      throw new BerthError(
        'conflict',
        `There are ${LIMITS.securityGroups} security groups. Delete one first.`,
      );
    this.#db
      .prepare('INSERT OR REPLACE INTO security_groups VALUES (?, ?)')
      .run(name, JSON.stringify(definition));
  }

  /** With no `to` they are gone. A name left behind would make an approver of whoever takes it next. */
  replaceApprover(from: string, to?: string): void {
    for (const group of this.names().map((name) => this.of({ group: name }))) {
      if (!group.approvers.includes(from)) continue;
      const approvers = group.approvers.flatMap((name) => (name === from ? (to ?? []) : name));
      this.save({ ...group, approvers: approvers.length > 0 ? approvers : ['@admin'] });
    }
  }

  delete(name: string): void {
    this.#db.prepare('DELETE FROM security_groups WHERE name = ?').run(name);
  }
}
