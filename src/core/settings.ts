import { z } from 'zod';
import { allowListSchema } from './address-rules.ts';
import { MIB } from './limits.ts';
import { KEY_PATTERN } from './names.ts';
import { ALLOWANCE_HELP, parseAllowance, parseSize } from './sizes.ts';
import { zoneSchema } from './zones.ts';

const IMAGE_VARIANTS = ['base', 'standard', 'full'] as const;

// Flags and variables arrive as text, so each type below also takes its spelling as text.
const lowerCase = (value: unknown): unknown => (typeof value === 'string' ? value.toLowerCase() : value);
const numeric = (value: unknown): unknown =>
  typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value;

const size = z.coerce.string().transform((text, context) => {
  const bytes = parseSize(text);
  if (bytes !== undefined) return bytes;
  context.addIssue({ code: 'custom', message: 'expected a size with a unit, such as 512m or 2g' });
  return z.NEVER;
});

const allowance = z.coerce.string().transform((text, context) => {
  const parsed = parseAllowance(text);
  if (parsed !== undefined) return parsed;
  context.addIssue({ code: 'custom', message: `expected ${ALLOWANCE_HELP}` });
  return z.NEVER;
});

const packages = z
  .preprocess(
    // A comma separates names, except in a version range such as `numpy>=2,<3`.
    (value) =>
      typeof value === 'string' ? value.split(/\s+|,(?![<>=!~]|[\w,.-]{0,200}\])/).filter(Boolean) : value,
    z.array(z.string().regex(/^[a-z0-9@][!-~]{0,200}$/i, 'expected a package name, with no spaces')).max(200),
  )
  .default([]);

function list<Item extends z.ZodType>(item: Item) {
  const split = (value: unknown): unknown =>
    typeof value === 'string' ? value.split(/[\s,]+/).filter(Boolean) : value;
  return z.preprocess(split, z.array(item).max(100)).default([]);
}

