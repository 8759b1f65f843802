import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Measured } from '../../files/host/disk-use.ts';
import type { Usage } from '../../runtime/usage.ts';
import { berth, queries } from '../api.ts';
import { useFormat } from '../i18n/format.ts';
import { Loaded } from '../ui/loaded.tsx';
import { Card } from '../ui/page.tsx';
import { Bar, TREND_POINTS, Trend } from './charts.tsx';
import styles from './gauges.module.css';
import { POLL_MS } from './queries.ts';
import { useComputerWords } from './words.ts';

interface Sample extends Usage {
  at: number;
}

const SAMPLES = ['computer', 'usage'];

export function Gauges({ running }: { running: boolean }): ReactNode {
  const words = useComputerWords();
  const format = useFormat();
  const query = useQuery({
    queryKey: SAMPLES,
    queryFn: sample,
    refetchInterval: POLL_MS.usage,
    enabled: running,
  });
  const samples = (running && !query.error && query.data) || [];
  const last = samples.at(-1);
  const missing = running ? words.measuring : words.states.stopped;
  return (
    <div className={styles.gauges}>
      <Gauge
        title={words.memory}
        value={last && format.bytes(last.memory.used)}
        detail={last ? words.of(format.bytes(last.memory.limit)) : missing}
      >
        <Trend shares={samples.map(({ memory }) => shareOf(memory))} />
      </Gauge>
      <Gauge
        title={words.processor}
        value={last && format.percent(shareOf(last.cpu))}
        detail={last ? words.ofCores(format.number(last.cpu.limit), last.cpu.limit) : missing}
      >
        <Trend shares={samples.map(({ cpu }) => shareOf(cpu))} />
      </Gauge>
      <Disk />
    </div>
  );
}

function Disk(): ReactNode {
  const words = useComputerWords();
  const format = useFormat();
  const query = useQuery({
    queryKey: ['computer', 'disk'],
    queryFn: () => berth.runtime.disk(),
    refetchInterval: ({ state }) => (state.data?.home && state.data.packages ? POLL_MS.disk : POLL_MS.lists),
  });
  const size = (...parts: (Measured | null)[]): string | undefined => {
    if (!parts.every((part) => part !== null)) return undefined;
    const bytes = format.bytes(parts.reduce((sum, part) => sum + part.bytes, 0));
    return parts.every(({ complete }) => complete) ? bytes : `≥ ${bytes}`;
  };
  if (!query.data)
    return (
      <Card>
        <Loaded query={query}>{() => null}</Loaded>
      </Card>
    );
  const { home, packages, box } = query.data;
  return (
    <Gauge title={words.disk} value={size(home, packages)} detail={words.free(format.bytes(box.free))}>
      <Bar
        rest={box.free}
        parts={[
          { label: words.yourFiles, amount: home?.bytes ?? 0, text: size(home) ?? words.measuring },
          { label: words.packages, amount: packages?.bytes ?? 0, text: size(packages) ?? words.measuring },
        ]}
      />
    </Gauge>
  );
}

function Gauge(props: { title: string; value?: string; detail: string; children: ReactNode }): ReactNode {
  return (
    <Card>
      <figure className={styles.gauge}>
        <figcaption>
          <span className="quiet">{props.title}</span> <b>{props.value ?? '–'}</b>{' '}
          <small>{props.detail}</small>
        </figcaption>
        {props.children}
      </figure>
    </Card>
  );
}

/** The daemon keeps no history, so a chart shows what this page has lately seen. */
async function sample(): Promise<Sample[]> {
  const { usage } = await berth.runtime.usage();
  if (!usage) return [];
  const at = Date.now();
  const recent = queries
    .getQueryData<Sample[]>(SAMPLES)
    ?.filter((each) => at - each.at < 2 * TREND_POINTS * POLL_MS.usage);
  return [...(recent ?? []), { ...usage, at }].slice(-TREND_POINTS);
}

function shareOf({ used, limit }: Usage['cpu']): number {
  return Math.min(1, used / limit);
}
