import { readFileSync, statSync } from 'node:fs';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** An order that keeps every core busy to the end, and is the same in every run. */
export class LongOnesEarly extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const kinds = { base: [], full: [], standard: [], quick: [] };
    const size = ({ moduleId }: TestSpecification): number => statSync(moduleId).size;
    for (const file of files.toSorted((a, b) => size(b) - size(a))) kinds[kindOf(file)].push(file);
    const { base, full, standard, quick } = kinds;
    // By then the global setup has built the standard image, and enough is left to run beside the full one's build.
    const early = base.splice(0, Math.ceil(base.length * 0.6));
    // Those of one project together, since a change of project costs a new process.
    quick.sort((a, b) => b.project.name.localeCompare(a.project.name));
    return [...early, ...full, ...standard, ...base, ...quick];
  }
}

function kindOf({ moduleId }: TestSpecification) {
  const text = readFileSync(moduleId, 'utf8');
  if (!/Berth\(|berthRunBy\(|runPlan\(/.test(text)) return 'quick';
  if (!text.includes("'standard'")) return 'base';
  return text.includes("'full'") ? 'full' : 'standard';
}
