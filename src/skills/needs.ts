import { isBuiltin } from 'node:module';
import { z } from 'zod';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { canonicalName, type PackageSpec, parseSpec } from '../packages/spec.ts';
import { packageOfModule } from './import-names.ts';
import type { Hint, Manifest } from './skill.ts';

/** What runtime-image/guest/skill_scan.py finds. */
export const scanSchema = z.object({
  requirements: z
    .array(z.object({ from: z.enum(['requirements.txt', 'pyproject.toml', 'script']), text: z.string() }))
    .max(1000),
  package_json: z.array(z.string()).max(10),
  python: z.array(z.object({ module: z.string(), found: z.boolean() })).max(LIMITS.skillDependencies + 1),
  node: z.array(z.string()).max(LIMITS.skillDependencies + 1),
  /** The npm packages that the skill brings along. */
  bundled: z.array(z.string()).max(5000),
});
export type Scan = z.output<typeof scanSchema>;

export interface Need {
  spec: PackageSpec;
  from: Scan['requirements'][number]['from'] | Hint['from'] | 'deps' | 'package.json' | 'import';
  /** Of a Python import: whether it works, whichever package brought it. */
  works?: boolean;
}

export interface Needs {
  needs: Need[];
  /** Entries that could not be used, each with the reason. */
  problems: string[];
}

type Entry = Omit<Need, 'spec'> & { text: string };

/** The name of a module or of a command, which may be that of anybody's package. */
export function isGuess({ from }: Pick<Need, 'from'>): boolean {
  return from === 'import' || from === 'command';
}

export function declaredNeeds(deps: string[]): Needs {
  return parse(deps.map((text) => ({ text, from: 'deps' })));
}

/** For a skill with no `deps:`. The first mention of a package holds, so a listed pin beats a guess. */
export function scannedNeeds(
  scan: Scan,
  { hints, excludeDeps }: Pick<Manifest, 'hints' | 'excludeDeps'>,
): Needs {
  const problems: string[] = [];
  const excluded = new Set(excludeDeps.flatMap(namesOf));
  const listed = [
    ...scan.requirements.map(({ from, text }) => ({ from, text: `pip:${text}` })),
    ...scan.package_json.flatMap((text) => dependenciesIn(text, problems)),
  ];
  const python = scan.python
    .filter(({ module }) => !excluded.has(`pip:${canonicalName('pip', module)}`))
    .map(
      ({ module, found }): Entry => ({
        text: `pip:${packageOfModule(module)}`,
        from: 'import',
        works: found,
      }),
    );
  const node = scan.node
    .filter((name) => !isBuiltin(name) && !name.includes(':'))
    .map((name): Entry => ({ text: `npm:${name}`, from: 'import' }));

  const all = parse([...listed, ...hints, ...python, ...node]);
  const bundled = new Set(scan.bundled.map((name) => `npm:${name}`));
  return {
    needs: all.needs.filter(({ spec }) => !excluded.has(keyOf(spec)) && !bundled.has(keyOf(spec))),
    problems: [...problems, ...all.problems],
  };
}

export function keyOf({ kind, name }: PackageSpec): string {
  return `${kind}:${name}`;
}

function parse(entries: Entry[]): Needs {
  const needs = new Map<string, Need>();
  const problems: string[] = [];
  for (const [index, { text, ...need }] of entries.entries()) {
    try {
      const spec = parseSpec(text);
      if (!needs.has(keyOf(spec))) needs.set(keyOf(spec), { ...need, spec });
    } catch (error) {
      if (!(error instanceof BerthError)) throw error;
      if (!isGuess(need) && problems.length < 20) problems.push(`${need.from}: ${error.message}`);
    }
    // Bad and repeated entries count too, more leniently.
    if (Math.max(needs.size, index / 10) > LIMITS.skillDependencies) {
      throw new BerthError(
        'too_large',
        `The skill names over ${LIMITS.skillDependencies} packages. Use a venv.`,
      );
    }
  }
  return { needs: [...needs.values()], problems };
}

/** A bare name leaves out a package of any kind. */
function namesOf(excluded: string): string[] {
  const spellings = excluded.includes(':') ? [excluded] : [`pip:${excluded}`, `npm:${excluded}`, excluded];
  return parse(spellings.map((text) => ({ text, from: 'import' }))).needs.map(({ spec }) => keyOf(spec));
}

const packageJsonSchema = z.object({ dependencies: z.record(z.string(), z.string()).default({}) });

function dependenciesIn(file: string, problems: string[]): Entry[] {
  try {
    return Object.entries(packageJsonSchema.parse(JSON.parse(file)).dependencies).map(([name, version]) => ({
      text: /^(\*|latest|)$/.test(version) ? `npm:${name}` : `npm:${name}@${version}`,
      from: 'package.json',
    }));
  } catch {
    problems.push('package.json: it is not JSON with a map of dependencies.');
    return [];
  }
}
