import { Commands } from '../commands.ts';
import type { Computer } from '../computer.ts';

export interface Result {
  code: number | null;
  output: string;
  complaint: string;
}

/** Runs one of the doctor's short commands. */
export async function shell(computer: Computer, command: string): Promise<Result> {
  const { exit_code, stdout, stderr } = await new Commands(computer).run({
    command,
    workdir: '/',
    timeout: 15,
  });
  return { code: exit_code, output: stdout.head.trim(), complaint: stderr.head.trim() };
}
