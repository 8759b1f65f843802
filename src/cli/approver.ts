import type { Command } from 'commander';
import { type ChatEvent, isApiError } from '../client/index.ts';
import { describeApproval } from './commands/approval.ts';
import { connect } from './connect.ts';
import type { Keyboard } from './keyboard.ts';
import { reportFailure } from './output.ts';
import { aside } from './turn-printer.ts';

/** Asks about a turn's approvals one by one, beside its stream, since somebody else may decide first. */
export class Approver {
  readonly #command: Command;
  readonly #keyboard: Keyboard | undefined;
  /** By call. */
  readonly #waiting = new Map<string, AbortController>();
  #asking = Promise.resolve();

  constructor(command: Command, keyboard: Keyboard | undefined) {
    this.#command = command;
    this.#keyboard = keyboard;
  }

  see(event: ChatEvent): void {
    if (event.type === 'call') this.#waiting.get(event.call_id)?.abort();
    if (event.type === 'message' && event.message.role === 'tool')
      this.#waiting.get(event.message.call_id)?.abort();
    if (event.type !== 'approval') return;
    const over = this.#waiting.get(event.call_id);
    const wait = over && !over.signal.aborted ? over : new AbortController();
    this.#waiting.set(event.call_id, wait);
    this.#asking = this.#asking.then(() => this.#ask(event.approval_id, event.link, wait.signal));
  }

  close(): void {
    for (const wait of this.#waiting.values()) wait.abort();
  }

  async #ask(id: string, link: string, signal: AbortSignal): Promise<void> {
    // With the key's own rights, since acting for somebody never decides their approvals.
    const { approvals } = connect(this.#command);
    try {
      const approval = await approvals.get(id);
      if (signal.aborted || approval.state !== 'pending') return;
      if (!this.#keyboard || !approval.can_decide) return aside(`Waiting for approval: ${link}`, Infinity);
      console.error(describeApproval(approval));
      const answer = await this.#keyboard.answer('Approve? [y/N] ', signal);
      await approvals.decide(id, /^y(es)?$/i.test(answer.trim()) ? 'approve' : 'deny');
    } catch (error) {
      if (signal.aborted || this.#keyboard?.left.aborted) return;
      if (isApiError(error, 'not_found')) aside(`Waiting for approval: ${link}`, Infinity);
      else reportFailure(this.#command, error);
    }
  }
}
