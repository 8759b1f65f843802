import { MIB } from '../../src/core/limits.ts';

export interface Sample {
  resident: number;
  descriptors: number;
  children: number;
}

/** A third of the run: samples under work, and one at its end, with every computer asleep and the garbage collected. */
export interface Third {
  busy: Sample[];
  rest: Sample & { heap: number };
}

export interface Finding {
  measure: string;
  figures: number[];
  most: number;
  flat: boolean;
}

/** The first third warms the daemon up. docs/faults.md states these rules. */
export function judge(thirds: [Third, Third, Third]): Finding[] {
  const finding = (measure: string, read: (third: Third) => number, bound: Bound): Finding => {
    const most = bound(read(thirds[0]), read(thirds[1]));
    return { measure, figures: thirds.map(read), most, flat: read(thirds[2]) <= most };
  };
  const busy = (field: keyof Sample) => (third: Third) => median(third.busy.map((sample) => sample[field]));
  return [
    finding(
      'Resident MiB, at work',
      (third) => busy('resident')(third) / MIB,
      (_, second) => second * 1.1,
    ),
    finding(
      'Live heap MiB, at rest',
      ({ rest }) => rest.heap / MIB,
      (first) => first * 1.1,
    ),
    finding('Descriptors, at work', busy('descriptors'), (_, second) => second + 10),
    finding(
      'Descriptors, at rest',
      ({ rest }) => rest.descriptors,
      (first) => first + 2,
    ),
    finding('Child processes, at work', busy('children'), (_, second) => second + 2),
    finding(
      'Child processes, at rest',
      ({ rest }) => rest.children,
      () => 0,
    ),
  ];
}

type Bound = (first: number, second: number) => number;

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}
