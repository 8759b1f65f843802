import type { Origin } from '../policy/origin.ts';
import type { Principal, User } from '../policy/principal.ts';
import type { ScheduleRun } from './schedule.ts';

export type Task =
  | { command: string; workdir?: string; timeout?: number }
  | { prompt: string; agent: string; project_id: string | null };

/** Who set a schedule up. No rights are stored: each run works out what this caller could do now. */
export interface Author extends Pick<Origin, 'surface' | 'agent'> {
  /** It came through the tool, so the agent's own list of tools holds too. */
  byAgent: boolean;
  acting: boolean;
  /** The key that it came with. */
  key?: KeyMark;
  /** In a group chat, the writer whose message led to it. */
  writer?: string;
}

export interface KeyMark {
  id: string;
  /** Set for an app's key, since the app's next key should serve as well. */
  app?: string;
}

export interface Job {
  name: string;
  task: Task;
  author: Author;
}

export interface Caller {
  principal: Principal;
  origin: Origin;
  byAgent: boolean;
}

export type Result = Pick<ScheduleRun, 'exit_code' | 'output' | 'problem'>;

/** What the one who performs a run can tell the scheduler. */
export interface Performance {
  signal: AbortSignal;
  /** Gives the way to ask whether it waits for an approval, and so takes up no place. */
  waitsWhen(test: () => boolean): void;
  opened(conversation: string): void;
}

/** The part that knows of tools and agents. The daemon supplies it. */
export interface Performer {
  /** Gives why the job's author could no longer do it, if so. */
  lapse(user: User, job: Job): string | undefined;
  perform(user: User, job: Job, performance: Performance): Promise<Result>;
  /** For the conversations of runs that are no longer kept. */
  discard(userId: string, conversations: string[]): void;
}

/** The same for making one. */
export interface Authorship {
  /** Throws unless the caller could do the task now. */
  sign(caller: Caller, task: Task): Author;
  /** Fills in what a prompt leaves out. */
  settingOf(caller: Caller, wish: { agent?: string; project?: string | null }): Omit<PromptTask, 'prompt'>;
  projectPath(user: User, id: string): string | undefined;
}

export type PromptTask = Extract<Task, { prompt: string }>;
