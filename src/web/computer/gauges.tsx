import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Usage } from '../../runtime/usage.ts';
import { berth, queries } from '../api.ts';
import { useFormat } from '../i18n/format.ts';
import { Loaded } from '../ui/loaded.tsx';
import { Note } from '../ui/note.tsx';
import { Card } from '../ui/page.tsx';
import { Bar, TREND_POINTS, Trend } from './charts.tsx';
import { useDiskWords } from './disk-words.ts';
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
  const disk = useDiskWords();
  const words = useComputerWords();
  const format = useFormat();
  const query = useQuery({
    queryKey: ['computer', 'disk'],
    queryFn: () => berth.runtime.disk(),
    refetchInterval: ({ state }) => (state.data?.user.measured_at ? POLL_MS.disk : POLL_MS.lists),
  });
  if (!query.data)
    return (
      <Card>
        <Loaded query={query}>{() => null}</Loaded>
      </Card>
    );
  const { user, box } = query.data;
  const { used, limit, parts } = user;
  const amounts = {
    own: parts.files + parts.projects,
    installs: parts.installs,
    trash: parts.trash,
    other: parts.container + parts.skills + parts.database,
  };
  const free = Math.max(0, box.free - box.reserve);
  // Whichever is reached first.
  const isLimited = limit !== null && limit - used <= free;
  return (
    <Gauge
      title={words.disk}
      value={user.measured_at ? `${user.complete ? '' : '≥ '}${format.bytes(used)}` : undefined}
      detail={isLimited ? words.of(format.bytes(limit)) : words.free(format.bytes(free))}
    >
      {box.low && <Note tone="bad">{disk.low}</Note>}
      {isLimited && used > limit && <Note tone="bad">{disk.youAreOver}</Note>}
      <Bar
        rest={isLimited ? Math.max(0, limit - used) : free}
        parts={(['own', 'installs', 'trash', 'other'] as const).map((part) => ({
          label: disk.parts[part],
          amount: amounts[part],
          text: user.measured_at ? format.bytes(amounts[part]) : words.measuring,
        }))}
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
