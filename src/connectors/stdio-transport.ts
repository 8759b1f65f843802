import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { deserializeMessage, type JSONRPCMessage, type Transport } from '@modelcontextprotocol/client';
import { KIB, LIMITS, MIB } from '../core/limits.ts';
import type { StreamName } from '../runtime/channel/call.ts';
import type { Computer } from '../runtime/computer.ts';
import { type Exit, runConnector } from '../runtime/connector-process.ts';
import { Fault } from './fault.ts';

const KEPT_STDERR_BYTES = 64 * KIB;
/** A server that writes without end must not take the daemon's time. */
const BYTES_PER_MS = 16 * KIB;
const NEWLINE = 10;

interface Program {
  words: string[];
  env: Record<string, string>;
}

/** MCP's stdio transport, to a program in a member's computer. */
export class ChannelTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  readonly #computer: Computer;
  readonly #program: Program;
  readonly #onFault: (fault: unknown) => void;
  readonly #input = new PassThrough();
  readonly #ending = new AbortController();
  #line: Buffer[] = [];
  #lineBytes = 0;
  #linesSinceSend = 0;
  #stderr = Buffer.alloc(0);

  constructor(computer: Computer, program: Program, onFault: (fault: unknown) => void) {
    this.#computer = computer;
    this.#program = program;
    this.#onFault = onFault;
  }

  /** The end of its standard error. */
  get complaint(): string {
    return this.#stderr.toString();
  }

  async start(): Promise<void> {
    const { signal } = this.#ending;
    const onOutput = async (stream: StreamName, data: Buffer): Promise<void> => {
      if (stream === 'stdout') this.#read(data);
      else this.#stderr = Buffer.concat([this.#stderr, data]).subarray(-KEPT_STDERR_BYTES);
      await sleep(data.length / BYTES_PER_MS);
    };
    void runConnector(this.#computer, this.#program, { signal, input: this.#input, onOutput })
      .then(faultOf, (error: unknown) => error)
      .then((fault) => signal.aborted || this.#onFault(fault));
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#ending.signal.throwIfAborted();
    // An answer to the server's own request is no sign that its output is wanted.
    if ('method' in message) this.#linesSinceSend = 0;
    if (this.#input.writableLength > LIMITS.connectorMessageBytes)
      this.#onFault(new Fault('it is not reading its input'));
    else this.#input.write(`${JSON.stringify(message)}\n`);
  }

  async close(): Promise<void> {
    if (this.#ending.signal.aborted) return;
    this.#ending.abort();
    this.#input.destroy();
    this.onclose?.();
  }

  #read(data: Buffer): void {
    for (let start = 0; start < data.length; ) {
      const end = data.indexOf(NEWLINE, start);
      const piece = data.subarray(start, end < 0 ? undefined : end);
      this.#line.push(piece);
      this.#lineBytes += piece.length;
      if (this.#lineBytes > LIMITS.connectorMessageBytes)
        throw new Fault(`it sent a message of over ${LIMITS.connectorMessageBytes / MIB} MiB`);
      if (end < 0) return;
      if (++this.#linesSinceSend > LIMITS.connectorMessagesPerCall)
        throw new Fault(`it wrote over ${LIMITS.connectorMessagesPerCall} lines unasked`);
      const message = messageIn(Buffer.concat(this.#line.splice(0)).toString());
      this.#lineBytes = 0;
      start = end + 1;
      if (message) this.onmessage?.(message);
    }
  }
}

/** Many servers print a banner or a log line among their messages. */
function messageIn(line: string): JSONRPCMessage | undefined {
  try {
    return line.trimStart().startsWith('{') ? deserializeMessage(line) : undefined;
  } catch {
    return undefined;
  }
}

function faultOf({ exit_code, out_of_memory }: Exit): Fault {
  if (out_of_memory) return new Fault('the computer ran out of memory');
  if (exit_code === 127)
    return new Fault('its command was not found; an admin can add it to its dependencies');
  return new Fault(`it exited with code ${exit_code}`);
}
