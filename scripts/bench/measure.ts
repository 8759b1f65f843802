export type Work = () => Promise<unknown>;

/** One line of the report: Berth's cost beside a baseline's, and the ratio that it should reach. */
export interface Row {
  work: string;
  baseline: string;
  berthMs: number;
  baselineMs: number;
  target: { faster: number } | { within: number };
  note?: string;
}

export async function time(work: Work): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/**
 * The median cost of each side. They take turns, so that a change in the machine's load falls on both; the
 * first round is a warm-up. `repeat` runs Berth's side that often in each turn.
 */
export async function compare(
  sides: { berth: Work; baseline: Work; between?: Work },
  { rounds, repeat = 1 }: { rounds: number; repeat?: number },
): Promise<Pick<Row, 'berthMs' | 'baselineMs'>> {
  const berth: number[] = [];
  const baseline: number[] = [];
  for (let round = 0; round <= rounds; round++) {
    if (round === 1) berth.length = baseline.length = 0;
    for (let turn = 0; turn < repeat; turn++) berth.push(await time(sides.berth));
    baseline.push(await time(sides.baseline));
    await sides.between?.();
  }
  return { berthMs: median(berth), baselineMs: median(baseline) };
}

export function format({ work, baseline, berthMs, baselineMs, target, note }: Row): string {
  const [ratio, goal, met] =
    'faster' in target
      ? [
          `${(baselineMs / berthMs).toFixed(1)}x faster`,
          `at least ${target.faster}x`,
          baselineMs / berthMs >= target.faster,
        ]
      : [
          `${(berthMs / baselineMs).toFixed(2)}x the cost`,
          `at most ${target.within}x`,
          berthMs / baselineMs <= target.within,
        ];
  return [
    `${work}: ${ratio} (target ${goal}: ${met ? 'met' : 'MISSED'})`,
    `    Berth ${berthMs.toFixed(2)} ms; ${baseline} ${baselineMs.toFixed(2)} ms${note ? `; ${note}` : ''}`,
  ].join('\n');
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}
