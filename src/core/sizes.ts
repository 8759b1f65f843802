import { KIB } from './limits.ts';

/** An amount of disk: bytes, a share of the whole such as `50%`, or no limit. */
export type Allowance = number | `${number}%` | 'none';

export const ALLOWANCE_HELP = 'a size such as 500m or 20g, a share of the disk such as 50%, or none';

const UNITS = ['bytes', 'KiB', 'MiB', 'GiB', 'TiB'];

/** A size such as `512m` or `2 GiB`, in bytes. */
export function parseSize(text: string): number | undefined {
  const [, amount, unit] = /^(\d+(?:\.\d+)?)\s*([kmgt])i?b?$/i.exec(text) ?? [];
  if (!amount || !unit) return undefined;
  const bytes = Math.round(Number(amount) * KIB ** ('kmgt'.indexOf(unit.toLowerCase()) + 1));
  return Number.isSafeInteger(bytes) ? bytes : undefined;
}

/** Zero is refused, since it means "no limit" to some and "nothing" to others. */
export function parseAllowance(given: string): Allowance | undefined {
  const text = given.trim().toLowerCase();
  if (text === 'none') return text;
  if (/^\d{1,3}(\.\d{1,3})?%$/.test(text)) {
    const share = Number.parseFloat(text);
    return share > 0 && share <= 100 ? `${share}%` : undefined;
  }
  return parseSize(text) || undefined;
}

export function bytesOf(allowance: Allowance, diskBytes: number): number | null {
  if (allowance === 'none') return null;
  return typeof allowance === 'number'
    ? allowance
    : Math.floor((diskBytes * Number.parseFloat(allowance)) / 100);
}

export function formatSize(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), UNITS.length - 1);
  return `${Number((bytes / KIB ** power).toFixed(1))} ${UNITS[power]}`;
}
