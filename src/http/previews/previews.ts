import type { IncomingMessage, ServerResponse } from 'node:http';
import { BerthError, ERROR_STATUS } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Log } from '../../core/log.ts';
import type { Settings } from '../../core/settings.ts';
import type { Computer } from '../../runtime/computer.ts';
import { errorBody } from '../failure.ts';
import type { Admission } from '../gate.ts';
import type { OpenRequests } from '../open-requests.ts';
import { listenForPreview } from './listener.ts';
import { ID_LENGTH, Preview, stranger } from './preview.ts';

export interface PreviewLink {
  port: number;
  /** It works once, until `expires_at`. */
  url: string;
  expires_at: string;
}

interface Parts {
  settings: Pick<Settings, 'host' | 'preview_url' | 'preview_ports'>;
  open: OpenRequests;
  log: Log;
}

/** Gives each preview its origin: a name under `preview_url`, or else a port of its own on Berth's address. */
export class Previews {
  readonly #parts: Parts;
  /** Each with the port that it listens on, if it has one. The least recently asked for comes first. */
  readonly #open = new Map<Preview, Promise<number> | undefined>();
  /** What follows a preview's id in its host name. */
  readonly #suffix: string | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#suffix = parts.settings.preview_url?.split('*')[1]?.split(':')[0];
  }

  async link(computer: Computer, port: number, path: string, admission: Admission): Promise<PreviewLink> {
    const { settings, open } = this.#parts;
    const { host, tls } = admission.visitor;
    if (!settings.preview_url && (tls || !URL.canParse(`http://${host}`))) {
      throw new BerthError(
        'conflict',
        'Behind a proxy, previews need names. Ask an admin to set preview_url.',
      );
    }
    const preview = this.#find(computer.id, port) ?? this.#create(computer, port);
    const listening = this.#open.get(preview);
    this.#open.delete(preview);
    this.#open.set(preview, listening);
    const entrance = preview.invite({ admission, open, path });
    const origin =
      this.#namedOrigin(preview) ?? `http://${new URL(`http://${host}`).hostname}:${await listening}`;
    const expiry = new Date(Date.now() + LIMITS.previewLinkSeconds * 1000);
    return { port, url: origin + entrance, expires_at: expiry.toISOString() };
  }

  /** One port's, or all of a computer's, or with no arguments everybody's. */
  close(computerId?: string, port?: number): void {
    for (const preview of [...this.#open.keys()]) {
      if (
        (computerId ?? preview.computer.id) === preview.computer.id &&
        (port ?? preview.port) === preview.port
      )
        preview.close();
    }
  }

  /** Takes every request for a name that a preview could have, so that the API never answers on a preview's origin. */
  divert(incoming: IncomingMessage, outgoing: ServerResponse): boolean {
    if (!this.#suffix) return false;
    const name = (incoming.headers.host ?? '').toLowerCase().replace(/\.?(:\d+)?$/, '');
    // By its length too, since Berth's own name may lie under the same wildcard.
    if (name.slice(ID_LENGTH) !== this.#suffix) return false;
    const preview = [...this.#open.keys()].find(({ id }) => id + this.#suffix === name);
    void this.#serve(preview, incoming, outgoing);
    return true;
  }

  #find(computerId: string, port: number): Preview | undefined {
    return [...this.#open.keys()].find((each) => each.computer.id === computerId && each.port === port);
  }

  #create(computer: Computer, port: number): Preview {
    const { host, preview_url, preview_ports } = this.#parts.settings;
    const theirs = [...this.#open.keys()].filter((each) => each.computer.id === computer.id);
    if (theirs.length >= LIMITS.previewsPerUser) theirs[0]?.close();
    if (this.#open.size >= LIMITS.previews)
      throw new BerthError(
        'rate_limited',
        'Too many previews are open on this box. Close one, or try later.',
      );

    const preview = new Preview(computer, port, Boolean(preview_url?.startsWith('https:')));
    const listening = preview_url
      ? undefined
      : listenForPreview(
          (incoming, outgoing) => void this.#serve(preview, incoming, outgoing),
          { host, range: preview_ports },
          preview.closed,
        );
    listening?.catch(() => preview.close());
    this.#open.set(preview, listening);
    preview.closed.addEventListener('abort', () => this.#open.delete(preview));
    return preview;
  }

  #namedOrigin({ id }: Preview): string | undefined {
    return this.#parts.settings.preview_url?.replace('*', id);
  }

  /** A refusal is plain text, since a person reads it in a tab. */
  async #serve(
    preview: Preview | undefined,
    incoming: IncomingMessage,
    outgoing: ServerResponse,
  ): Promise<void> {
    try {
      if (!preview) throw stranger();
      await preview.serve(
        incoming,
        outgoing,
        this.#namedOrigin(preview) ?? `http://${incoming.headers.host}`,
      );
    } catch (failure) {
      if (outgoing.headersSent || outgoing.destroyed) return void outgoing.destroy();
      const { code, message } = errorBody(failure, this.#parts.log).error;
      for (const name of outgoing.getHeaderNames()) outgoing.removeHeader(name);
      outgoing.writeHead(ERROR_STATUS[code], {
        'content-type': 'text/plain; charset=utf-8',
        'x-content-type-options': 'nosniff',
        'cache-control': 'no-store',
      });
      outgoing.end(`${message}\n`);
    }
  }
}
