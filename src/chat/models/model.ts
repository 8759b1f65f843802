import { z } from 'zod';

const PROVIDER_KINDS = ['openai', 'anthropic'] as const;
export const MEDIA_KINDS = ['image', 'pdf', 'audio', 'video'] as const;
/** `system` writes titles and summaries. */
const PURPOSES = ['chat', 'system', 'embeddings'] as const;

export const DEFAULT_CONTEXT = 32_768;
const MOST_TOKENS = 100_000_000;
/** The prefix and the tools take about 5,000 tokens, and a summary needs room beside them. */
const WORKABLE_CONTEXT = 16_000;

export const providerNameSchema = z
  .string()
  .toLowerCase()
  .regex(/^[a-z0-9][a-z0-9._-]{0,31}$/, 'use 1 to 32 letters, digits, dots, dashes or underscores');

export const providerSchema = z.strictObject({
  kind: z.enum(PROVIDER_KINDS).describe('`openai` is for every OpenAI-compatible server.'),
  base_url: z
    .url({ protocol: /^https?$/, error: 'expected an address such as http://127.0.0.1:11434/v1' })
    .max(2000)
    .refine(
      (url) => !/^\w+:\/\/[^/]*@|[?#]/.test(url),
      'leave out the query and the password; the key goes in key',
    )
    .transform((url) => url.replace(/(?<!\/)\/+$/, '')),
  key: z
    .string()
    .trim()
    .regex(/^[!-~]{1,4096}$/, 'expected the key alone, with no spaces')
    .nullable()
    .optional()
    .describe(
      'Left out, the stored key stays, unless the address has moved to another host. Null removes it.',
    ),
});

export const modelIdSchema = z.string().regex(/^[!-~]{1,128}$/, 'use 1 to 128 characters, with no spaces');

const contextSchema = z.int().min(2048).max(MOST_TOKENS);

export const modelSchema = z.strictObject({
  provider: providerNameSchema,
  name: z.string().min(1).max(256).optional().describe("The provider's name for it. Default: its id."),
  purpose: z.enum(PURPOSES).default('chat'),
  default: z.boolean().optional().describe('Use it for its purpose unless another is named.'),
  context_tokens: contextSchema.default(DEFAULT_CONTEXT),
  max_output_tokens: z.int().min(16).nullable().default(null),
  takes: z
    .array(z.enum(MEDIA_KINDS))
    .max(MEDIA_KINDS.length)
    .default([])
    .describe('What it reads beside text.'),
});

/** A model to test, which need not have been added. */
export const trialSchema = z.strictObject({
  name: z.string().min(1).max(256),
  purpose: z.enum(PURPOSES).default('chat'),
  context_tokens: contextSchema.optional(),
  max_output_tokens: z.int().min(16).nullable().optional(),
});

/** A field that some servers send. In any other shape it counts as absent. */
export function told<Shape extends z.ZodType>(shape: Shape) {
  return shape.optional().catch(undefined);
}

export const tokenCount = told(z.int().min(1).max(MOST_TOKENS));

export function contextWarning(
  tokens: number | null,
  fix = 'Choose a model or a setting with more.',
): string | null {
  if (tokens === null || tokens >= WORKABLE_CONTEXT) return null;
  return `A context of ${tokens} tokens is too small: Berth's instructions and tools alone take about 5,000. ${fix}`;
}

export type TrialDefinition = z.input<typeof trialSchema>;
export type MediaKind = (typeof MEDIA_KINDS)[number];
export type Purpose = (typeof PURPOSES)[number];
export type ProviderDefinition = z.input<typeof providerSchema>;
export type ModelDefinition = z.input<typeof modelSchema>;

/** As an admin is shown it. */
export interface Provider {
  name: string;
  kind: (typeof PROVIDER_KINDS)[number];
  base_url: string;
  has_key: boolean;
}

export interface Model extends Required<z.output<typeof modelSchema>> {
  id: string;
}

/** With the key in the clear, so it never leaves the daemon. */
export interface Endpoint extends Omit<Provider, 'has_key'> {
  key: string | undefined;
  fetch: typeof fetch;
}

/** One that a provider offers. Null is for what its server does not tell. */
export interface AvailableModel {
  name: string;
  /** Guessed from its name, unless the server tells. */
  purpose: 'chat' | 'embeddings';
  context_tokens: number | null;
  takes: MediaKind[] | null;
  calls_tools: boolean | null;
  warning: string | null;
}
