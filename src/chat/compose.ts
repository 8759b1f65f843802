import { BerthError, hasCode } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { storeUpload } from '../files/uploads.ts';
import { normalise } from '../namespace/paths.ts';
import { can, userOf } from '../policy/capabilities.ts';
import type { Principal } from '../policy/principal.ts';
import type { GroupDraft } from './groups/sender.ts';
import { type Attached, type AttachmentParts, attach, type Caller } from './input/attachments.ts';
import { startOf } from './input/cut.ts';
import { type GuardParts, guardInput } from './input/guard.ts';
import { activateSkill, type SkillParts } from './input/skill.ts';
import { intakeOf } from './media.ts';
import type { Cut, NewEntry } from './messages.ts';
import type { Model } from './models/model.ts';
import type { StoredConversation } from './store.ts';

export interface Draft extends GroupDraft {
  /** May be left out if something is attached. */
  text?: string;
  /** Any files that the user can read. What an upload gives will do as it is. */
  attachments?: (string | { path: string; name?: string })[];
}

export interface Setting {
  principal: Principal;
  conversation: StoredConversation;
  model: Model;
  /** Its path. */
  project: string | undefined;
  signal: AbortSignal;
}

type Parts = AttachmentParts & GuardParts & SkillParts;

/** Turns what a person sent into a message, with all that the model should read beside it. */
export class Composer {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** `aside` is Berth's own word to the model. */
  async compose(
    { text = '', attachments = [], sender }: Draft,
    setting: Setting,
    aside?: string,
  ): Promise<NewEntry> {
    const { principal, conversation, model, project, signal } = setting;
    const origin = { surface: 'chat', agent: conversation.agent, conversation: conversation.id } as const;
    const caller = { principal, origin, signal };
    const files = attachments.map((each) => (typeof each === 'string' ? { path: each } : each));
    const names = files.map(({ path, name = '' }) => `${path}\n${name}`);
    guardInput(
      [text, ...names, sender?.name ?? ''].join('\n'),
      userOf(principal),
      conversation.id,
      this.#parts,
    );

    const request = { agent: conversation.agent, conversation: conversation.id, project };
    const { tail } = await this.#parts.prompts.get(principal, 'chat', request);
    const used = await activateSkill(text, setting, this.#parts);
    // Only images go with a message, and the formats take those alike.
    const intake = intakeOf(model, 'openai', []);
    const attached: Attached[] = [];
    for (const file of files) attached.push(await attach(file, intake, caller, this.#parts));

    const start = startOf(text, LIMITS.messageCharacters);
    const cut = start === text ? undefined : { at: start.length, path: await this.#keep(text, caller) };
    // The tail is stored with its message. Sent anew each time, it would change what a provider has cached.
    const wording = [
      used?.wording,
      start,
      cut && cutNote(cut),
      attached.map((each) => each.wording).join('\n'),
      aside,
      `[${tail}]`,
    ];
    return {
      role: 'user',
      text,
      attachments: attached.map((each) => each.attachment),
      skill: used?.skill,
      cut,
      wording: wording.filter(Boolean).join('\n\n'),
      media: attached.flatMap((each) => each.media),
    };
  }

  /** An earlier message that a chat app tells of. Its history has those that were blocked, too. */
  recall(text: string, principal: Principal, conversation: string): NewEntry {
    const message = { role: 'user' as const, text, attachments: [] };
    try {
      guardInput(text, userOf(principal), conversation, this.#parts);
    } catch (error) {
      if (!hasCode(error, 'forbidden')) throw error;
      return { ...message, wording: '[This message was blocked.]' };
    }
    const start = startOf(text, LIMITS.messageCharacters);
    const cut = { at: start.length, path: null };
    return start === text ? message : { ...message, cut, wording: `${start}\n\n${cutNote(cut)}` };
  }

  /** Null if it cannot be written. The message still holds all of it. */
  async #keep(text: string, { principal, origin, signal }: Caller): Promise<string | null> {
    if (!can(principal, 'namespace.write')) return null;
    const like = { tool: 'write_file', arguments: { name: 'message.txt' }, origin, signal } as const;
    try {
      const { path } = await this.#parts.pipeline.within(principal, like, ({ files }) =>
        storeUpload(files, like.arguments.name, [Buffer.from(text)]),
      );
      return path;
    } catch (error) {
      if (!(error instanceof BerthError) || signal.aborted) throw error;
      return null;
    }
  }
}

function cutNote({ path }: Cut): string {
  const rest = path
    ? `All of it is in ${JSON.stringify(normalise(path))}.`
    : 'Ask for the rest if you need it.';
  return `[The message is cut here, since it has over ${LIMITS.messageCharacters} characters. ${rest}]`;
}
