import { type Sender, senderSchema } from '../../accounts/writers.ts';
import type { NewEntry } from '../messages.ts';
import type { Terms } from '../open-turns.ts';

/** What a bridge adds to a message. */
export interface GroupDraft {
  sender?: Sender;
  /** The sender of the message that this one replies to. */
  reply_to?: Sender;
}

export const GROUP_DRAFT_FIELDS = {
  sender: senderSchema.optional().describe('Required in a group chat, and refused elsewhere.'),
  reply_to: senderSchema
    .optional()
    .describe('Whose message this replies to, for /addwriter and /removewriter.'),
};

const LINE_BREAK = /\r\n|[\n\v\f\r\u0085\u2028\u2029]/;

/** Every line of the message is quoted, so none can pass for the line that names a sender. */
export function signed(message: NewEntry, sender: Sender | undefined, { writer }: Terms): NewEntry {
  if (!sender || message.role !== 'user') return message;
  const standing = writer === undefined ? 'Not a writer, so you can only read for them' : 'A writer';
  const lines = (message.wording ?? message.text).split(LINE_BREAK).map((line) => `> ${line}`);
  const wording = [`[Group chat message from ${named(sender)}. ${standing}.]`, ...lines].join('\n');
  return { ...message, sender, wording };
}

/** On one line, whatever the name holds. */
export function named({ id, name = '' }: Sender): string {
  const plain = name.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ').trim();
  return `${plain && `${JSON.stringify(plain)}, `}id ${JSON.stringify(id)}`;
}
