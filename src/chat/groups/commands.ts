import { type Sender, senderSchema, type Writers } from '../../accounts/writers.ts';
import { hasCode } from '../../core/errors.ts';
import { userOf } from '../../policy/capabilities.ts';
import type { Principal } from '../../policy/principal.ts';
import { named } from './sender.ts';

const NAMES = ['addwriter', 'removewriter', 'writers', 'reset', 'stop'] as const;

export interface Command {
  name: (typeof NAMES)[number];
  argument: string;
}

/** Telegram adds `@botname` to a command in a group. */
export function commandIn(text: string): Command | undefined {
  const [, word = '', argument = ''] = /^\/(\w+)(?:@\w+)?(?:\s+(.*))?$/s.exec(text.trim()) ?? [];
  const name = NAMES.find((each) => each === word.toLowerCase());
  return name && { name, argument };
}

export function onlyWriters({ name }: Command): string {
  return `Only a writer can use /${name}. /writers lists them, and one of them can add you with /addwriter.`;
}

export function listWriters(writers: Sender[]): string {
  return ['The writers of this group:', ...writers.map((writer) => `- ${named(writer)}`)].join('\n');
}

/** Carries out a writer's /addwriter or /removewriter, and gives the answer. */
export function changeWriters(
  writers: Writers,
  caller: Principal,
  { name, argument }: Command,
  { sender, reply_to }: { sender: Sender; reply_to?: Sender },
): string {
  const target = argument ? senderSchema.safeParse({ id: argument }).data : reply_to;
  if (!target) return `Send /${name} as a reply to a message of theirs, or followed by their id.`;
  const group = userOf(caller);
  const present = writers.of(group);
  const known = present.find(({ id }) => id === target.id);
  const adds = name === 'addwriter';
  if (adds && known) return `Already a writer: ${named(known)}.`;
  if (!adds && !known) return `Not a writer: ${named(target)}. /writers lists them with their ids.`;
  try {
    writers.set(
      caller,
      group,
      adds ? [...present, target] : present.filter((each) => each !== known),
      sender,
    );
  } catch (error) {
    if (hasCode(error, 'conflict')) return error.message;
    throw error;
  }
  return `${adds ? 'Now' : 'No longer'} a writer: ${named(known ?? target)}.`;
}
