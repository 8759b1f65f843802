import { Globe, History, Lock, Monitor, Play, WifiOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { berth, useAction } from '../api.ts';
import { useFormat } from '../i18n/format.ts';
import { useSession } from '../session.tsx';
import { Button } from '../ui/button.tsx';
import { confirm } from '../ui/confirm.tsx';
import { Checkbox } from '../ui/field.tsx';
import { List, Row } from '../ui/list.tsx';
import { Badge, Note } from '../ui/note.tsx';
import { toast } from '../ui/toast.tsx';
import type { Situation } from './queries.ts';
import { useReasons } from './reason-words.ts';
import { useComputerWords } from './words.ts';

export function State({ status, mayRun }: Situation): ReactNode {
  const words = useComputerWords();
  const format = useFormat();
  const explain = useReasons();
  const restart = useRestart();
  const { state, asleep, pending, profile, network, last_recreate: last } = status;
  const running = state === 'running';
  const reach = profile === 'sealed' ? 'sealed' : network.mode;
  const now = mayRun && (
    <Button small onClick={restart}>
      {words.restartNow}
    </Button>
  );
  return (
    <>
      {pending[0] && (
        <Note tone="warn" action={now}>
          <b>{words.pending}</b>
          <p>
            {explain(pending.map(({ reason }) => reason))}{' '}
            {words.pendingUntil(format.moment(pending[0].deadline))}
          </p>
        </Note>
      )}
      <List>
        <Row
          icon={Monitor}
          title={words.yours}
          badges={<Badge tone={running ? 'good' : 'plain'}>{words.states[asleep ? 'asleep' : state]}</Badge>}
          detail={running ? words.yoursLead : words.asleep}
        >
          {!running && <StartButton asleep={asleep} />}
        </Row>
        <Row
          icon={reach === 'sealed' ? Lock : reach === 'none' ? WifiOff : Globe}
          title={words.reach[reach].title}
          badges={!network.enforced && <Badge tone="warn">{words.unenforced}</Badge>}
          detail={network.problem ? <span lang="en">{network.problem}</span> : words.reach[reach].lead}
        />
        {last && (
          <Row
            icon={History}
            title={words.restarted(format.moment(last.at))}
            detail={explain(last.reasons)}
          />
        )}
      </List>
      {mayRun && <AlwaysAwake chosen={status.always_awake} />}
    </>
  );
}

function AlwaysAwake({ chosen }: { chosen: boolean }): ReactNode {
  const words = useComputerWords();
  const choose = useAction((always_awake: boolean) => berth.runtime.update({ always_awake }));
  return (
    <Checkbox
      role="switch"
      label={words.alwaysAwake}
      hint={words.alwaysAwakeLead}
      checked={choose.isPending ? choose.variables : chosen}
      onChange={({ target }) => choose.mutate(target.checked)}
    />
  );
}

export function StartButton({ asleep }: { asleep?: boolean }): ReactNode {
  const words = useComputerWords();
  const start = useAction(() => berth.runtime.ensure());
  return (
    <Button icon={Play} small busy={start.isPending} onClick={() => start.mutate()}>
      {asleep ? words.wake : words.start}
    </Button>
  );
}

export function useRestart(): () => void {
  const words = useComputerWords();
  return () =>
    confirm({
      title: words.restartTitle,
      description: words.restartLead,
      submit: words.restart,
      action: () => berth.runtime.recreate().then(() => toast(words.restartDone)),
    });
}

export function useWhyNoCommands(): string {
  const words = useComputerWords();
  return useSession().canWrite ? words.noCommands : words.onlyViewer;
}
