import { BerthError, hasCode } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Approvals } from '../../policy/approvals.ts';
import type { Policy } from '../../policy/policy.ts';
import type { Principal, User } from '../../policy/principal.ts';
import type { Scrubbing } from '../../policy/scrub-output.ts';
import type { Sandboxes } from '../../runtime/sandboxes.ts';
import { openingOf } from '../../schedules/draft.ts';
import type { Job, Performance, Performer, PromptTask, Result, Task } from '../../schedules/job.ts';
import type { Composer } from '../compose.ts';
import type { NoticeMessage } from '../messages.ts';
import type { ConversationStore, StoredConversation } from '../store.ts';
import { type AuthorParts, type Authors, argumentsOf, originOf, termsOf } from './authors.ts';

interface Parts extends Pick<AuthorParts, 'pipeline' | 'models' | 'turns'> {
  authors: Authors;
  approvals: Approvals;
  policy: Policy;
  scrubbing: Scrubbing;
  sandboxes: Sandboxes;
  composer: Composer;
  store: ConversationStore;
  userOf(id: string): User | undefined;
}

const FOR_GOOD = new AbortController().signal;
const UNATTENDED =
  '[A schedule sent this message, and its time is now. Nobody is here to answer a question. Do what it says; your last reply is kept for the user to read.]';

/** Runs a schedule's command through the pipeline, or its prompt as a turn of a new conversation. */
export class SchedulePerformer implements Performer {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  lapse(user: User, job: Job): string | undefined {
    return this.#parts.authors.lapse(user, job);
  }

  perform(user: User, job: Job, performance: Performance): Promise<Result> {
    const { task } = job;
    return 'command' in task
      ? this.#run(user, job, task, performance)
      : this.#ask(user, job, task, performance);
  }

  discard(user_id: string, conversations: string[]): void {
    const { store, turns } = this.#parts;
    for (const id of conversations) {
      // One that the member has written in is a chat like any other.
      if (store.get({ id, user_id }).kind !== 'scheduled') continue;
      store.delete({ id, user_id });
      turns.forget({ id, user_id });
    }
  }

  async #run(
    user: User,
    job: Job,
    task: Exclude<Task, PromptTask>,
    { signal, waitsWhen }: Performance,
  ): Promise<Result> {
    const { pipeline, approvals } = this.#parts;
    const [input, origin] = [argumentsOf(task), originOf(job.author)];
    for (;;) {
      try {
        waitsWhen(() => false);
        const { data } = await pipeline.call(this.#principal(user, job), 'execute_cmd', input, {
          origin,
          signal,
        });
        const output = [
          data.stdout,
          data.stderr && `[stderr]\n${data.stderr}`,
          ...data.notices.map((each) => `[${each}]`),
        ]
          .filter(Boolean)
          .map((part) => (part.endsWith('\n') ? part : `${part}\n`));
        const problem = data.timed_out ? `It was ended after ${input.timeout} seconds.` : null;
        return { exit_code: data.exit_code, output: output.join(''), problem };
      } catch (error) {
        if (!hasCode(error, 'approval_required')) throw error;
        waitsWhen(() => true);
        const outcome = await approvals.outcome(String(error.details?.approval_id), signal);
        if (outcome === 'denied') throw new BerthError('forbidden', 'The approver refused it.');
        if (outcome === 'expired')
          throw new BerthError(
            'approval_required',
            `Nobody approved it within ${LIMITS.approvalMinutes} minutes.`,
          );
      }
    }
  }

  async #ask(user: User, job: Job, task: PromptTask, performance: Performance): Promise<Result> {
    const { authors, store, turns, models, composer, pipeline, sandboxes } = this.#parts;
    const { signal } = performance;
    const { agent, project_id, prompt } = task;
    const principal = this.#principal(user, job);
    const model = models.forChat(null);
    const particulars = { title: job.name || openingOf(task), titled: true, agent, model: null };
    const conversation = store.create(user.id, { kind: 'scheduled', project_id, ...particulars });
    performance.opened(conversation.id);
    const project = project_id ? authors.projectPath(user, project_id) : undefined;
    const message = await composer.compose(
      { text: prompt },
      { principal, conversation, model, project, signal },
      UNATTENDED,
    );
    signal.throwIfAborted();

    // A person could have sent it in the chat. An agent stays under the rules of its own surface.
    const surface = job.author.byAgent ? job.author.surface : 'chat';
    const offered = pipeline.listFor(principal, { surface, agent }).map(({ name }) => name);
    // Without the tool, no schedule can make more of itself.
    const tools = offered.filter((name) => name !== 'schedule');
    const mandate = { surface, tools, callers: [], reviewing: false };
    const { done } = turns.start(conversation, { ...termsOf(job.author), mandate }, message);
    performance.waitsWhen(() => turns.stateOf(conversation.id) === 'waiting');
    const stop = (): void => void turns.stop(conversation.id);
    signal.addEventListener('abort', stop);
    try {
      const result = await this.#follow(user, conversation, done);
      signal.throwIfAborted();
      return result;
    } finally {
      signal.removeEventListener('abort', stop);
      await sandboxes.endConversation(user.id, conversation.id);
    }
  }

  async #follow(user: User, conversation: StoredConversation, done: Promise<boolean>): Promise<Result> {
    const { turns, scrubbing, policy } = this.#parts;
    let reply = '';
    let ending: NoticeMessage | undefined;
    for await (const event of turns.events(conversation, 0, FOR_GOOD)) {
      if (event.type !== 'message') continue;
      if (event.message.role === 'assistant') reply = event.message.text;
      if (event.message.role === 'notice') ending = event.message;
    }
    // A model may have read a secret from a file, which no tool scrubs.
    const output = scrubbing.text({ user, group: policy.groupOf(user) }, reply);
    return { exit_code: null, output, problem: (await done) ? null : (ending?.text ?? 'It ended early.') };
  }

  /** Read anew, since an approval may have taken an hour. */
  #principal({ id }: User, job: Job): Principal {
    const user = this.#parts.userOf(id);
    if (!user?.active) throw new BerthError('forbidden', 'This account is deactivated.');
    return this.#parts.authors.principalFor(user, job);
  }
}
