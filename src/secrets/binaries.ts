import { posix } from 'node:path';
import { z } from 'zod';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { suggest, validate } from '../core/validate.ts';
import type { Database } from '../store/database.ts';
import { GIT_SUBCOMMANDS } from './git/command.ts';
import { variableNameSchema } from './variable-names.ts';

export const binarySchema = z.strictObject({
  path: z
    .string()
    .max(255)
    .refine(
      (path) => /^\/(?!usr\/local\/)(usr|opt|s?bin)\/\P{Cc}+$/u.test(path) && posix.normalize(path) === path,
      'expected the absolute path of a program in the image, such as /usr/bin/NAME or /opt/image/bin/NAME',
    ),
  /** The words that the arguments must begin with, such as `pr list`. Null for a program that has none. */
  subcommands: z
    .array(
      z
        .string()
        .regex(/^\w[\w:.-]*( \w[\w:.-]*)*$/)
        .max(100),
    )
    .max(200)
    .nullable(),
  timeout: z.int().min(1).max(LIMITS.secretRunSeconds).default(60),
  /** If there is one, the chosen secret fills it. If several, each is filled by the secret of its name. */
  variables: z.array(variableNameSchema).max(10).default([]),
  /** Is set to the host in the secret's scope. */
  host_variable: variableNameSchema.optional(),
  denied_flags: z
    .array(z.string().regex(/^(-\w|--\w[\w-]{0,62})$/, 'expected -x or --name'))
    .max(100)
    .default([]),
});

export type BinaryChange = Partial<z.input<typeof binarySchema>>;
export type Binary = z.output<typeof binarySchema> & { name: string; builtin: boolean };

const under = (command: string, verbs: string): string[] =>
  verbs.split(' ').map((verb) => `${command} ${verb}`);

const BUILTIN = new Map<string, z.input<typeof binarySchema>>(
  Object.entries({
    git: { path: '/usr/bin/git', subcommands: [...GIT_SUBCOMMANDS], timeout: 600 },
    gh: {
      path: '/usr/bin/gh',
      // None that needs a work tree, reaches the account's own keys, or sends a request of any shape.
      subcommands: [
        ...under('issue', 'list view status create comment edit close reopen'),
        ...under('pr', 'list view status diff checks create comment edit review ready merge close reopen'),
        ...under('release', 'list view create upload download'),
        ...under('repo', 'list view'),
        ...under('run', 'list view watch rerun cancel download'),
        ...under('workflow', 'list view run'),
        ...under('label', 'list create'),
        'search',
        'status',
      ],
      timeout: 120,
      denied_flags: ['--hostname', '--show-token'],
    },
    psql: { path: '/usr/bin/psql', subcommands: null, timeout: 120, variables: ['PGPASSWORD'] },
  }),
);

const builtinChangeSchema = z.strictObject({
  path: z.unknown().optional(),
  subcommands: z.unknown().optional(),
  timeout: z.unknown().optional(),
});

/** The programs that may be given a secret. Deleting an admin's version of a builtin one brings that back. */
export class Binaries {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  list(): Binary[] {
    return this.#names().map((name) => this.get(name));
  }

  get(name: string): Binary {
    const definition = this.#definition(name);
    if (definition) return { name, builtin: BUILTIN.has(name), ...binarySchema.parse(definition) };
    const hint = suggest(name, this.#names());
    throw new BerthError(
      'not_found',
      `${JSON.stringify(name.slice(0, 64))} is not a registered binary (${hint})`,
    );
  }

  /** What the change leaves out stays as it is. */
  save(name: string, change: Record<string, unknown>): Binary {
    if (!/^[a-z0-9][a-z0-9_.-]{0,31}$/.test(name)) {
      throw new BerthError(
        'invalid_input',
        'name: use 1 to 32 small letters, digits, dots, dashes or underscores',
      );
    }
    const names = this.#names();
    if (!names.includes(name) && names.length >= LIMITS.secretBinaries)
      throw new BerthError('conflict', `${LIMITS.secretBinaries} binaries are registered. Delete one first.`);
    if (BUILTIN.has(name)) validate(builtinChangeSchema, change);
    const stored = { ...this.#stored(name), ...change };
    const binary = validate(binarySchema, { ...BUILTIN.get(name), ...stored });
    if (
      name === 'git' &&
      !binary.subcommands?.every((word) => GIT_SUBCOMMANDS.some((each) => each === word))
    ) {
      throw new BerthError(
        'invalid_input',
        `subcommands: for git, choose among ${GIT_SUBCOMMANDS.join(', ')}`,
      );
    }
    if (!BUILTIN.has(name) && binary.variables.length === 0) {
      throw new BerthError(
        'invalid_input',
        'variables: name the variable from which the program reads its secret',
      );
    }
    this.#db
      .prepare('INSERT OR REPLACE INTO secret_binaries VALUES (?, ?)')
      .run(name, JSON.stringify(stored));
    return this.get(name);
  }

  delete(name: string): void {
    this.get(name);
    this.#db.prepare('DELETE FROM secret_binaries WHERE name = ?').run(name);
  }

  #names(): string[] {
    const stored = this.#db.prepare<[], string>('SELECT name FROM secret_binaries').pluck().all();
    return [...new Set([...BUILTIN.keys(), ...stored])].sort();
  }

  #definition(name: string): object | undefined {
    const [builtin, stored] = [BUILTIN.get(name), this.#stored(name)];
    return (builtin ?? stored) && { ...builtin, ...stored };
  }

  #stored(name: string): object | undefined {
    const select = this.#db.prepare<[string], string>(
      'SELECT definition FROM secret_binaries WHERE name = ?',
    );
    const text = select.pluck().get(name);
    return text === undefined ? undefined : JSON.parse(text);
  }
}
