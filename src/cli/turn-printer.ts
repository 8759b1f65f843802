import { styleText } from 'node:util';
import type { ChatEvent, Message } from '../client/index.ts';
import { clip } from '../core/clip.ts';

const LINE_CHARACTERS = 160;

/** Prints a turn: the assistant's words on standard output, and all else on standard error. */
export class TurnPrinter {
  /** How much of the model's present reply has been printed. */
  #printed = 0;

  print(event: ChatEvent): void {
    if (event.type === 'text') this.#say(event.delta);
    else if (event.type === 'message') this.#message(event.message);
    else if (event.type === 'compacting') aside('Summarising the conversation so far…');
    else if (event.type === 'retry') {
      this.#endReply();
      aside(`${event.reason} Trying again in ${event.wait_seconds} s.`, Infinity);
    }
  }

  #message(message: Message): void {
    if (message.role === 'assistant') {
      this.#say(message.text.slice(this.#printed));
      this.#endReply();
      for (const call of message.tool_calls) aside(`→ ${call.name} ${call.arguments}`);
    } else if (message.role === 'tool' && message.error) aside(`✗ ${message.text}`);
    else if (message.role === 'tool' && message.name === 'present_file')
      aside(`A file for you: ${message.data?.path} (\`berth file get\` downloads it)`, Infinity);
    else if (message.role === 'user' && message.cut)
      aside(`The model reads the first ${message.cut.at} characters.`);
    else if (message.role === 'notice' && message.kind !== 'summary') {
      this.#endReply();
      aside(message.text, Infinity);
    }
  }

  #say(text: string): void {
    // A model repeats what it has read, which must not be able to drive the terminal.
    process.stdout.write(text.replace(/(?![\n\t])\p{Cc}/gu, ''));
    this.#printed += text.length;
  }

  #endReply(): void {
    if (this.#printed > 0) process.stdout.write('\n');
    this.#printed = 0;
  }
}

export function aside(text: string, most = LINE_CHARACTERS): void {
  const line = clip(text.replace(/\p{Cc}+/gu, ' '), most);
  console.error(process.stderr.isTTY && process.stderr.hasColors() ? styleText('dim', line) : line);
}