/** A scheme, a host and perhaps a port, spelled as a browser sends them. */
function origin(scheme: RegExp, example: string) {
  return z.string().transform((text, context) => {
    const url = /^[\w+-]+:\/\/[^/\\?#@*]+\/*$/.test(text) && URL.canParse(text) ? new URL(text) : undefined;
    if (url && scheme.test(url.protocol)) return `${url.protocol}//${url.host}`;
    context.addIssue({ code: 'custom', message: `expected an address such as ${example}, with no path` });
    return z.NEVER;
  });
}

const portRange = z.coerce.string().transform((text, context) => {
  const [first = 0, last = first] = /^\d+(-\d+)?$/.test(text) ? text.split('-').map(Number) : [];
  if (first >= 1024 && first <= last && last <= 65535) return { first, last };
  context.addIssue({ code: 'custom', message: 'expected ports from 1024 up, such as 7421-7440' });
  return z.NEVER;
});

const wildcardOrigin = z
  .string()
  .toLowerCase()
  .regex(
    /^https?:\/\/\*(\.[a-z\d-]+)+(:\d{1,5})?\/?$/,
    'expected an address such as https://*.preview.example.com',
  )
  .transform((text) => text.replace(/\/$/, '').replace(/^(http:.*):80$|^(https:.*):443$/, '$1$2'));

/** `own=host`, as a mount of the daemon's container. Paths may hold spaces, so only a comma separates two. */
const hostPath = z.string().transform((text, context) => {
  const [, target, source] = /^(\/[^=\0]*)=(\/[^\0]*)$/.exec(text.trim()) ?? [];
  if (target && source) return { target, source, writable: true };
  context.addIssue({
    code: 'custom',
    message: "expected Berth's path and the host's, as in /var/lib/berth=/srv/berth",
  });
  return z.NEVER;
});

export const settingsSchema = z.strictObject({
  host: z.string().default('127.0.0.1'),
  port: z.preprocess(numeric, z.int().min(0).max(65535)).default(7420),
  public_url: origin(/^https?:$/, 'https://berth.example.com').optional(),
  allowed_hosts: list(
    z
      .string()
      .toLowerCase()
      .regex(/^[\w.-]+$/, 'expected a name such as box.local, with no scheme or port'),
  ),
  allowed_origins: list(origin(/./, 'https://chat.example.com')),
  trusted_proxies: list(
    z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], {
      error: 'expected an address or a range, such as 127.0.0.1 or 10.0.0.0/8',
    }),
  ),
  requests_per_second: z.preprocess(numeric, z.int().min(0)).default(20_000),
  bootstrap_key: z
    .string()
    .regex(
      KEY_PATTERN,
      'expected berth_ and 32 hex digits; make one with: echo berth_$(openssl rand -hex 16)',
    )
    .optional(),
  max_app_users: z.preprocess(numeric, z.int().min(0)).default(500),

  image_variant: z.preprocess(lowerCase, z.enum(IMAGE_VARIANTS)).default('standard'),
  extra_apt: packages,
  extra_pip: packages,
  extra_npm: packages,
  ca_bundle: z.string().optional(),

  container_memory: size.pipe(z.number().min(64 * MIB, 'expected at least 64m')).default(2048 * MIB),
  container_cpus: z.preprocess(numeric, z.number().min(0.1)).default(2),
  container_pids: z.preprocess(numeric, z.int().min(64).max(65536)).default(1024),

  host_paths: z
    .preprocess((value) => (typeof value === 'string' ? value.split(',') : value), z.array(hostPath).max(100))
    .default([]),
  user_disk_limit: allowance.default('50%'),
  folder_disk_limit: allowance.default('none'),
  disk_reserve: allowance.optional(),
  idle_seconds: z.preprocess(numeric, z.int().min(0)).default(1800),
  max_awake: z.preprocess(numeric, z.int().min(0)).default(200),

  live_attach: z.preprocess(String, z.stringbool()).default(true),
  network_allow: z
    .preprocess(
      (value) => (typeof value === 'string' ? value.split(/[\s,]+/).filter(Boolean) : value),
      allowListSchema,
    )
    .default([]),

  github_api_url: z
    .url({ protocol: /^https?$/, error: 'expected an address such as https://github.example.com/api/v3' })
    .default('https://api.github.com'),
  github_token: z
    .string()
    .regex(/^[!-~]+$/, 'expected the token alone, with no spaces')
    .optional(),

  master_key: z.string().optional(),
  master_key_file: z.string().optional(),
  scrub_addresses: z
    .preprocess(
      (value) => (typeof value === 'string' ? value.split(/[\s,]+/).filter(Boolean) : value),
      z.array(z.string().regex(/^[\w.:-]{3,253}$/, 'expected an IP address or a host name')).max(100),
    )
    .default([]),

  mcp_wait_seconds: z.preprocess(numeric, z.number().min(1).max(600)).default(25),
  terminal_keep_seconds: z.preprocess(numeric, z.int().min(1).max(604_800)).default(900),
  preview_url: wildcardOrigin.optional(),
  preview_ports: portRange.optional(),

  daily_snapshots: z.preprocess(String, z.stringbool()).default(true),
  snapshot_hour: z.preprocess(numeric, z.int().min(0).max(23)).default(3),
  snapshot_days: z.preprocess(numeric, z.int().min(1).max(3650)).default(7),
  snapshot_weeks: z.preprocess(numeric, z.int().min(0).max(520)).default(4),
  snapshot_months: z.preprocess(numeric, z.int().min(0).max(1200)).default(6),

  time_zone: zoneSchema.optional(),
  chat_rounds: z.preprocess(numeric, z.int().min(1).max(1000)).default(50),

  input_guard: z.preprocess(lowerCase, z.enum(['off', 'log', 'warn', 'block'])).default('warn'),
  tool_calls_per_hour: z.preprocess(numeric, z.int().min(0)).default(0),
  audit_days: z.preprocess(numeric, z.int().min(1).max(36_500)).default(365),

  log_level: z.preprocess(lowerCase, z.enum(['debug', 'info', 'warn', 'error', 'silent'])).default('info'),
  log_format: z.preprocess(lowerCase, z.enum(['pretty', 'json'])).optional(),
});

export type Settings = z.output<typeof settingsSchema>;
export type SettingName = keyof Settings;
