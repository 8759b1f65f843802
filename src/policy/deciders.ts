import { BerthError } from '../core/errors.ts';
import { MIB } from '../core/limits.ts';
import type { Audit } from '../store/audit.ts';
import type { Approvals, StoredApproval } from './approvals.ts';
import { can } from './capabilities.ts';
import type { Groups } from './groups.ts';
import type { Principal, User } from './principal.ts';

export type Approval = Omit<StoredApproval, 'user_id'> & { user: string; can_decide: boolean };

interface Parts {
  approvals: Approvals;
  groups: Groups;
  audit: Audit;
  people: Record<'byId' | 'find', (key: string) => User | undefined>;
  canSignIn(userId: string): boolean;
}

const LISTED_BYTES = 4 * MIB;

/** Approvals as people see them. One is shown to its user and to whoever may decide it, and to nobody else. */
export class Deciders {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Those that wait for a decision. */
  list(caller: Principal): { approvals: Approval[]; truncated: boolean } {
    const approvals: Approval[] = [];
    let size = 0;
    for (const stored of this.#parts.approvals.pending((userId) => Boolean(this.#visible(caller, userId)))) {
      if (size > LISTED_BYTES) return { approvals, truncated: true };
      size += JSON.stringify(stored).length;
      approvals.push(this.#show(caller, stored).approval);
    }
    return { approvals, truncated: false };
  }

  get(caller: Principal, id: string): Approval {
    return this.#show(caller, this.#parts.approvals.find(id)).approval;
  }

  decide(caller: Principal, id: string, decision: 'approve' | 'deny'): Approval {
    const { approvals, audit } = this.#parts;
    const { approval, owner } = this.#show(caller, approvals.find(id));
    if (!this.#mayDecide(caller, owner)) {
      audit.recordRefusal('security.approval_refused', owner.id, {
        actor: caller.acting ? undefined : caller.user,
        subject: owner,
        details: { approval: id, tool: approval.tool, via: caller.credential?.id },
      });
      const who = this.#approversOf(owner).join(' or ').replace('@admin', 'an admin');
      throw new BerthError(
        'forbidden',
        `This is for ${who} to decide, signed in or with a key of the approve scope.`,
      );
    }
    if (approval.state !== 'pending')
      throw new BerthError('conflict', `This approval is already ${approval.state}.`);
    const state = decision === 'approve' ? 'approved' : 'denied';
    approvals.decide(id, state, caller.user?.username ?? 'an admin key');
    audit.record(`security.approval_${state}`, {
      actor: caller.user,
      subject: owner,
      details: { approval: id, tool: approval.tool, via: caller.credential?.id },
    });
    return this.get(caller, id);
  }

  #show(caller: Principal, stored: StoredApproval | undefined): { approval: Approval; owner: User } {
    const owner = stored && this.#visible(caller, stored.user_id);
    if (!stored || !owner) {
      throw new BerthError(
        'not_found',
        'There is no such approval for you. It may have expired; repeat the call.',
      );
    }
    const { user_id: _, ...rest } = stored;
    const can_decide = stored.state === 'pending' && this.#mayDecide(caller, owner);
    return { approval: { ...rest, user: owner.username, can_decide }, owner };
  }

  #visible(caller: Principal, userId: string): User | undefined {
    const owner = this.#parts.people.byId(userId);
    return owner?.active && (caller.user?.id === userId || this.#mayDecide(caller, owner))
      ? owner
      : undefined;
  }

  /** A key without the scope may be in the hands of the very agent that asks. */
  #mayDecide(caller: Principal, owner: User): boolean {
    if (caller.acting) return false;
    return this.#approversOf(owner).some((name) =>
      name === '@admin'
        ? can(caller, 'admin')
        : caller.user?.username === name && caller.scopes.includes('approve'),
    );
  }

  /** Usernames and `@admin`, who steps in where a call could otherwise wait for nobody. */
  #approversOf(owner: User): string[] {
    const { groups, people, canSignIn } = this.#parts;
    const names = groups.of(owner).approvers.map((name) => (name === '@self' ? owner.username : name));
    if (names.includes('@admin')) return names;
    const served = canSignIn(owner.id) && names.some((name) => canSignIn(people.find(name)?.id ?? ''));
    return served ? names : [...names, '@admin'];
  }
}
