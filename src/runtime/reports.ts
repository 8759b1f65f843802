import { z } from 'zod';
import { LIMITS } from '../core/limits.ts';

// The guest's answers about commands. It is untrusted, so every field has a bound.

const text = z.string().max(2 * LIMITS.outputEndBytes + 4);
const count = z.int().nonnegative();

const capturedSchema = z.object({
  head: text,
  /** Present when the middle was left out. `file` holds the first `file_bytes` of all `bytes`. */
  cut: z
    .object({ tail: text, bytes: count, file: z.string().max(200).nullable(), file_bytes: count })
    .optional(),
});

const statusSchema = z.object({
  running: z.boolean(),
  exit_code: z.int().min(0).max(255).nullable(),
  timed_out: z.boolean(),
});

/** How the restore of a new container's system packages went. `slow` is followed by another. */
const restoreSchema = z.object({
  state: z.enum(['done', 'slow', 'failed', 'damaged', 'sealed']),
  names: z.array(z.string().max(100)).max(20),
});

export const reportSchema = statusSchema.extend({
  out_of_memory: z.boolean(),
  stdout: capturedSchema,
  stderr: capturedSchema,
  /** Commands that were ended for filling the process table. */
  runaways: z.array(z.object({ name: z.string().max(64), limit: count })).max(5),
  restore: restoreSchema.nullish(),
});

export const listingSchema = z.object({
  processes: z
    .array(
      statusSchema.extend({
        process_id: z.string().max(64),
        command: z.string().max(1000),
        started_at: z
          .number()
          .min(0)
          .max(1e11)
          .transform((seconds) => new Date(seconds * 1000).toISOString()),
      }),
    )
    .max(LIMITS.backgroundJobs),
});

export type Captured = z.output<typeof capturedSchema>;
export type RestoreOutcome = z.output<typeof restoreSchema>;
export type Report = z.output<typeof reportSchema>;
export type ListedProcess = z.output<typeof listingSchema>['processes'][number];
