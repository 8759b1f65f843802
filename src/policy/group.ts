import { z } from 'zod';
import { allowListSchema } from '../core/address-rules.ts';
import { LIMITS } from '../core/limits.ts';
import { NETWORK_MODES } from '../core/reach.ts';
import { ACCESSES } from '../files/guard.ts';
import { SURFACES } from './origin.ts';

export const CATEGORIES = [
  'destructive_files',
  'destructive_disk',
  'system',
  'fork_bomb',
  'remote_code',
  'reverse_shell',
  'eval_injection',
] as const;
export type Category = (typeof CATEGORIES)[number];

/** One value, or a list of which any may match. */
function some<Item extends z.ZodType>(item: Item) {
  return z
    .preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item).min(1).max(100))
    .optional();
}

const ruleSchema = z.strictObject({
  effect: z.enum(['allow', 'ask', 'deny']),
  tool: some(
    z.string().regex(/^[\w*-]{1,64}$/, 'expected the name of a tool, in which * stands for anything'),
  ),
  path: some(z.string().min(1).max(256)),
  access: some(z.enum(ACCESSES)),
  category: some(z.enum(CATEGORIES)),
  surface: some(z.enum(SURFACES)),
  /** Shown to whoever is refused or asked. */
  reason: z.string().max(300).optional(),
});

export const groupNameSchema = z
  .string()
  .toLowerCase()
  .regex(/^[a-z0-9][a-z0-9_-]{0,31}$/, 'use 1 to 32 letters, digits, dashes or underscores');

export const groupSchema = z.strictObject({
  description: z.string().max(300).default(''),
  /** The first that matches decides. What none matches is allowed. */
  rules: z
    .array(ruleSchema)
    .max(LIMITS.groupRules)
    .refine(
      (rules) =>
        rules.flatMap(({ path = [], tool = [] }) => [...path, ...tool]).length <= LIMITS.groupPatterns,
      `at most ${LIMITS.groupPatterns} paths and tools in all; join some, as in **/*.{pem,key}`,
    )
    .default([]),
  profile: z.enum(['open', 'sealed']).default('open'),
  network: z.enum(NETWORK_MODES).default('internet'),
  /** Private addresses that `internet` lets through all the same. */
  network_allow: allowListSchema.default([]),
  shared_memory: z.boolean().default(true),
  scrub: z.enum(['standard', 'broad']).default('standard'),
  /** `@self`, `@admin` or usernames. */
  approvers: z.array(z.string().toLowerCase().max(32)).min(1).max(20).default(['@self']),
  /** Null for all. */
  agents: z.array(z.string().toLowerCase().max(255)).min(1).max(100).nullable().default(null),
  /** The one that a new conversation gets. */
  default_agent: z.string().toLowerCase().min(1).max(255).nullable().default(null),
});

export type Rule = z.output<typeof ruleSchema>;
export type GroupDefinition = z.input<typeof groupSchema>;
export type Group = z.output<typeof groupSchema> & { name: string };

export const DEFAULT_GROUP = 'default';

const PROJECT_SKILLS = 'projects/*/*/.agents/skills';

/** An admin can replace these, and deleting the replacement brings them back. */
export const BUILTIN_GROUPS: Record<string, GroupDefinition> = {
  [DEFAULT_GROUP]: {
    description: 'Ordinary work goes through. The built-in chat asks before it changes what others rely on.',
    rules: [
      { effect: 'deny', category: ['fork_bomb', 'reverse_shell'] },
      { effect: 'ask', surface: 'chat', path: 'shared-memory', access: 'write' },
      { effect: 'ask', surface: 'chat', tool: ['skill_register', 'skill_delete'] },
      { effect: 'ask', surface: 'chat', path: PROJECT_SKILLS, access: 'write' },
      {
        effect: 'ask',
        surface: 'chat',
        path: ['shared', 'projects', 'shared-memory'],
        access: 'delete_tree',
      },
      { effect: 'ask', surface: 'chat', path: ['shared', 'projects'], category: 'destructive_files' },
    ],
  },
  restricted: {
    description: 'For a child or a guest: no sudo, no network, no shared memory, and an admin approves.',
    rules: [
      { effect: 'deny', category: [...CATEGORIES] },
      { effect: 'ask', tool: ['skill_register', 'skill_delete'] },
      { effect: 'ask', path: PROJECT_SKILLS, access: 'write' },
      { effect: 'ask', path: ['shared', 'projects'], access: 'delete_tree' },
    ],
    profile: 'sealed',
    network: 'none',
    shared_memory: false,
    scrub: 'broad',
    approvers: ['@admin'],
    default_agent: 'kid',
  },
};
