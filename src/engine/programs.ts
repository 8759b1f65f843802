import { execa } from 'execa';

export interface Ran {
  ok: boolean;
  output: string;
  /** What it wrote to standard error, or why it did not run. */
  complaint: string;
}

/** Runs one of the host's own programs, such as systemctl. Never give it anything that a member wrote. */
export async function runProgram(program: string, args: string[], seconds = 30): Promise<Ran> {
  const result = await execa(program, args, { reject: false, stdin: 'ignore', timeout: seconds * 1000 });
  return {
    ok: !result.failed,
    output: result.stdout ?? '',
    complaint: result.stderr || (result.shortMessage ?? ''),
  };
}
