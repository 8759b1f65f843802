import { readFileSync } from 'node:fs';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Files that use the standard image come last, by when the global setup has built it. */
export class StandardImageLast extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => {
      const text = readFileSync(moduleId, 'utf8');
      // Those with no daemon are quick, and fill the gaps beside the last long one.
      if (!/\b(shared|own)Berth\(/.test(text)) return 3;
      if (!text.includes("'standard'")) return 0;
      return text.includes("'full'") ? 1 : 2;
    };
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}
