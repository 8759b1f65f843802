import { useMutation, useQuery } from '@tanstack/react-query';
import { Disc3, Monitor, RotateCw, Stethoscope, Wrench } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ListedComputer } from '../../http/routes/computers.ts';
import { berth, refresh, useAction } from '../api.ts';
import { useReasons } from '../computer/reason-words.ts';
import { useComputerWords } from '../computer/words.ts';
import { useFormat } from '../i18n/format.ts';
import { Button } from '../ui/button.tsx';
import { Code, withLine } from '../ui/code.tsx';
import { confirm } from '../ui/confirm.tsx';
import { List, Row } from '../ui/list.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Spinner } from '../ui/loading.tsx';
import { Actions } from '../ui/menu.tsx';
import { Badge, Note } from '../ui/note.tsx';
import { Section } from '../ui/page.tsx';
import { Problem } from '../ui/problem.tsx';
import { toast } from '../ui/toast.tsx';
import { useComputersWords } from './computers-words.ts';
import { FindingRow } from './finding.tsx';

const POLL_MS = 10_000;
const TONES = {
  ready: 'good',
  building: 'accent',
  missing: 'bad',
} as const;
const WORST_FIRST = ['failure', 'warning', 'ok'];

export function Computers(): ReactNode {
  const words = useComputersWords();
  const query = useQuery({
    queryKey: ['computers'],
    queryFn: () => berth.computers.list(),
    refetchInterval: POLL_MS,
  });
  return (
    <>
      <Section title={words.title} description={words.lead}>
        <Loaded query={query}>
          {({ computers }) => (
            <List empty={words.none}>
              {computers.map((computer) => (
                <Computer key={computer.user} {...computer} />
              ))}
            </List>
          )}
        </Loaded>
      </Section>
      <SystemImage />
      <Doctor />
    </>
  );
}

function Computer(computer: ListedComputer): ReactNode {
  const { user, active, state, image_current, pending, error, memory, last_recreate: last } = computer;
  const words = useComputersWords();
  const own = useComputerWords();
  const format = useFormat();
  const explain = useReasons();
  const repair = useAction(async () => {
    const { action } = await berth.computers.ensure(user);
    toast(action === 'reused' ? words.wasFine(user) : words.repaired(user));
  });
  const restart = (): void =>
    confirm({
      title: words.restartTitle(user),
      description: words.restartLead,
      submit: own.restart,
      danger: true,
      action: () => berth.computers.recreate(user),
    });
  return (
    <Row
      icon={Monitor}
      title={user}
      badges={
        <>
          <Badge tone={state === 'running' ? 'good' : 'plain'}>
            {own.states[computer.asleep ? 'asleep' : state]}
          </Badge>
          {computer.always_awake && <Badge tone="plain">{own.alwaysAwake}</Badge>}
          {!active && <Badge tone="warn">{words.deactivated}</Badge>}
          {image_current === false && <Badge tone="warn">{words.oldImage}</Badge>}
          {error && <Badge tone="bad">{words.failing}</Badge>}
        </>
      }
      detail={
        <>
          {memory && <p>{words.memory(format.bytes(memory.used), format.bytes(memory.limit))}</p>}
          {error && (
            <p>
              {format.moment(error.at)} · <span lang="en">{error.message}</span>
            </p>
          )}
          {pending[0] && (
            <p>
              <b>{words.pending(format.moment(pending[0].deadline))}</b> ·{' '}
              {explain(pending.map(({ reason }) => reason))}
            </p>
          )}
          {last && (
            <p>
              {own.restarted(format.moment(last.at))} · {explain(last.reasons)}
            </p>
          )}
        </>
      }
    >
      {repair.isPending && <Spinner />}
      <Actions
        name={user}
        items={[
          active && { label: words.repair, icon: Wrench, onSelect: () => repair.mutate() },
          active && { label: own.restart, icon: RotateCw, danger: true, onSelect: restart },
        ]}
      />
    </Row>
  );
}

function SystemImage(): ReactNode {
  const words = useComputersWords();
  const [lines, setLines] = useState<string[]>([]);
  const query = useQuery({
    queryKey: ['computers', 'image'],
    queryFn: () => berth.image.status(),
    refetchInterval: POLL_MS,
  });
  const build = useMutation({
    async mutationFn(verb: 'build' | 'refresh') {
      setLines([]);
      for await (const event of berth.image[verb]())
        if (event.type === 'progress') setLines((before) => withLine(before, event.message));
    },
    onSuccess: () => toast(words.built),
    onSettled: () => refresh(),
  });
  const rebuild = (): void =>
    confirm({
      title: words.rebuildTitle,
      description: words.rebuildLead,
      submit: words.imageActions.ready,
      action: async () => build.mutate('refresh'),
    });
  return (
    <Section title={words.image} description={words.imageLead}>
      <Loaded query={query}>
        {({ image, state: reported }) => {
          const state = build.isPending ? 'building' : reported;
          return (
            <List>
              {[
                <Row
                  key="image"
                  icon={Disc3}
                  title={<code>{image}</code>}
                  badges={<Badge tone={TONES[state]}>{words.imageStates[state]}</Badge>}
                >
                  {/* `build` also follows one that is under way. */}
                  <Button
                    small
                    busy={build.isPending}
                    onClick={state === 'ready' ? rebuild : () => build.mutate('build')}
                  >
                    {words.imageActions[reported]}
                  </Button>
                </Row>,
              ]}
            </List>
          );
        }}
      </Loaded>
      {build.isPending && <progress aria-label={words.imageStates.building} />}
      {!build.isSuccess && lines.length > 0 && <Code text={lines.join('\n')} follow />}
      {build.error && (
        <Note tone="bad">
          <b>{words.buildFailed}</b>
          <p lang="en">{build.error.message}</p>
        </Note>
      )}
    </Section>
  );
}

function Doctor(): ReactNode {
  const words = useComputersWords();
  const { mutate, data, error, isPending } = useMutation({ mutationFn: () => berth.doctor() });
  const run = (
    <Button icon={Stethoscope} small busy={isPending} onClick={() => mutate()}>
      {words.examine}
    </Button>
  );
  return (
    <Section title={words.doctor} actions={run}>
      {error ? (
        <Problem error={error} />
      ) : (
        <List empty={isPending ? words.examining : words.doctorLead}>
          {(data?.findings ?? [])
            .toSorted((one, other) => WORST_FIRST.indexOf(one.state) - WORST_FIRST.indexOf(other.state))
            .map((finding) => (
              <FindingRow key={finding.name} {...finding} />
            ))}
        </List>
      )}
    </Section>
  );
}
