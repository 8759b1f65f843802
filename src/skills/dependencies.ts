import { BerthError } from '../core/errors.ts';
import { normalise } from '../namespace/paths.ts';
import type { Packages } from '../packages/packages.ts';
import type { Operation } from '../packages/source.ts';
import { formatSpec, type PackageSpec, parseSpec } from '../packages/spec.ts';
import { can } from '../policy/capabilities.ts';
import type { Principal } from '../policy/principal.ts';
import type { Computer } from '../runtime/computer.ts';
import { declaredNeeds, isGuess, keyOf, type Need, type Needs, scannedNeeds, scanSchema } from './needs.ts';
import { askScript } from './script.ts';
import type { Found, Skill } from './skill.ts';

export interface Dependency {
  spec: string;
  from: Need['from'];
  /** Its name is that of an import or a command, and may be somebody else's package. */
  guessed: boolean;
  installed: boolean;
}

export interface DependencyReport {
  dependencies: Dependency[];
  /** What this call installed. */
  added: string[];
  problems: string[];
}

interface Parts extends Operation {
  principal: Principal;
  computer: Computer;
  packages: Packages;
}

interface Order {
  /** Install what the author listed. */
  install?: boolean;
  /** The guesses that the caller vouches for. */
  confirm?: string[];
}

const SCAN_SECONDS = 60;

/** Checks a skill's dependencies in the user's container, and installs those that were asked for. */
export async function dependenciesOf(
  { skill, found }: { skill: Skill; found: Found },
  order: Order,
  parts: Parts,
): Promise<DependencyReport> {
  const { principal, packages, computer, signal } = parts;
  const read = async (): Promise<Needs> => {
    if (found.deps) return declaredNeeds(found.deps);
    const scan = await askScript(
      computer,
      { script: 'skill_scan.py', args: [normalise(skill.path)], input: [], seconds: SCAN_SECONDS, signal },
      { answer: scanSchema, failure: 'The skill could not be scanned' },
    );
    return scannedNeeds(scan, found);
  };

  const { needs, problems } = await read();
  const before = await check(needs, parts);
  const chosen = choose(needs, order).filter((spec) => before.has(keyOf(spec)));
  const allowed = chosen.filter(({ kind }) => kind !== 'github' || can(principal, 'admin'));
  for (const spec of chosen.filter((spec) => !allowed.includes(spec))) {
    problems.push(`${formatSpec(spec)} is for an admin to install, with: berth package install`);
  }
  if (allowed.length > 0) await packages.install(principal, allowed, parts);

  // Read again, since one package often brings the module that another name was guessed for.
  const missing = allowed.length > 0 ? await check((await read()).needs, parts) : before;
  const dependencies = needs.map(({ spec, from }) => ({
    spec: formatSpec(spec),
    from,
    guessed: isGuess({ from }),
    installed: !missing.has(keyOf(spec)),
  }));
  return { dependencies, added: allowed.map(formatSpec), problems };
}

async function check(needs: Need[], parts: Parts): Promise<Set<string>> {
  const specsWhere = (works: boolean | undefined): PackageSpec[] =>
    needs.filter((need) => need.works === works).map(({ spec }) => spec);
  const missing = await parts.packages.missing(parts.principal, specsWhere(undefined), parts);
  return new Set([...missing, ...specsWhere(false)].map(keyOf));
}

function choose(needs: Need[], { install, confirm = [] }: Order): PackageSpec[] {
  const confirmed = confirm.map(parseSpec);
  const foreign = confirmed.find((spec) => !needs.some((need) => keyOf(need.spec) === keyOf(spec)));
  if (foreign) {
    throw new BerthError(
      'invalid_input',
      `confirm: ${formatSpec(foreign)} is not among this skill's dependencies`,
    );
  }
  return needs.flatMap(({ spec, from }) => {
    if (!isGuess({ from })) return install ? spec : [];
    return confirmed.find((each) => keyOf(each) === keyOf(spec)) ?? [];
  });
}
