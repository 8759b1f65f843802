import { X } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import type { Pending } from '../../sharing/access-changes.ts';
import { useCommon } from '../i18n/common.ts';
import { createStore } from '../store.ts';
import { IconButton } from '../ui/button.tsx';
import { Note } from '../ui/note.tsx';
import { useAdminWords } from './words.ts';

const waiting = createStore<Pending[]>([]);

/** Takes the reply to a change of access. What it leaves pending stays on the page until it is closed or left. */
export function notePending({ pending }: { pending: Pending[] }): void {
  if (pending.length === 0) return;
  const others = waiting.get().filter(({ user }) => !pending.some((each) => each.user === user));
  waiting.set([...others, ...pending]);
}

export function PendingNote(): ReactNode {
  const words = useAdminWords();
  const common = useCommon();
  const pending = waiting.use();
  const reasons = [...new Set(pending.map(({ reason }) => reason))];
  useEffect(() => () => waiting.set([]), []);
  if (pending.length === 0) return null;
  return (
    <div key={JSON.stringify(pending)} role="alert" ref={reveal}>
      <Note
        tone="warn"
        action={<IconButton icon={X} label={common.close} small onClick={() => waiting.set([])} />}
      >
        <b>{words.pending}</b>
        {reasons.map((reason) => (
          <p key={reason} lang="en">
            {pending.flatMap((each) => (each.reason === reason ? each.user : [])).join(', ')}: {reason}
          </p>
        ))}
      </Note>
    </div>
  );
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}
