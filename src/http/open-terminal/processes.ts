import { BerthError, hasCode } from '../../core/errors.ts';
import type { CommandData } from '../../tools/command-result.ts';
import type { ToolInput } from '../../tools/list.ts';
import type { Chat } from './chat.ts';
import { Transcript, Transcripts } from './transcripts.ts';

type Report = Partial<CommandData>;
type Command = Pick<ToolInput<'execute_cmd'>, 'command' | 'workdir' | 'env'>;
type View = { offset?: number; tail?: number };

const SHOWN_COMMAND_CHARACTERS = 2000;

/** Background commands, in the dialect's terms. */
export class Processes {
  readonly #transcripts = new Transcripts();

  async run(chat: Chat, command: Command, wait: number, view: View): Promise<object> {
    const transcript = new Transcript(command.command.slice(0, SHOWN_COMMAND_CHARACTERS));
    if (!chat.offers('process')) {
      // Nothing could read it later, so it runs to its end.
      const { data } = await chat.call('execute_cmd', command);
      return reply(null, record(transcript, data), data, view);
    }
    const { data: started } = await chat.call('execute_cmd', { ...command, background: true });
    const id = started.process_id ?? '';
    this.#transcripts.keep(chat.userId, id, record(transcript, started));
    if (wait === 0 || !started.running) return reply(id, transcript, started, view);
    try {
      const { data } = await chat.call('process', { action: 'wait', process_id: id, timeout: wait });
      const notices = [...started.notices, ...(data.notices ?? [])];
      return reply(id, record(transcript, data), { ...data, notices }, view);
    } catch (error) {
      // As an error this would look as if the command had not run, and it would be sent again.
      if (!hasCode(error, 'forbidden', 'approval_required', 'rate_limited')) throw error;
      const notice = `It has started, but could not be waited for. ${error.message}`;
      return reply(id, transcript, { ...started, notices: [...started.notices, notice] }, view);
    }
  }

  async status(chat: Chat, id: string, wait: number, view: View): Promise<object> {
    const { transcript, data } = await this.#act(chat, id, { action: 'wait', timeout: wait }, view.offset);
    return reply(id, transcript, data, view);
  }

  async write(chat: Chat, id: string, input: string): Promise<object> {
    const { data } = await this.#act(chat, id, { action: 'write', input });
    return { status: 'ok', ...told(data) };
  }

  async kill(chat: Chat, id: string): Promise<object> {
    const { transcript, data } = await this.#act(chat, id, { action: 'kill' });
    // One that had finished by itself keeps saying so.
    transcript.killed ||= (data.exit_code ?? Infinity) > 128;
    return { status: 'killed', ...told(data) };
  }

  async list(chat: Chat): Promise<object[]> {
    const { processes = [] } = (await chat.call('process', { action: 'list' })).data;
    return processes.map((process) => {
      const transcript = this.#transcripts.find(chat.userId, process.process_id);
      return summary(process.process_id, process.command, transcript, process);
    });
  }

  async #act(
    chat: Chat,
    id: string,
    input: Omit<ToolInput<'process'>, 'process_id'>,
    offset?: number,
  ): Promise<{ transcript: Transcript; data: Report }> {
    const transcript = this.#transcripts.find(chat.userId, id) ?? new Transcript('', offset);
    const { data } = await chat.call('process', { ...input, process_id: id }).catch((error: unknown) => {
      if (!hasCode(error, 'not_found')) throw error;
      throw new BerthError('not_found', 'There is no such process. list_processes shows those that exist.');
    });
    this.#transcripts.keep(chat.userId, id, record(transcript, data));
    return { transcript, data };
  }
}

function record(transcript: Transcript, report: Report): Transcript {
  transcript.add('stdout', report.stdout ?? '');
  transcript.add('stderr', report.stderr ?? '');
  if (report.truncated) transcript.cut = { file: report.stdout_file ?? report.stderr_file ?? null };
  return transcript;
}

function reply(id: string | null, transcript: Transcript, report: Report, { offset, tail }: View): object {
  const page = transcript.read(offset, tail);
  return {
    ...summary(id, transcript.command, transcript, report),
    ...page,
    truncated: page.truncated || transcript.cut !== undefined,
    ...told(report),
  };
}

function summary(
  id: string | null,
  command: string,
  transcript: Transcript | undefined,
  report: Report,
): object {
  const ended = transcript?.killed || report.timed_out ? 'killed' : 'done';
  return {
    id,
    command,
    status: report.running ? 'running' : ended,
    exit_code: report.exit_code ?? null,
    log_path: transcript?.cut?.file ?? null,
  };
}

function told({ notices = [] }: Report): object {
  return notices.length > 0 ? { notices } : {};
}
