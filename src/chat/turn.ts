import { BerthError, hasCode } from '../core/errors.ts';
import type { Approvals } from '../policy/approvals.ts';
import type { Mandate } from '../policy/mandate.ts';
import type { Origin } from '../policy/origin.ts';
import type { Principal } from '../policy/principal.ts';
import { type Agent, hasTool } from '../prompt/agents.ts';
import type { Prompts } from '../prompt/prompts.ts';
import type { Pipeline, ToolDescription } from '../tools/pipeline.ts';
import { runCalls, tidyCalls } from './calls.ts';
import { retold, toSummarise } from './compaction.ts';
import { Feed } from './feed.ts';
import { intakeOf, withholding } from './media.ts';
import { type NewEntry, shown, unanswered } from './messages.ts';
import type { Asker } from './models/asker.ts';
import type { Model } from './models/model.ts';
import type { Reply } from './models/reply.ts';
import { CUT_SHORT, failed, roundLimit, STOPPED } from './notices.ts';
import { promptOf, toolsOf } from './request.ts';
import type { StoredConversation } from './store.ts';
import type { SystemAgent } from './system-agent.ts';
import { tokensIn } from './tokens.ts';
import { isSummary, type Transcript } from './transcript.ts';

export interface TurnParts {
  asker: Asker;
  system: SystemAgent;
  pipeline: Pipeline;
  prompts: Prompts;
  approvals: Approvals;
  rounds: number;
  /** Logs what its reader cannot be told. */
  explain(failure: unknown): BerthError;
}

export interface Setting {
  conversation: StoredConversation;
  transcript: Transcript;
  agent: Agent;
  model: Model;
  mandate?: Mandate;
  /** As of now, so that a new role or group holds from the next step on. */
  principal(): Principal;
  /** Its path, while the user is a member. */
  project(): string | undefined;
  setWaiting(callId: string, waits: boolean): void;
}

const NO_USAGE = { input_tokens: 0, cached_tokens: 0, output_tokens: 0 };
const SUMMARY_LEAD = 'This is a summary of the conversation so far. Go on from where it ends.';

/** The agent loop, from one message of a user's to the model's last reply. It goes on from any stored state. */
export class Turn {
  readonly feed = new Feed();
  /** The calls whose delegate waits for an approval. Not on disk, since they must not be made again after a crash. */
  readonly waitingBelow = new Set<string>();
  readonly #parts: TurnParts;
  readonly #setting: Setting;
  readonly #ending = new AbortController();
  #abandoned = false;
  /** The text that is streaming, which is kept if the turn is stopped. */
  #draft = '';
  /** Where the model was last told that it works. Its calls run there, even if the user has since left the project. */
  #told: Origin | undefined;

  constructor(parts: TurnParts, setting: Setting) {
    this.#parts = parts;
    this.#setting = setting;
  }

  get abandoned(): boolean {
    return this.#abandoned;
  }

