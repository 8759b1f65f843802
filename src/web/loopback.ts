/** True for an address that works only on the box itself. */
export function isLoopback(url: string): boolean {
  return /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost)$/.test(new URL(url).hostname);
}
