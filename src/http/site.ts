import { isIP } from 'node:net';
import type { Visitor } from './visitor.ts';

type Target = Pick<Visitor, 'host' | 'tls'>;

interface Options {
  baseUrl(): string;
  allowedHosts: readonly string[];
  allowedOrigins: readonly string[];
}

/** Which names and origins are Berth's own. */
export class Site {
  readonly #options: Options;

  constructor(options: Options) {
    this.#options = options;
  }

  /** A page on a name that its owner points at this box (DNS rebinding) would otherwise be of the same origin. */
  knowsHost({ host }: Target): boolean {
    const name = nameIn(host);
    if (name === undefined) return false;
    if (name === 'localhost' || isIP(name.replace(/^\[|\]$/g, ''))) return true;
    return name === this.#base().hostname || this.#options.allowedHosts.includes(name);
  }

  /** Exact, with scheme and port: cookies ignore ports, so another app on the box is sent Berth's too. */
  isOwn(origin: string, target: Target): boolean {
    if (origin === this.#base().origin) return true;
    if (!this.knowsHost(target) || this.#meansBase(target)) return false;
    const direct = `${target.tls ? 'https' : 'http'}://${target.host}`;
    return URL.canParse(direct) && origin === new URL(direct).origin;
  }

  allows(origin: string): boolean {
    return this.#options.allowedOrigins.includes(origin);
  }

  /** True if the browser is known to have used TLS. */
  isSecure(target: Target): boolean {
    return target.tls || (this.#meansBase(target) && this.#base().protocol === 'https:');
  }

  /** A proxy may drop the port from Host, and that must not make port 80 one of Berth's origins. */
  #meansBase({ host }: Target): boolean {
    const base = this.#base();
    return [base.host, base.hostname].includes(host.toLowerCase());
  }

  #base(): URL {
    return new URL(this.#options.baseUrl());
  }
}

function nameIn(host: string): string | undefined {
  return /^([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?$/.exec(host.toLowerCase())?.[1];
}
