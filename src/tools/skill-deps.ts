import { z } from 'zod';
import { LIMITS } from '../core/limits.ts';
import { type Dependency, type DependencyReport, dependenciesOf } from '../skills/dependencies.ts';
import { catalogOf, projectArgument } from './skill-lookup.ts';
import { defineTool } from './tool.ts';

export const skillDeps = defineTool({
  name: 'skill_deps',
  description:
    'Check which packages a skill needs and whether this computer has them, and install the missing ones.',
  needs: 'command.run',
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
    const report = await dependenciesOf((await catalogOf(context, project)).get(id), order, context);
    return { text: describe(report), data: report };
  },
});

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
      'Missing, and only guessed from imports (confirm adds those that you name)',
      missing.filter(({ guessed }) => guessed),
    ),
    ...problems.map((problem) => `Skipped. ${problem}`),
  ];
  return lines.join('\n') || 'This skill needs no packages.';
}
