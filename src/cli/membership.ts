import { type Command, Option } from 'commander';
import type { Membership, MembershipChange } from '../sharing/parts.ts';
import type { Access } from '../sharing/spaces.ts';
import { show, withPending } from './output.ts';

export function writeOption(): Option {
  return new Option('-w, --write', 'let them write as well');
}

export function accessFrom({ write }: { write?: boolean }): Access {
  return write ? 'write' : 'read';
}

/** Says what a person has now, which after a removal may still be what "everyone" has. */
export function showMembership(command: Command, who: string, place: string, change: MembershipChange): void {
  const verb = { read: 'can read', write: 'can read and write', none: 'has no access to' }[
    change.access ?? 'none'
  ];
  show(command, change, withPending(`${who.toLowerCase()} ${verb} ${place}.`, change.pending));
}

export function memberList(members: Membership[]): string {
  return members.map(({ user, access }) => `${user} (${access})`).join(', ') || '-';
}
