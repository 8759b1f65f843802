import { z } from 'zod';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { Rules } from '../policy/rules.ts';
import { type Dependency, type DependencyReport, dependenciesOf } from '../skills/dependencies.ts';
import { catalogOf, projectArgument } from './skill-lookup.ts';
import { defineTool, type ToolContext } from './tool.ts';

export const skillDeps = defineTool({
  name: 'skill_deps',
  description:
    'Check which packages a skill needs and whether this computer has them, and install the missing ones.',
  needs: 'command.run',
  effect: 'adds',
  input: z.strictObject({
    id: z.string().min(1).describe("The name of the skill's folder."),
    install: z.boolean().optional().describe('Install the missing packages that its author listed.'),
    confirm: z
      .array(z.string())
      .max(LIMITS.skillDependencies)
      .optional()
      .describe(
        'Guessed packages to install, such as pip:pillow. Name only those that you know to be right.',
      ),
    project: projectArgument,
  }),

  async run({ id, project, ...order }, context) {
    if (order.install || order.confirm?.length) requireCommands(context);
    const report = await dependenciesOf((await catalogOf(context, project)).get(id), order, context);
    return { text: describe(report), data: report };
  },
});

/** A package's install scripts can run anything, so this must be no way round a rule for execute_cmd. */
function requireCommands({ group, origin }: ToolContext): void {
  const { effect } = Rules.of(group, 'execute_cmd', origin.surface).judge({});
  if (effect === 'allow') return;
  const advice =
    effect === 'ask'
      ? 'asks before a command runs. Install the packages with execute_cmd.'
      : 'does not allow commands, and so no installs. An admin can change the rule.';
  throw new BerthError('forbidden', `The security group ${group.name} ${advice}`);
}

function describe({ dependencies, added, problems }: DependencyReport): string {
  const missing = dependencies.filter(({ installed }) => !installed);
  const list = (title: string, some: Dependency[]): string[] =>
    some.length > 0 ? [`${title}: ${some.map(({ spec }) => spec).join(' ')}`] : [];
  const lines = [
    ...(added.length > 0 ? [`Installed now: ${added.join(' ')}`] : []),
    ...list(
      'Present',
      dependencies.filter(({ installed }) => installed),
    ),
    ...list(
      'Missing (install adds these)',
      missing.filter(({ guessed }) => !guessed),
    ),
    ...list(
      'Missing, and only guessed from an import or a command (confirm adds those that you name)',
      missing.filter(({ guessed }) => guessed),
    ),
    ...problems.map((problem) => `Skipped. ${problem}`),
  ];
  return (
    lines.join('\n') ||
    'This skill names no packages, and its scripts import none. Its SKILL.md may still ask for some.'
  );
}
