import { isBuiltin } from 'node:module';
import { z } from 'zod';
import { clip } from '../core/clip.ts';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { canonicalName, type PackageSpec, parseSpec } from '../packages/spec.ts';
import { packageOfModule } from './import-names.ts';
import type { Manifest } from './skill.ts';

/** What runtime-image/guest/skill_scan.py finds. */
export const scanSchema = z.object({
  requirements: z.array(z.string()).max(10),
  package_json: z.array(z.string()).max(10),
  python: z.array(z.object({ module: z.string(), found: z.boolean() })).max(200),
  node: z.array(z.string()).max(200),
  /** The npm packages that the skill brings along. */
  bundled: z.array(z.string()).max(5000),
});
export type Scan = z.output<typeof scanSchema>;

export interface Need {
  spec: PackageSpec;
  /** `import` is a guess from the name of a module. */
  from: 'deps' | 'requirements.txt' | 'package.json' | 'import';
  /** Of a Python import: whether it works, whichever package brought it. */
  works?: boolean;
}

export interface Needs {
  needs: Need[];
  /** Entries that could not be used, each with the reason. */
  problems: string[];
}

type Entry = Omit<Need, 'spec'> & { text: string };

export function declaredNeeds(deps: string[]): Needs {
  return parse(deps.map((text) => ({ text, from: 'deps' })));
}

/** For a skill with no `deps:`. The first mention of a package holds, so a listed pin beats a guess. */
export function scannedNeeds(scan: Scan, { excludeDeps }: Pick<Manifest, 'excludeDeps'>): Needs {
  const problems: string[] = [];
  const excluded = new Set(excludeDeps.flatMap(namesOf));
  const listed = [
    ...scan.requirements.flatMap(requirementsIn),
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

  const all = parse([...listed, ...python, ...node]);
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
  for (const { text, ...need } of entries) {
    try {
      const spec = parseSpec(text);
      if (!needs.has(keyOf(spec))) needs.set(keyOf(spec), { ...need, spec });
    } catch (error) {
      if (!(error instanceof BerthError)) throw error;
      if (need.from !== 'import' && problems.length < 20) problems.push(`${need.from}: ${error.message}`);
    }
    if (needs.size > LIMITS.skillDependencies) {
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
  const spellings = excluded.includes(':') ? [excluded] : [`pip:${excluded}`, `npm:${excluded}`];
  return parse(spellings.map((text) => ({ text, from: 'import' }))).needs.map(({ spec }) => keyOf(spec));
}

function requirementsIn(file: string): Entry[] {
  return file
    .replace(/\\\r?\n/g, ' ')
    .split(/[\r\n]+/)
    .flatMap((line) => {
      const [requirement = '', marker = ''] = clip(line, 1000)
        .replace(/(^|\s)(#|--hash\b).*/, '')
        .split(';');
      const isForElsewhere = /(sys_platform|platform_system|os_name) *== *.(win|darwin|nt)/i.test(marker);
      const text = requirement.trim();
      return text && !isForElsewhere ? [{ text: `pip:${text}`, from: 'requirements.txt' }] : [];
    });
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
