/** Where Open WebUI's terminal connection finds Berth. */
export const BASE = '/open-terminal';

export function isDialect(path: string): boolean {
  return path === BASE || path.startsWith(`${BASE}/`);
}
