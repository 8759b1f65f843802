/** Undefined for nothing, and for what a server has nested too deep to be written out. */
export function jsonOf(value: unknown): string | undefined {
  try {
    return JSON.stringify(value);
  } catch {
    return undefined;
  }
}
