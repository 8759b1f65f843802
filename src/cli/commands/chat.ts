import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import type { Command } from 'commander';
import type { Attachment, Client } from '../../client/index.ts';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { Approver } from '../approver.ts';
import { connectAsUser, userOption } from '../connect.ts';
import { Keyboard } from '../keyboard.ts';
import { EXIT, reportFailure, show, table, wantsJson } from '../output.ts';
import { pipedText } from '../piped-text.ts';
import { aside, TurnPrinter } from '../turn-printer.ts';
import { requireFile } from './file.ts';

interface Options {
  agent?: string;
  project?: string;
  model?: string;
  file: string[];
  continue?: true;
  resume?: string;
  list?: true;
  stdin: boolean;
}

interface Session {
  command: Command;
  client: Client;
  id: string;
  /** With a person at it. */
  keyboard?: Keyboard;
  /** They go with the next message. */
  attachments: Attachment[];
}

const UNFINISHED = ['stopped', 'interrupted', 'failed', 'round_limit', 'cut_short'];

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
    .option('-n, --no-stdin', 'leave standard input unread')
    .addHelpText(
      'after',
      `
Examples:
  berth chat --user alice
  git diff | berth chat --user alice 'Review this'
  ./slow-job | berth chat --user alice 'Did it work?' -

Piped text follows the message. A pipe that is silent for ${LIMITS.pipeSilenceSeconds} s is left out, unless the last word is -.
Ctrl-C stops the assistant, and Ctrl-D leaves. --json prints one event a line.`,
    )
    .action(async (words: string[], options: Options, command: Command) => {
      const client = connectAsUser(command);
      if (options.list) return list(command, client, options);
      const text = await firstMessage(words, options);
      const attachments: Attachment[] = [];
      for (const file of options.file) {
        await requireFile(file);
        attachments.push(await client.uploads.create(basename(file), createReadStream(file)));
      }
      const id = await open(client, options);
      const keyboard = process.stdin.isTTY ? new Keyboard(process.stdin, process.stderr) : undefined;
      const session = { command, client, id, keyboard, attachments };
      try {
        if (keyboard && !text) await converse(session, keyboard);
        else if (!(await turn(session, text))) process.exitCode = EXIT.refused;
      } finally {
        keyboard?.close();
        if (!options.continue && options.resume === undefined)
          await dropIfEmpty(session).catch(() => undefined);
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

async function converse(session: Session, keyboard: Keyboard): Promise<void> {
  const { command, client, id } = session;
  if ((await client.conversations.get(id)).state !== 'idle') await turn(session);
  for (let text = await keyboard.message('> '); text !== undefined; text = await keyboard.message('> ')) {
    if (!text.trim()) continue;
    await turn(session, text).catch((error: unknown) => reportFailure(command, error));
    if (!keyboard.left.aborted) console.error();
  }
  console.error();
  if (await lastSeq(session)) aside(`To go on: berth chat --resume ${id}`);
}

/** With no text, follows the turn that is running. Gives true if the assistant finished. */
async function turn(session: Session, text?: string): Promise<boolean> {
  const { command, client, id, keyboard } = session;
  const { conversations } = client;
  const printer = new TurnPrinter();
  const approver = new Approver(command, keyboard);
  const begun = text === undefined ? lastSeq(session) : send(session, text);
  // Not before the message is stored, or there would be no turn to stop.
  const stop = (): void =>
    void begun.then(
      () => conversations.stop(id).catch((error: unknown) => reportFailure(command, error)),
      () => undefined,
    );
  process.on('SIGINT', stop);
  if (keyboard) keyboard.onInterrupt = stop;
  let finished = true;
  try {
    for await (const event of conversations.events(id, { after: await begun, signal: keyboard?.left })) {
      approver.see(event);
      if (wantsJson(command)) console.log(JSON.stringify(event));
      else printer.print(event);
      if (event.type === 'message' && event.message.role === 'notice')
        finished = !UNFINISHED.includes(event.message.kind);
    }
    return finished;
  } catch (error) {
    if (!keyboard?.left.aborted) throw error;
    aside('The turn goes on without you.');
    return false;
  } finally {
    approver.close();
    process.off('SIGINT', stop);
    if (keyboard) keyboard.onInterrupt = undefined;
  }
}

/** Gives the `seq` before the message's own. If it is refused, the attachments wait for the next. */
async function send(session: Session, text: string): Promise<number> {
  const { client, id, attachments } = session;
  const { seq } = await client.conversations.send(id, { text, attachments });
  session.attachments = [];
  return seq - 1;
}

async function lastSeq({ client, id }: Session): Promise<number> {
  return (await client.conversations.messages(id, { limit: 1 })).messages[0]?.seq ?? 0;
}

/** An empty one would be what --continue finds. */
async function dropIfEmpty(session: Session): Promise<void> {
  if (!(await lastSeq(session))) await session.client.conversations.delete(session.id);
}

/** The words, and then whatever is piped in. It is empty for a person who will type it. */
async function firstMessage(words: string[], { stdin, file }: Options): Promise<string> {
  const dash = words.at(-1) === '-';
  const typed = (dash ? words.slice(0, -1) : words).join(' ');
  if (process.stdin.isTTY) return typed;
  const patience = typed && !dash ? LIMITS.pipeSilenceSeconds * 1000 : undefined;
  const piped = stdin ? await pipedText(process.stdin, patience) : '';
  if (piped === undefined)
    aside(
      'Standard input is silent, so it is left out. End the message with - to wait for it, or skip it with -n.',
    );
  const text = [typed, piped].filter(Boolean).join('\n\n');
  if (!text && file.length === 0)
    throw new BerthError('invalid_input', 'Expected a message, as arguments or as text on standard input.');
  return text;
}
