import { z } from 'zod';
import { HOME, isWithin, normalise } from '../../namespace/paths.ts';

// All that passes from the workspace to the step that has the secret. The agent can forge any of it.

const OID = '[0-9a-f]{40}(?:[0-9a-f]{24})?';
const REF = 'refs/[^\\0- \\x7f]{1,1000}';
const REMOTE = '\\w[\\w.-]{0,99}';

const oid = z.string().regex(new RegExp(`^${OID}$`));

/** Settings that say which refs go where. None of them names a program, a file or a host. */
const SETTING = new RegExp(
  `^(remote\\.${REMOTE}\\.(fetch|push|tagopt|prune)|branch\\.[^\\0- \\x7f]{1,1000}\\.(remote|merge|pushremote)` +
    '|remote\\.pushdefault|push\\.(default|followtags|autosetupremote)|fetch\\.(prune|prunetags))$',
);

export const stateSchema = z.object({
  url: z.string().max(2000),
  /** Null where the command names an address. */
  remote: z
    .string()
    .regex(new RegExp(`^${REMOTE}$`))
    .nullable(),
  repository: z
    .object({
      objects: z.string().refine((path) => path === normalise(path) && isWithin(path, HOME)),
      format: z.enum(['sha1', 'sha256']),
      head: z.string().regex(new RegExp(`^(ref: ${REF}|${OID})$`)),
      refs: z.record(z.string().regex(new RegExp(`^${REF}$`)), oid),
      shallow: z.array(oid),
      settings: z
        .array(z.tuple([z.string(), z.string().regex(/^\P{Cc}{0,1000}$/u)]))
        .max(10_000)
        .transform((settings) => settings.filter(([key]) => SETTING.test(key))),
    })
    .nullable(),
  /** For a clone: its folder, and whether Berth made that. */
  clone: z.object({ folder: z.string().max(4096), made: z.boolean() }).nullable(),
});

export const outputSchema = z.object({
  exit_code: z.int().min(0).max(255).nullable(),
  stdout: z.string(),
  stderr: z.string(),
});

/** `changes` is for the last step alone, which runs with the user's own rights. */
export const transferSchema = outputSchema.extend({ changes: z.unknown() });

export type Output = z.output<typeof outputSchema>;
