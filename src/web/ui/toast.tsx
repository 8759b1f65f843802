import { X } from 'lucide-react';
import { Toast } from 'radix-ui';
import type { ReactNode } from 'react';
import { useCommon } from '../i18n/common.ts';
import { createStore } from '../store.ts';
import { Button, IconButton } from './button.tsx';
import { ProblemText } from './problem.tsx';
import styles from './toast.module.css';

interface Told {
  id: number;
  what: string | Error;
  action?: { label: string; onClick(): void };
}

const MOST = 3;
const SHOWN_MS = { plain: 4000, longer: 12_000 };
const told = createStore<Told[]>([]);
let count = 0;

/** Says in passing that something is done, or has failed. */
export function toast(what: Told['what'], action?: Told['action']): void {
  told.set([...told.get(), { id: count++, what, action }].slice(-MOST));
}

export function Toasts(): ReactNode {
  const common = useCommon();
  return (
    <Toast.Provider label="Berth">
      {told.use().map(({ id, what, action }) => (
        <Toast.Root
          key={id}
          className={styles.toast}
          data-failed={what instanceof Error}
          duration={action || what instanceof Error ? SHOWN_MS.longer : SHOWN_MS.plain}
          onOpenChange={() => told.set(told.get().filter((each) => each.id !== id))}
        >
          <Toast.Description>{what instanceof Error ? <ProblemText error={what} /> : what}</Toast.Description>
          {action && (
            <Toast.Action asChild altText={action.label}>
              <Button small onClick={action.onClick}>
                {action.label}
              </Button>
            </Toast.Action>
          )}
          <Toast.Close asChild>
            <IconButton icon={X} label={common.close} small />
          </Toast.Close>
        </Toast.Root>
      ))}
      <Toast.Viewport className={styles.toasts} label={`${common.notices} ({hotkey})`} />
    </Toast.Provider>
  );
}
