import { z } from 'zod';
import { LIMITS } from '../core/limits.ts';
import type { Repeat } from './repeat.ts';

const text = z
  .string()
  .max(LIMITS.scheduleCharacters, `at most ${LIMITS.scheduleCharacters} characters; put the rest in a file`)
  .refine((value) => value.trim() !== '', 'must not be empty')
  .refine((value) => !value.includes('\0'), 'must not hold a NUL character');

/** What the tool and the routes have in common. */
export const SCHEDULE_FIELDS = {
  name: z.string().trim().max(LIMITS.titleCharacters).optional().describe('A short title.'),
  command: text.optional().describe('A bash command to run.'),
  prompt: text.optional().describe('In place of command: a message for an agent, in a new conversation.'),
  cron: z
    .string()
    .max(200)
    .optional()
    .describe('To repeat: five fields in the user\'s time zone, as in "30 7 * * mon-fri".'),
  at: z
    .string()
    .max(64)
    .optional()
    .describe('To run once: "2027-01-31 09:00" in the user\'s time zone, or a delay such as +30m.'),
  workdir: z.string().min(1).max(LIMITS.pathBytes).optional().describe('Where a command starts.'),
  timeout: z
    .number()
    .positive()
    .max(LIMITS.maxTimeoutSeconds)
    .optional()
    .describe(`Seconds for a command. Default and most: ${LIMITS.maxTimeoutSeconds}.`),
};

export const scheduleInputSchema = z.strictObject({
  ...SCHEDULE_FIELDS,
  agent: z.string().min(1).max(255).optional().describe("For a prompt. Default: the user's usual one."),
  project: z
    .string()
    .min(1)
    .max(512)
    .nullable()
    .optional()
    .describe('For a prompt: the project that it is about.'),
  paused: z.boolean().optional(),
});

export type ScheduleInput = z.output<typeof scheduleInputSchema>;

export type Outcome = 'succeeded' | 'failed' | 'skipped' | 'interrupted';

export interface ScheduleRun {
  id: string;
  /** `waiting` is for an approval. `skipped` means that the run before was still going. */
  state: Outcome | 'running' | 'waiting';
  /** Null if somebody asked for it. */
  due_at: string | null;
  started_at: string;
  /** Null too if it was interrupted. */
  ended_at: string | null;
  exit_code: number | null;
  /** What a command printed, or the agent's last reply. */
  output: string;
  /** Why it failed, unless the exit code says it. */
  problem: string | null;
  /** The id of a prompt's conversation. */
  conversation: string | null;
}

export interface Schedule {
  id: string;
  name: string;
  command: string | null;
  workdir: string | null;
  timeout: number | null;
  prompt: string | null;
  /** Who answers a prompt, or whose rules hold for a command. */
  agent: string;
  project: string | null;
  /** Whether its author is an agent, through the tool. */
  by_agent: boolean;
  cron: string | null;
  repeat: Repeat | null;
  at: string | null;
  /** When it runs, in English. */
  description: string;
  time_zone: string;
  /** `done` is for a single run that is over. */
  state: 'active' | 'paused' | 'done';
  /** Why Berth paused it. */
  problem: string | null;
  next_at: string | null;
  last_run: Omit<ScheduleRun, 'output'> | null;
  created_at: string;
}
