import { LIMITS } from '../../core/limits.ts';
import { HOME } from '../../namespace/paths.ts';

/** The working directory of each chat, until the daemon stops. A user's least used one goes first. */
export class ChatFolders {
  readonly #byUser = new Map<string, Map<string, string>>();

  get(userId: string, chat: string | undefined): string {
    const folder = chat === undefined ? undefined : this.#byUser.get(userId)?.get(chat);
    if (folder === undefined) return HOME;
    this.set(userId, chat, folder);
    return folder;
  }

  set(userId: string, chat: string | undefined, folder: string): void {
    if (chat === undefined) return;
    const chats = this.#byUser.get(userId) ?? new Map<string, string>();
    this.#byUser.set(userId, chats);
    chats.delete(chat);
    if (folder !== HOME) chats.set(chat, folder);
    const [oldest] = chats.keys();
    if (oldest !== undefined && chats.size > LIMITS.chatFoldersPerUser) chats.delete(oldest);
  }
}
