import { setMaxListeners } from 'node:events';
import { clip } from '../core/clip.ts';
import { BerthError, hasCode } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { visibleText } from '../core/visible-text.ts';
import { Scrubber } from '../policy/scrub.ts';
import { cancelled } from '../runtime/channel/call.ts';
import type { Computer } from '../runtime/computer.ts';
import type { Answer, Connection } from './connection.ts';
import { Fault } from './fault.ts';
import type { Launch } from './launch.ts';
import { type ListedTool, type Listing, listingOf } from './listing.ts';
import type { Connector } from './records.ts';
import type { Way } from './remote-transport.ts';

export interface SessionParts {
  connector: Connector;
  launch: Launch;
  computer: Computer;
  /** The member's plain variables, which every program of theirs has. */
  variables: Record<string, string>;
  way(): Way;
  /** Hides what the member's own rules hide now. */
  scrubber(): (text: string) => string;
  /** Comes before the start. */
  prepare(signal: AbortSignal): Promise<void>;
  /** For what the member should find in the connector's status. */
  onFailure(message: string): void;
}

const TOLD_CHARACTERS = 2000;
const MAY_HAVE_RUN =
  'The call may have run in part or in full, and was not sent again. Check its effects first.';

/** One member's server, from its start to its end. It is never started again: the next call makes a new session. */
export class Session {
  readonly connector: Connector;
  readonly #parts: SessionParts;
  readonly #scrubber: Scrubber;
  readonly #ending = new AbortController();
  readonly #ready: Promise<Connection>;
  #connection: Connection | undefined;
  #complaint = (): string => '';
  #started = false;
  #calls = 0;

  constructor(parts: SessionParts) {
    this.connector = parts.connector;
    this.#parts = parts;
    this.#scrubber = new Scrubber({ secrets: parts.launch.hidden, plain: [], broad: false });
    setMaxListeners(0, this.#ending.signal);
    this.#ready = this.#start();
    this.#ready.catch((error: unknown) => this.#fail(error));
  }

  get state(): 'starting' | 'running' | 'stopped' {
    return this.#ending.signal.aborted ? 'stopped' : this.#started ? 'running' : 'starting';
  }

  /** For everything that the server says. */
  cleaner(): (text: string) => string {
    const scrub = this.#parts.scrubber();
    return (text) => scrub(this.#scrubber.text(visibleText(text)));
  }

  async list(signal: AbortSignal): Promise<Listing> {
    const offered = await this.#during(signal, (connection, either) =>
      connection.tools(either).catch((error: unknown) => {
        if (!either.aborted) this.#fail(error);
        throw error;
      }),
    );
    return listingOf(this.connector, offered, this.cleaner());
  }

  isForgotten(signal: AbortSignal): Promise<boolean> {
    return this.#during(signal, (connection, either) => connection.isForgotten(either));
  }

  async call(tool: ListedTool, input: Record<string, unknown>, signal: AbortSignal): Promise<Answer> {
    let sent = false;
    try {
      return await this.#during(signal, (connection, either) => {
        sent = true;
        return connection.call(tool, input, this.connector.timeout, either);
      });
    } catch (error) {
      if (!sent || signal.aborted) throw error;
      const told = this.#told(error);
      if (error instanceof Fault) this.#parts.onFailure(told.message);
      if (hasCode(told, 'source_unavailable', 'conflict'))
        throw new BerthError('interrupted', `${told.message}\n${MAY_HAVE_RUN}`);
      throw told;
    }
  }

  /** Calls under way fail with this error. */
  end(why: Error): void {
    this.#ending.abort(why);
    this.#connection?.close();
  }

  async #start(): Promise<Connection> {
    const { launch, computer, variables, way, prepare } = this.#parts;
    const { signal } = this.#ending;
    const [{ ChannelTransport, Connection, RemoteTransport }] = await Promise.all([
      import('./connection.ts'),
      prepare(signal),
    ]);
    signal.throwIfAborted();
    const onFault = (fault: unknown): void => this.#fail(fault);
    if (launch.url === undefined) {
      const program = { words: launch.words, env: { ...variables, ...launch.pairs } };
      const transport = new ChannelTransport(computer, program, onFault);
      this.#complaint = () => transport.complaint;
      this.#connection = new Connection(transport, false);
    } else {
      this.#connection = new Connection(
        new RemoteTransport(new URL(launch.url), launch.pairs, way(), onFault),
        true,
      );
    }
    await this.#connection.open(signal);
    this.#started = true;
    return this.#connection;
  }

  /** Waits for the start, and stops waiting as soon as the caller leaves or the session ends. */
  async #during<T>(
    signal: AbortSignal,
    work: (connection: Connection, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    if (this.#calls >= LIMITS.callsPerConnector) {
      const { name } = this.connector;
      throw new BerthError('rate_limited', `${this.#calls} calls to ${name} are running. Wait for one.`);
    }
    const either = new AbortController();
    const sources = [signal, this.#ending.signal];
    const abort = (): void => either.abort();
    const aborted = new Promise<never>((_, reject) => either.signal.addEventListener('abort', reject));
    for (const source of sources) source.addEventListener('abort', abort);
    if (sources.some((source) => source.aborted)) abort();
    this.#calls++;
    try {
      const connection = await Promise.race([aborted, this.#ready]);
      either.signal.throwIfAborted();
      return await Promise.race([aborted, work(connection, either.signal)]);
    } catch (error) {
      if (signal.aborted) throw cancelled();
      throw this.#ending.signal.aborted ? this.#ending.signal.reason : error;
    } finally {
      this.#calls--;
      for (const source of sources) source.removeEventListener('abort', abort);
    }
  }

  #fail(error: unknown): void {
    if (this.#ending.signal.aborted) return;
    const told = this.#told(error);
    this.end(told);
    // The end of its computer is no fault of the connector's.
    if (!hasCode(told, 'interrupted', 'engine_unavailable')) this.#parts.onFailure(told.message);
  }

  #told(error: unknown): Error {
    if (!(error instanceof Fault)) return error instanceof Error ? error : new Error(String(error));
    const verb = this.#started ? 'failed' : 'did not start';
    const clean = this.cleaner();
    const complaint = clean(this.#complaint()).trim().slice(-TOLD_CHARACTERS);
    return new BerthError(
      'source_unavailable',
      `The connector ${this.connector.name} ${verb}: ${clip(clean(error.message.slice(0, LIMITS.connectorResultCharacters)), TOLD_CHARACTERS)}.` +
        (complaint && ` Its standard error ends:\n${complaint}`),
    );
  }
}
