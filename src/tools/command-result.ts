import type { Captured, Report } from '../runtime/reports.ts';
import type { ToolContext, ToolResult } from './tool.ts';

export interface CommandData {
  /** Null while the command runs, and after a timeout. 128 + n if signal n ended it. */
  exit_code: number | null;
  stdout: string;
  stderr: string;
  timed_out: boolean;
  truncated: boolean;
  out_of_memory: boolean;
  running: boolean;
  /** What Berth itself has to say, such as why earlier processes ended. */
  notices: string[];
  process_id?: string;
  /** In the container: the uncut output, as far as it was kept. */
  stdout_file?: string;
  stderr_file?: string;
}

const OUT_OF_MEMORY =
  'The computer ran out of memory, and the kernel killed a process. Work on less at a time, or ask an ' +
  'admin to raise container_memory.';

interface Options {
  processId?: string;
  notices?: string[];
  /** The next move after a timeout. */
  onTimeout?: string;
}

/** Every report becomes a reply here, so none goes out unscrubbed. */
export function commandResult(
  raw: Report,
  context: ToolContext,
  options: Options = {},
): ToolResult<CommandData> {
  const { processId, notices = [], onTimeout = 'Raise timeout, or set background for long work.' } = options;
  const report = context.scrubbing.report(context, raw, processId);
  const told = [...notices, ...context.computer.takeNotices()];
  const data: CommandData = {
    exit_code: report.exit_code,
    stdout: joined(report.stdout),
    stderr: joined(report.stderr),
    timed_out: report.timed_out,
    truncated: Boolean(report.stdout.cut ?? report.stderr.cut),
    out_of_memory: report.out_of_memory,
    running: report.running,
    notices: [...(report.out_of_memory ? [OUT_OF_MEMORY] : []), ...told],
    process_id: processId,
    stdout_file: report.stdout.cut?.file ?? undefined,
    stderr_file: report.stderr.cut?.file ?? undefined,
  };
  const parts = [
    data.stdout,
    data.stderr && `[stderr]\n${data.stderr}`,
    `[${status(data, onTimeout)}]`,
    ...data.notices.map((notice) => `[${notice}]`),
  ];
  const lines = parts.filter(Boolean).map((part) => (part.endsWith('\n') ? part : `${part}\n`));
  return { text: lines.join('').trimEnd(), data };
}

function joined({ head, cut }: Captured): string {
  if (!cut) return head;
  const kept = cut.file_bytes === cut.bytes ? 'All of it is' : `The first ${cut.file_bytes} bytes are`;
  const where = cut.file ? ` ${kept} in ${cut.file}: use read_file or grep_files on it.` : '';
  return `${head}\n[The middle is cut from ${cut.bytes} bytes of output.${where}]\n${cut.tail}`;
}

function status({ running, timed_out, exit_code, process_id }: CommandData, onTimeout: string): string {
  if (running) return `Running as process ${process_id}. Use the process tool to read, write, wait or kill.`;
  if (timed_out) return `Timed out, and was ended with all that it started. ${onTimeout}`;
  return `exit code ${exit_code}`;
}
