import { globMatcher } from '../files/glob.ts';
import type { Access, Effect } from '../files/guard.ts';
import { isWithin, normalise } from '../namespace/paths.ts';
import type { Category, Group, Rule } from './group.ts';
import type { Surface } from './origin.ts';

/** One thing that a call does. With no field, it is the call as such. */
export interface Action {
  /** Absolute and resolved. */
  path?: string;
  access?: Access;
  category?: Category;
}

export interface Verdict {
  effect: Effect;
  reason?: string;
}

type PathTest = (action: Action & { path: string }) => boolean;

const ALLOWED: Verdict = { effect: 'allow' };
const compiled = new WeakMap<Group, Map<string, Rules>>();
/** Shared by every tool and surface, since a glob is slow to compile and large. */
const testsByRule = new WeakMap<Rule, { paths?: PathTest[]; tools?: ((tool: string) => boolean)[] }>();

/** The rules of a group that bear on one tool on one surface. */
export class Rules {
  /** False if no call could get through. */
  readonly offered: boolean;
  /** While these are false, a call need not look at its paths, or parse its command. */
  readonly watchPaths: boolean;
  readonly watchCommands: boolean;
  readonly #rules: (Rule & { tests?: PathTest[] })[];

  constructor(all: Rule[], tool: string, surface: Surface) {
    const rules = all.filter(
      (rule) =>
        (rule.surface?.includes(surface) ?? true) &&
        (testsOf(rule).tools?.some((test) => test(tool)) ?? true),
    );
    const first = rules.find(
      (rule) => rule.effect !== 'deny' || !(rule.path ?? rule.access ?? rule.category),
    );
    this.offered = first?.effect !== 'deny';
    this.watchPaths = rules.some((rule) => rule.effect !== 'allow' && !rule.category);
    this.watchCommands = rules.some((rule) => rule.category);
    this.#rules = rules.map((rule) => ({ ...rule, tests: testsOf(rule).paths }));
  }

  static of(group: Group, tool: string, surface: Surface): Rules {
    const known = compiled.get(group) ?? new Map<string, Rules>();
    const rules = known.get(`${surface} ${tool}`) ?? new Rules(group.rules, tool, surface);
    compiled.set(group, known.set(`${surface} ${tool}`, rules));
    return rules;
  }

  judge(action: Action): Verdict {
    const { path, access, category } = action;
    const matching = this.#rules.find((rule) => {
      // A rule on paths alone is for the file tools: a command's paths are too uncertain to stand by themselves.
      if (rule.category ? !category || !rule.category.includes(category) : category && rule.path)
        return false;
      if (
        rule.access &&
        !rule.access.some((kind) => kind === access || (kind === 'write' && access === 'delete_tree'))
      )
        return false;
      return !rule.tests || (path !== undefined && rule.tests.some((test) => test({ ...action, path })));
    });
    return matching ?? ALLOWED;
  }
}

export function namesTool(pattern: string, tool: string): boolean {
  return toolTest(pattern)(tool);
}

/** A pattern covers what it names and all below that, whatever the letter case. It throws on a bad one. */
export function pathTest(pattern: string): PathTest {
  const absolute =
    normalise(pattern.startsWith('**') ? `/${pattern}` : pattern).replace(/\/\*\*$/, '') || '/';
  if (/[*?[{]/.test(absolute)) {
    const [itself, below] = [globMatcher(absolute), globMatcher(`${absolute}/**`)];
    // A folder may really be called "Photos [2026]".
    return ({ path }) => isWithin(folded(path), folded(absolute)) || itself(path) || below(path);
  }
  const place = folded(absolute);
  // A command that removes a folder also removes what is mounted below it.
  return ({ path, category }) =>
    isWithin(folded(path), place) || (Boolean(category) && isWithin(place, folded(path)));
}

function toolTest(pattern: string): (tool: string) => boolean {
  return pattern.includes('*') ? globMatcher(pattern) : (tool) => pattern === tool;
}

function testsOf(rule: Rule) {
  const tests = testsByRule.get(rule) ?? { paths: rule.path?.map(pathTest), tools: rule.tool?.map(toolTest) };
  testsByRule.set(rule, tests);
  return tests;
}

function folded(path: string): string {
  return path.normalize().toLowerCase();
}