  /** Gives true if the model finished. It throws only if a message cannot be stored. */
  async run(): Promise<boolean> {
    try {
      const ending = await this.#loop();
      if (ending) this.append(ending);
      return !ending;
    } catch (failure) {
      const stopped = this.#ending.signal.aborted;
      if (stopped && this.#draft) this.#appendReply([{ type: 'text', text: this.#draft }], NO_USAGE);
      this.append(stopped ? STOPPED : failed(this.#parts.explain(failure)));
      return false;
    }
  }

  /** Ends the model's request and the calls that run. */
  stop(): void {
    this.#ending.abort(new BerthError('cancelled', 'The user stopped this.'));
  }

  /** Stops, and leaves all as a crash would. */
  abandon(): void {
    this.#abandoned = true;
    this.#ending.abort(new BerthError('interrupted', 'Berth is stopping.'));
  }

  append(entry: NewEntry, forgetting?: number): void {
    if (this.#abandoned) return;
    this.feed.push({ type: 'message', message: shown(this.#setting.transcript.append(entry, forgetting)) });
  }

  /** Gives the notice to end with, if the model did not simply finish. */
  async #loop(): Promise<NewEntry | undefined> {
    for (let round = 0; ; round++) {
      await this.#runCalls();
      this.#ending.signal.throwIfAborted();
      this.feed.settle();
      if (round === this.#parts.rounds) return roundLimit(round);

      const { parts, usage, finish } = await this.#ask();
      this.#appendReply(tidyCalls(parts, this.#setting.transcript.entries), usage);
      if (parts.some(({ type }) => type === 'call')) continue;
      if (finish === 'length' || finish === 'content-filter') return CUT_SHORT[finish];
      return parts.some((part) => part.type === 'text' && part.text.trim()) ? undefined : CUT_SHORT.empty;
    }
  }

  async #ask(overflowed = false): Promise<Reply> {
    const { asker, prompts } = this.#parts;
    const { conversation, transcript, agent, model, mandate, principal, project } = this.#setting;
    const request = { agent: agent.id, conversation: conversation.id, project: project() };
    this.#told = this.#origin();
    const { prefix } = await prompts.get(principal(), this.#told.surface, request, mandate);
    const tools = toolsOf(this.tools());
    const fixedTokens = tokensIn(prefix.text) + tokensIn(JSON.stringify(tools));
    const compacted = await this.#compact(fixedTokens, overflowed);
    if (overflowed && !compacted) throw tooLong(model);
    try {
      return await asker.ask(model, {
        ...this.#job(),
        prompt: promptOf(prefix.text, transcript.entries, model, asker.formatOf(model)),
        tools,
        onDelta: (type, delta) => {
          if (type === 'text') this.#draft += delta;
          this.feed.push({ type, delta });
        },
      });
    } catch (error) {
      const notice = withholding(error, transcript.entries, model, asker.formatOf(model), overflowed);
      if (notice) {
        this.append(notice);
        return this.#ask();
      }
      if (!hasCode(error, 'context_overflow')) throw error;
      if (overflowed) throw tooLong(model);
      return this.#ask(true);
    }
  }

  async #compact(fixedTokens: number, overflowed: boolean): Promise<boolean> {
    const { transcript, model } = this.#setting;
    const old = toSummarise(transcript.entries, {
      contextTokens: model.context_tokens,
      fixedTokens,
      overflowed,
    });
    const last = old.findLast((entry) => !isSummary(entry));
    if (!last) return false;
    this.feed.push({ type: 'compacting' });
    const text = await this.#parts.system.summary(old.map(retold).filter(Boolean).join('\n\n'), this.#job());
    this.append({ role: 'notice', kind: 'summary', text, wording: `[${SUMMARY_LEAD}]\n\n${text}` }, last.seq);
    return true;
  }

  async #runCalls(): Promise<void> {
    const { pipeline, approvals, explain } = this.#parts;
    const { conversation, transcript, model, principal, setWaiting } = this.#setting;
    const calls = unanswered(transcript.entries);
    if (calls.length === 0) return;
    const { signal } = this.#ending;
    const origin = this.#told ?? this.#origin();
    const astray = !this.#told && conversation.project_id && !this.#setting.project();
    const intake = intakeOf(model, this.#parts.asker.formatOf(model), transcript.entries);
    await runCalls(calls, {
      tools: this.tools(),
      room: model.context_tokens / 4,
      feed: this.feed,
      signal,
      approvals,
      call(name, input, preview, call) {
        if (astray)
          throw new BerthError('not_found', 'The user is no longer in the project that this call was for.');
        return pipeline.call(principal(), name, input, {
          origin: { ...origin, call },
          signal,
          preview,
          intake,
        });
      },
      setWaiting,
      explain,
      append: (entry) => this.append(entry),
    });
  }

  tools(): ToolDescription[] {
    const { agent, mandate, principal } = this.#setting;
    return this.#parts.pipeline
      .listFor(principal(), this.#told ?? this.#origin())
      .filter(({ name }) => hasTool(agent, name))
      .filter(({ name }) => mandate?.tools.includes(name) ?? true);
  }

  #origin(): Origin {
    const { conversation, agent, mandate, project } = this.#setting;
    const { surface = 'chat', sandbox, callers, exchange } = mandate ?? {};
    const place = this.#parts.prompts.workplace(agent.id, project(), mandate);
    return { surface, agent: agent.id, conversation: conversation.id, sandbox, callers, exchange, ...place };
  }

  #job() {
    return {
      model: this.#setting.model,
      userId: this.#setting.conversation.user_id,
      signal: this.#ending.signal,
      onRetry: (reason: string, waitMs: number): void => {
        this.#draft = '';
        this.feed.push({ type: 'retry', reason, wait_seconds: Math.ceil(waitMs / 1000) });
      },
    };
  }

  #appendReply(parts: Reply['parts'], usage: Reply['usage']): void {
    this.#draft = '';
    this.append({ role: 'assistant', parts, usage, model: this.#setting.model.id });
  }
}

function tooLong({ id }: Model): BerthError {
  return new BerthError(
    'context_overflow',
    `This is too long for ${id}, even with the rest summarised. Send less, or attach it as a file. If short messages fail too, an admin should give the model a larger context.`,
  );
}
