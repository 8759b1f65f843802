import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { createInterface, type Interface } from 'node:readline/promises';
import { buffer } from 'node:stream/consumers';
import type { Command } from 'commander';
import { type Attachment, type Client, isApiError } from '../../client/index.ts';
import { BerthError } from '../../core/errors.ts';
import { connect, connectAsUser, userOption } from '../connect.ts';
import { EXIT, reportFailure, show, table, wantsJson } from '../output.ts';
import { aside, TurnPrinter } from '../turn-printer.ts';
import { describeApproval } from './approval.ts';
import { requireFile } from './file.ts';

interface Options {
  agent?: string;
  project?: string;
  model?: string;
  file: string[];
  continue?: true;
  resume?: string;
  list?: true;
}

interface Session {
  command: Command;
  client: Client;
  id: string;
  /** With a person at it. */
  terminal?: Interface;
  /** They go with the next message. */
  attachments: Attachment[];
}

export function addChatCommand(program: Command): void {
  program
    .command('chat [message...]')
    .description("talk to a person's assistant; with a message, or with piped input, for one turn")
    .addOption(userOption())
    .option('-a, --agent <id>', 'the agent of a new conversation')
    .option('-p, --project <path>', "begin in a project's folder")
    .option('-m, --model <id>', 'a model other than the default')
    .option(
      '-f, --file <file>',
      'attach a file; may be repeated',
      (file, files: string[]) => [...files, file],
      [],
    )
    .option('-c, --continue', 'go on with the latest conversation')
    .option('-r, --resume <id>', 'go on with this conversation')
    .option('-l, --list', 'list the conversations')
    .addHelpText('after', '\nCtrl-C stops the assistant, and Ctrl-D leaves. --json prints one event a line.')
    .action(async (words: string[], options: Options, command: Command) => {
      const client = connectAsUser(command);
      if (options.list) return list(command, client, options);
      const text = words.length > 0 || process.stdin.isTTY ? words.join(' ') : await piped();
      const attachments: Attachment[] = [];
      for (const file of options.file) {
        await requireFile(file);
        attachments.push(await client.uploads.create(basename(file), createReadStream(file)));
      }
      const id = await open(client, options);
      const terminal = process.stdin.isTTY
        ? createInterface({ input: process.stdin, output: process.stderr })
        : undefined;
      const session = { command, client, id, terminal, attachments };
      try {
        if (terminal && !text) await converse(session, terminal);
        else if (!(await turn(session, text))) process.exitCode = EXIT.refused;
      } finally {
        terminal?.close();
      }
    });
}

async function list(command: Command, client: Client, { project }: Options): Promise<void> {
  const listing = await client.conversations.list({ project });
  const rows = listing.conversations.map(({ id, updated_at, agent, state, title }) => ({
    id,
    used: updated_at,
    agent,
    state,
    title,
  }));
  show(command, listing, table(rows, 'There are no conversations.'));
}

async function open({ conversations }: Client, options: Options): Promise<string> {
  const { agent, project, model } = options;
  if (!options.continue && options.resume === undefined)
    return (await conversations.create({ agent, project, model })).id;
  if (agent) throw new BerthError('invalid_input', 'A conversation keeps its agent. Leave out --agent.');
  const id = options.resume ?? (await conversations.list({ project, limit: 1 })).conversations[0]?.id;
  if (id === undefined) throw new BerthError('not_found', 'There is no conversation to go on with.');
  return (await (model ? conversations.update(id, { model }) : conversations.get(id))).id;
}

async function converse(session: Session, terminal: Interface): Promise<void> {
  const { client, id } = session;
  if ((await client.conversations.get(id)).state !== 'idle') await turn(session, '');
  for (let text = await ask(terminal, '> '); text !== undefined; text = await ask(terminal, '\n> ')) {
    if (text.trim())
      await turn(session, text).catch((error: unknown) => reportFailure(session.command, error));
  }
  const { messages } = await client.conversations.messages(id, { limit: 1 });
  if (messages.length === 0) await client.conversations.delete(id);
  else aside(`To go on: berth chat --resume ${id}`);
}

/** With no text, follows the turn that is running. Gives true if the assistant finished. */
async function turn(session: Session, text: string): Promise<boolean> {
  const { command, client, id, terminal } = session;
  const { conversations } = client;
  const printer = new TurnPrinter();
  const over = new AbortController();
  const stop = (): void =>
    void conversations.stop(id).catch((error: unknown) => reportFailure(command, error));
  (terminal ?? process).on('SIGINT', stop);
  try {
    const events = text
      ? conversations.say(id, { text, attachments: session.attachments.splice(0) })
      : conversations.events(id, {
          after: (await conversations.messages(id, { limit: 1 })).messages[0]?.seq,
        });
    let asking = Promise.resolve();
    for await (const event of events) {
      if (wantsJson(command)) console.log(JSON.stringify(event));
      else printer.print(event);
      // Beside the stream, since somebody else may decide first.
      if (event.type === 'approval') asking = asking.then(() => approve(session, event, over.signal));
      if (event.type === 'message' && event.message.role === 'notice' && event.message.error)
        printer.finished = false;
    }
    return printer.finished;
  } finally {
    over.abort();
    (terminal ?? process).off('SIGINT', stop);
  }
}

async function approve(
  { command, terminal }: Session,
  { approval_id, link }: { approval_id: string; link: string },
  signal: AbortSignal,
): Promise<void> {
  // With the key's own rights, since acting for somebody never decides their approvals.
  const { approvals } = connect(command);
  try {
    const approval = await approvals.get(approval_id);
    if (!terminal || !approval.can_decide) return aside(`Waiting for approval: ${link}`, Infinity);
    console.error(describeApproval(approval));
    const answer = await terminal.question('Approve? [y/N] ', { signal });
    await approvals.decide(approval_id, /^y(es)?$/i.test(answer.trim()) ? 'approve' : 'deny');
  } catch (error) {
    if (isApiError(error, 'not_found')) aside(`Waiting for approval: ${link}`, Infinity);
    else if (!signal.aborted) reportFailure(command, error);
  }
}

/** Undefined at Ctrl-C or Ctrl-D. */
function ask(terminal: Interface, prompt: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    const left = (): void => resolve(undefined);
    terminal.once('close', left);
    terminal
      .question(prompt)
      .then(resolve, left)
      .finally(() => terminal.off('close', left));
  });
}

async function piped(): Promise<string> {
  const { decodeFile } = await import('../../core/encoding.ts');
  const text = decodeFile(await buffer(process.stdin))?.trim();
  if (!text)
    throw new BerthError('invalid_input', 'Expected a message, as arguments or as text on standard input.');
  return text;
}
