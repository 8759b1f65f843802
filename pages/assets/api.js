export class Refusal extends Error {
  /** @param {{ code: string, message: string }} error */
  constructor({ code, message }) {
    super(message.replace(/^\w+: \w/, (start) => start[0].toUpperCase() + start.slice(1)));
    this.code = code;
  }
}

/**
 * @template Reply
 * @param {string} method
 * @param {string} path Below /v1.
 * @param {object} [json]
 * @returns {Promise<Reply>}
 */
export async function api(method, path, json) {
  const headers = json && { 'content-type': 'application/json' };
  const response = await fetch(`/v1${path}`, { method, headers, body: json && JSON.stringify(json) }).catch(
    () => undefined,
  );
  const reply = await response?.json().catch(() => undefined);
  if (response?.ok && reply) return reply;
  throw new Refusal(reply?.error ?? { code: 'unreachable', message: 'Berth did not answer. Try again.' });
}
