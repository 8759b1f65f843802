import type { Principal } from '../policy/principal.ts';
import type { Prompts } from '../prompt/prompts.ts';
import type { GroupDraft } from './groups/sender.ts';
import type { NewEntry } from './messages.ts';
import type { StoredConversation } from './store.ts';

export interface Draft extends GroupDraft {
  text: string;
}

export interface Setting {
  principal: Principal;
  conversation: StoredConversation;
  /** Its path. */
  project: string | undefined;
  signal: AbortSignal;
}

interface Parts {
  prompts: Prompts;
}

/** Turns what a person sent into a message, with all that the model should read beside it. */
export class Composer {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async compose({ text }: Draft, { principal, conversation, project }: Setting): Promise<NewEntry> {
    const request = { agent: conversation.agent, conversation: conversation.id, project };
    const { tail } = await this.#parts.prompts.get(principal, 'chat', request);
    // The tail is stored with its message. Sent anew each time, it would change what a provider has cached.
    return { role: 'user', text, attachments: [], wording: `${text}\n\n[${tail}]` };
  }
}
