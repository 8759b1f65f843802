import { clip } from '../core/clip.ts';
import { BerthError } from '../core/errors.ts';
import type { Authorship, Caller, Task } from './job.ts';
import type { ScheduleInput } from './schedule.ts';
import { parseAt, parseCron, type When } from './when.ts';

const NAME_CHARACTERS = 60;

/** What the input leaves out stays as it was `before`. */
export function taskOf(input: ScheduleInput, caller: Caller, authorship: Authorship, before?: Task): Task {
  notBoth(input, 'command', 'prompt');
  const old = {
    command: before && 'command' in before && input.prompt === undefined ? before : undefined,
    prompt: before && 'prompt' in before && input.command === undefined ? before : undefined,
  };
  const command = input.command ?? old.command?.command;
  if (command !== undefined) {
    onlyFor('prompt', input, 'agent', 'project');
    const workdir = input.workdir ?? (old.command ? old.command.workdir : caller.origin.folder);
    return { command, workdir, timeout: input.timeout ?? old.command?.timeout };
  }
  const prompt = input.prompt ?? old.prompt?.prompt;
  if (prompt === undefined) throw new BerthError('invalid_input', 'Give a command or a prompt.');
  onlyFor('command', input, 'workdir', 'timeout');
  const setting = authorship.settingOf(caller, { ...input, agent: input.agent ?? old.prompt?.agent });
  const keepsProject = old.prompt && input.project === undefined;
  return { prompt, ...setting, ...(keepsProject && { project_id: old.prompt?.project_id ?? null }) };
}

/** Undefined if the input names no time. */
export function whenOf(input: ScheduleInput, zone: string, now: number): When | undefined {
  notBoth(input, 'cron', 'at');
  if (input.cron !== undefined) return parseCron(input.cron, zone, now);
  return input.at === undefined ? undefined : parseAt(input.at, zone, now);
}

/** For a schedule that has no name. */
export function openingOf(task: Task): string {
  return clip(('command' in task ? task.command : task.prompt).replace(/\s+/g, ' ').trim(), NAME_CHARACTERS);
}

function notBoth(input: ScheduleInput, one: keyof ScheduleInput, other: keyof ScheduleInput): void {
  if (input[one] !== undefined && input[other] !== undefined)
    throw new BerthError('invalid_input', `Give ${one} or ${other}, not both.`);
}

function onlyFor(kind: string, input: ScheduleInput, ...fields: (keyof ScheduleInput)[]): void {
  const given = fields.find((field) => (input[field] ?? undefined) !== undefined);
  if (given) throw new BerthError('invalid_input', `${given}: only a ${kind} has one`);
}
