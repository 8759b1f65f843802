import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { isIP } from 'node:net';
import { networkInterfaces } from 'node:os';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { BerthError, systemCode } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Reach } from '../../core/reach.ts';
import { visibleText } from '../../core/visible-text.ts';
import type { User } from '../../policy/principal.ts';
import { cancelled } from '../../runtime/channel/call.ts';
import type { Audit } from '../../store/audit.ts';
import { decodeBody, mediaType, requireText } from './content.ts';
import { isLocalName, permittedAddresses, surroundingsOf } from './destination.ts';
import { download } from './download.ts';
import { readable } from './readable.ts';

interface Parts {
  audit: Pick<Audit, 'recordRefusal'>;
  reachOf(userId: string): Reach;
  /** Authorities to trust beside Node's own, in PEM form. */
  certificates: string;
  addressesOf?(name: string): Promise<string[]>;
}

type Person = Pick<User, 'id' | 'username'>;

export interface Fetched {
  /** After redirects. */
  url: string;
  status: number;
  type: string;
  text: string;
  cut: boolean;
}

/** Fetches pages from the daemon's own place on the network, which is why every address is checked. */
export class Fetcher {
  readonly #parts: Parts;
  /** Their users' ids. */
  readonly #running = new Map<AbortController, string>();
  #trust: SecureContext | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async fetch(user: Person, url: URL, options: { raw?: boolean; signal: AbortSignal }): Promise<Fetched> {
    if ([...this.#running.values()].filter((id) => id === user.id).length >= LIMITS.fetchesPerUser)
      throw new BerthError(
        'rate_limited',
        `${LIMITS.fetchesPerUser} fetches of yours are running. Wait for one.`,
      );
    const ending = new AbortController();
    const signal = AbortSignal.any([options.signal, ending.signal]);
    const slow = `That address took more than ${LIMITS.fetchSeconds} seconds. Try again later.`;
    const timer = setTimeout(
      () => ending.abort(new BerthError('source_unavailable', slow)),
      LIMITS.fetchSeconds * 1000,
    );
    this.#running.set(ending, user.id);
    try {
      const resolve = (hop: URL): Promise<string[]> => this.resolve(user, hop, signal);
      const page = await download(url, {
        resolve,
        checkType: requireText,
        trust: this.authorities(),
        signal,
      });
      const { text, isHtml } = decodeBody(page.bytes, page.contentType);
      return {
        url: page.url.href,
        status: page.status,
        type: mediaType(page.contentType),
        text: visibleText(isHtml && !options.raw ? await readable(text, page.url, signal) : text),
        cut: page.cut,
      };
    } catch (error) {
      if (ending.signal.aborted) throw ending.signal.reason;
      throw options.signal.aborted ? cancelled() : failure(error);
    } finally {
      clearTimeout(timer);
      this.#running.delete(ending);
    }
  }

  /** Call this once a user's reach has shrunk. */
  disconnect(userId: string): void {
    const reason = new BerthError('forbidden', 'Your network access changed, so this fetch was ended.');
    for (const [ending, id] of this.#running) if (id === userId) ending.abort(reason);
  }

  /** Throws unless the user may reach this address. Gives the only IP addresses that may be dialled for it. */
  async resolve(user: Person, url: URL, signal: AbortSignal): Promise<string[]> {
    const { reachOf, audit, addressesOf = systemLookup } = this.#parts;
    const reach = reachOf(user.id);
    const host = url.hostname.replace(/^\[|\]$/g, '');
    const port = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
    const local = !isIP(host) && isLocalName(host);
    // A name that cannot be allowed is not even asked about, since the question is itself a message.
    const hopeless =
      reach.mode === 'none' || (local && reach.mode === 'internet' && reach.allow.length === 0);
    const addresses = hopeless ? [] : isIP(host) ? [host] : await unlessAborted(addressesOf(host), signal);
    const permitted = permittedAddresses(
      { addresses, port, local },
      reach,
      surroundingsOf(networkInterfaces()),
    );
    if (permitted.length > 0) return permitted;

    // No path and no query, which may hold a token.
    const details = { host, port, network: reach.mode };
    audit.recordRefusal('security.fetch_refused', `${user.id} ${host}`, { actor: user, details });
    throw new BerthError(
      'forbidden',
      reach.mode === 'none'
        ? 'Your security group has no network, so nothing can be fetched. An admin can change that.'
        : `${JSON.stringify(url.host.slice(0, 100))} is not on the public internet. An admin can add a device to ` +
            "your group's network_allow.",
    );
  }

  /** On first use, since reading a bundle takes tens of milliseconds. */
  authorities(): SecureContext | undefined {
    const { certificates } = this.#parts;
    if (certificates) this.#trust ??= createSecureContext({ ca: [...rootCertificates, certificates] });
    return this.#trust;
  }
}

async function systemLookup(name: string): Promise<string[]> {
  return (await lookup(name, { all: true })).map(({ address }) => address);
}

/** A lookup cannot be stopped, only left. */
async function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  const aborted = signal.aborted ? Promise.resolve() : once(signal, 'abort');
  return Promise.race([work, aborted.then(() => Promise.reject(signal.reason))]);
}

/** By its code alone: the message may quote the server, or name an address. */
function failure(error: unknown): BerthError {
  if (error instanceof BerthError) return error;
  const code = systemCode(error) ?? 'a broken reply';
  const message = ['ENOTFOUND', 'EAI_AGAIN'].includes(code)
    ? 'That name could not be looked up. Check its spelling.'
    : /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(code)
      ? `That site's certificate is not trusted (${code}). An admin can add an authority with ca_bundle.`
      : `That address could not be fetched (${code}). Check it, or try again later.`;
  return new BerthError('source_unavailable', message, { cause: error });
}
