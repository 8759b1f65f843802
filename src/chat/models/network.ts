import { rootCertificates } from 'node:tls';
import { BerthError } from '../../core/errors.ts';
import { LIMITS, MIB } from '../../core/limits.ts';
import { WEB_PAGE } from './faults.ts';
import { wellFormed } from './well-formed.ts';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** The fetch for providers. Node's own knows no proxy or CA bundle, and gives up after 300 s of silence. */
export function providerFetch(certificates: string, env = process.env): typeof fetch {
  let loading: ReturnType<typeof load> | undefined;
  return async (input, init) => {
    loading ??= load(certificates, env);
    const { send, direct, proxied } = await loading;
    const url = new URL(String(input));
    // Plain HTTP is for servers in the house, which a proxy could not reach.
    const dispatcher = url.protocol === 'http:' || LOOPBACK.test(url.hostname) ? direct : proxied();
    const body = typeof init?.body === 'string' ? wellFormed(init.body) : init?.body;
    // A redirect would take a key in `x-api-key` along to another host.
    const options = { ...init, body, dispatcher, redirect: 'manual' };
    // The same class, which Node's types describe in an older version.
    const response = (await send(url, options as Parameters<typeof send>[1])) as unknown as Response;
    if (!response.ok || !response.headers.get('content-type')?.startsWith('text/html'))
      return bounded(response);
    await response.body?.cancel();
    throw Object.assign(new Error('it sent HTML'), { code: WEB_PAGE });
  };
}

/** The SDK holds an event until its blank line comes, and a refusal until it ends, however long that takes. */
export function bounded(response: Response): Response {
  if (!response.body) return response;
  let held = 0;
  let last = '';
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(piece, controller) {
      // The blank line may begin in an earlier piece.
      const text = last + Buffer.from(piece.buffer, piece.byteOffset, piece.length).toString('latin1');
      last = text.slice(-2);
      held = response.ok && /\n\r?\n/.test(text) ? 0 : held + piece.length;
      if (held > LIMITS.providerReplyBytes)
        throw new BerthError(
          'model_failed',
          `The provider sent over ${LIMITS.providerReplyBytes / MIB} MiB in one piece.`,
        );
      controller.enqueue(piece);
    },
  });
  // A server can send a status line that the constructor refuses.
  return new Response(response.body.pipeThrough(counter), {
    status: Math.min(response.status, 599),
    statusText: response.statusText.replace(/[^ -~\xa0-\xff]/g, ''),
    headers: response.headers,
  });
}

async function load(certificates: string, env: NodeJS.ProcessEnv) {
  const { Agent, EnvHttpProxyAgent, fetch: send } = await import('undici');
  // A model on a processor can read a long prompt for many minutes before its first byte.
  const silence = LIMITS.modelSilenceMinutes * 60_000;
  const trust = certificates ? { ca: [...rootCertificates, certificates] } : {};
  const options = { headersTimeout: silence, bodyTimeout: silence, connect: trust };
  let proxy: InstanceType<typeof EnvHttpProxyAgent> | undefined;

  function proxied() {
    try {
      proxy ??= new EnvHttpProxyAgent({
        ...options,
        requestTls: trust,
        proxyTls: trust,
        httpProxy: '',
        httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? '',
        noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
      });
      return proxy;
    } catch {
      throw new BerthError(
        'model_failed',
        "Berth's HTTPS_PROXY is not an address such as http://proxy:3128.",
      );
    }
  }
  return { send, direct: new Agent(options), proxied };
}
