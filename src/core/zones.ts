import { z } from 'zod';

// Intl answers with these old names, which Debian's tzdata no longer has.
const RENAMED: Record<string, string> = {
  'Africa/Asmera': 'Africa/Asmara',
  'America/Buenos_Aires': 'America/Argentina/Buenos_Aires',
  'America/Catamarca': 'America/Argentina/Catamarca',
  'America/Coral_Harbour': 'America/Atikokan',
  'America/Cordoba': 'America/Argentina/Cordoba',
  'America/Godthab': 'America/Nuuk',
  'America/Indianapolis': 'America/Indiana/Indianapolis',
  'America/Jujuy': 'America/Argentina/Jujuy',
  'America/Louisville': 'America/Kentucky/Louisville',
  'America/Mendoza': 'America/Argentina/Mendoza',
  'Asia/Calcutta': 'Asia/Kolkata',
  'Asia/Katmandu': 'Asia/Kathmandu',
  'Asia/Rangoon': 'Asia/Yangon',
  'Asia/Saigon': 'Asia/Ho_Chi_Minh',
  'Atlantic/Faeroe': 'Atlantic/Faroe',
  'Europe/Kiev': 'Europe/Kyiv',
  'Pacific/Enderbury': 'Pacific/Kanton',
  'Pacific/Ponape': 'Pacific/Pohnpei',
  'Pacific/Truk': 'Pacific/Chuuk',
};

export const zoneSchema = z
  .string()
  .max(64)
  .transform((text, context) => {
    const name = zoneNamed(text);
    if (name) return name;
    context.addIssue({ code: 'custom', message: 'expected a time zone such as Europe/Rome or UTC' });
    return z.NEVER;
  });

/** The name as the IANA database spells it today, from any spelling. Undefined if there is no such zone. */
export function zoneNamed(text: string): string | undefined {
  const name = text.trim();
  if (/^(etc\/)?(utc|gmt)$/i.test(name)) return 'UTC';
  // Intl takes abbreviations too, and would make of BST Bangladesh, and of EST Panama.
  if (!/^(?!systemv)[a-z]+\//i.test(name)) return undefined;
  try {
    const { timeZone } = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions();
    return RENAMED[timeZone] ?? timeZone;
  } catch {
    return undefined;
  }
}

export function zoneOfHost(): string {
  const { timeZone = 'UTC' }: { timeZone?: string } = new Intl.DateTimeFormat().resolvedOptions();
  return zoneNamed(timeZone) ?? 'UTC';
}
