import { useQuery } from '@tanstack/react-query';
import { ShieldQuestion } from 'lucide-react';
import { type ReactNode, useId } from 'react';
import type { Approval } from '../../policy/deciders.ts';
import { berth, useAction } from '../api.ts';
import { useFormat } from '../i18n/format.ts';
import { useSession } from '../session.tsx';
import { Button } from '../ui/button.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Note } from '../ui/note.tsx';
import { toast } from '../ui/toast.tsx';
import styles from './card.module.css';
import { useSteady } from './steady.ts';
import { pieces } from './visible.ts';
import { useApprovalWords } from './words.ts';

/** These arguments hold prose, which may run from right to left. */
const PROSE = ['content', 'old', 'new', 'task'];
const POLL_MS = 5000;

export function ApprovalById({ id }: { id: string }): ReactNode {
  const query = useQuery({
    queryKey: ['approvals', id],
    queryFn: () => berth.approvals.get(id),
    refetchInterval: ({ state }) => state.data?.state === 'pending' && POLL_MS,
  });
  return <Loaded query={query}>{(approval) => <ApprovalCard approval={approval} />}</Loaded>;
}

/** All of a request, with nothing folded away or scrolled out of sight above the buttons. */
export function ApprovalCard({ approval }: { approval: Approval }): ReactNode {
  const [words, format, id] = [useApprovalWords(), useFormat(), useId()];
  const { user, agent, tool, reasons, targets, created_at } = approval;
  const given = Object.entries(Object(approval.arguments)).map(([name, value]) => ({
    name,
    text: typeof value === 'string' ? value : JSON.stringify(value, null, 2),
  }));
  const byHand = approval.surface === 'web';
  const asks = byHand ? words.byHand : words;
  const texts = [agent, ...reasons, ...targets, ...given.flatMap(({ name, text }) => [name, text])];
  return (
    <section className={styles.card} data-pending={approval.state === 'pending'} aria-labelledby={id}>
      <div className={styles.head}>
        <ShieldQuestion />
        <b id={id}>{user === useSession().user.username ? asks.yours : asks.theirs(user)}</b>
        <small>
          {!byHand && (
            <>
              <bdi>{visibly(agent)}</bdi> ·{' '}
            </>
          )}
          {format.relative(created_at)}
        </small>
      </div>
      <dl className={styles.facts}>
        <dt>{words.why}</dt>
        {reasons.map((reason) => (
          <dd key={reason} className={styles.reason}>
            {visibly(reason)}
          </dd>
        ))}
        {targets.length > 0 && <dt>{words.touches}</dt>}
        {targets.map((target) => (
          <dd key={target}>
            <code className={styles.inOrder}>{visibly(target)}</code>
          </dd>
        ))}
        <dt>{words.exactly(tool)}</dt>
        {given.map(({ name, text }) => (
          <dd key={name} className={styles.argument}>
            <small>{visibly(name)}</small>
            <pre className={PROSE.includes(name) ? undefined : styles.inOrder}>{visibly(text)}</pre>
            {/* So that blank lines and spaces cannot hide how much there is. */}
            {/\n|\s\s/.test(text) && (
              <small>
                {words.size(format.number([...text].length), format.number(text.split('\n').length))}
              </small>
            )}
          </dd>
        ))}
      </dl>
      {texts.some((text) => pieces(text).some(({ marked }) => marked)) && (
        <Note tone="warn">{words.marked}</Note>
      )}
      <Outcome key={approval.id} approval={approval} />
    </section>
  );
}

function Outcome({ approval }: { approval: Approval }): ReactNode {
  const words = useApprovalWords();
  const { state, decided_by } = approval;
  if (state === 'pending') return <Decision approval={approval} />;
  if (state === 'expired') return <Note>{words.expired}</Note>;
  if (state === 'denied') return <Note>{words.denied(decided_by ?? '')}</Note>;
  return <Note tone="good">{words.approved(decided_by ?? '')}</Note>;
}

function Decision({ approval }: { approval: Approval }): ReactNode {
  const [words, format] = [useApprovalWords(), useFormat()];
  const { id, can_decide, expires_at, surface } = approval;
  const decide = useAction(async (decision: 'approve' | 'deny') => {
    await berth.approvals.decide(id, decision);
    // The built-in chat goes on by itself, and another app's agent does not.
    if (decision === 'approve' && surface !== 'chat')
      toast((surface === 'web' ? words.byHand : words).askAgain);
  });
  const steady = useSteady();
  const busy = decide.isPending || decide.isSuccess;
  return (
    <div className="cluster">
      {can_decide && (
        <>
          <Button
            tone="primary"
            busy={busy && decide.variables === 'approve'}
            aria-disabled={busy || !steady}
            onClick={() => steady && !busy && decide.mutate('approve')}
          >
            {words.approve}
          </Button>
          <Button
            busy={busy && decide.variables === 'deny'}
            aria-disabled={busy || !steady}
            onClick={() => steady && !busy && decide.mutate('deny')}
          >
            {words.deny}
          </Button>
        </>
      )}
      <small>
        {!can_decide && words.notYours} {words.expires(format.relative(expires_at))}
      </small>
    </div>
  );
}

function visibly(text: string): ReactNode {
  return pieces(text).map(({ shown, marked }, index) => (marked ? <mark key={index}>{shown}</mark> : shown));
}
