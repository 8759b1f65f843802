import type { IncomingHttpHeaders } from 'node:http';

/** Where a container's server is shown. */
export interface Showing {
  port: number;
  /** On the API's origin, the path that it lies under. Empty on an origin of its own. */
  prefix: string;
}

const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect)$/;
const SAYS_WHO =
  /^(authorization|cookie|forwarded|x-(berth|openwebui|forwarded)-.*|x-(user|session)-id|x-real-ip)$/;
// These act on the whole host whatever the port, or on the proxy in front of Berth.
const REACHES_BEYOND =
  /^(set-cookie2?|authorization|www-authenticate|clear-site-data|strict-transport-security|alt-svc|x-accel-.*|x-sendfile)$/;
// A shared cache would show the page to strangers, and a browser's to the next preview on that port.
const ALLOWS_CACHING = /^((.*-)?cache-control|surrogate-control|edge-control|expires)$/;
const DESCRIBES_CONTENT =
  /^(content-(type|length|encoding|language|range|disposition)|accept-ranges|etag|last-modified|location|allow|retry-after|sec-websocket-.*)$/;
// Anywhere in the name: browsers and servers differ in what they trim and decode.
const BERTHS_COOKIE = /berth-/i;

/** What the server is sent: a request as from a browser on its own machine, with nothing that opens Berth. */
export function requestHeaders(headers: IncomingHttpHeaders, { port, prefix }: Showing): IncomingHttpHeaders {
  const passed = without(headers, (name) => SAYS_WHO.test(name));
  passed.host = `localhost:${port}`;
  if (passed.origin) passed.origin = `http://${passed.host}`;
  if (passed.referer) passed.referer = passed.referer.replace(/^https?:\/\/[^/]*/, `http://${passed.host}`);
  // Or Node would send the body of a DELETE with nothing to mark its end.
  if (headers['transfer-encoding']) passed['transfer-encoding'] = 'chunked';
  const cookies = prefix ? [] : (headers.cookie ?? '').split(';').filter(isServersOwn);
  if (cookies.length > 0) passed.cookie = cookies.join(';').trim();
  return passed;
}

/** What the browser is sent. On the API's origin, that is only what describes the content. */
export function replyHeaders(headers: IncomingHttpHeaders, { port, prefix }: Showing): IncomingHttpHeaders {
  const passed = without(headers, (name) =>
    prefix ? !DESCRIBES_CONTENT.test(name) : REACHES_BEYOND.test(name) || ALLOWS_CACHING.test(name),
  );
  if (passed.location) {
    const own = new RegExp(`^http://(localhost|127\\.0\\.0\\.1|\\[::1\\]):${port}(/+|$)`, 'i');
    passed.location = passed.location.replace(own, '/').replace(/^\/(?!\/)/, `${prefix}/`);
  }
  const cookies = prefix ? [] : (headers['set-cookie'] ?? []).filter(isServersOwn);
  if (cookies.length > 0)
    passed['set-cookie'] = cookies.map((each) => each.replace(/;\s*domain\s*=[^;]*/gi, ''));
  return passed;
}

/** A cookie with no name is sent back as its bare value, which could spell any name. */
function isServersOwn(cookie: string): boolean {
  const name = /^([^=;]*)=/.exec(cookie)?.[1]?.trim();
  return Boolean(name) && !BERTHS_COOKIE.test(name ?? '');
}

function without(headers: IncomingHttpHeaders, dropped: (name: string) => boolean): IncomingHttpHeaders {
  return Object.fromEntries(
    Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name) && !dropped(name)),
  );
}
