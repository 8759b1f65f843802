import { useQuery } from '@tanstack/react-query';
import { Plus, SquareTerminal, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, Redirect, useLocation } from 'wouter';
import { berth, queries, useAction } from '../../api.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Note } from '../../ui/note.tsx';
import { Card, Empty } from '../../ui/page.tsx';
import { useWhyNoCommands } from '../state.tsx';
import { Screen } from './screen.tsx';
import styles from './terminal.module.css';
import { useTerminalWords } from './words.ts';

const BASE = '/computer/terminal';
const LIST = ['computer', 'terminals'];

export default function Terminals({ id, mayRun }: { id: string | undefined; mayRun: boolean }): ReactNode {
  const words = useTerminalWords();
  const why = useWhyNoCommands();
  if (mayRun) return <Chooser id={id} />;
  return (
    <Card>
      <Empty icon={SquareTerminal} title={words.unavailable} description={why} />
    </Card>
  );
}

function Chooser({ id }: { id: string | undefined }): ReactNode {
  const words = useTerminalWords();
  const [, navigate] = useLocation();
  const query = useQuery({ queryKey: LIST, queryFn: () => berth.terminals.list(), gcTime: 0 });
  const create = useAction(async () => navigate(`${BASE}/${(await berth.terminals.create()).id}`));
  const close = (id: string): void =>
    confirm({
      title: words.closeTitle,
      description: words.closeLead,
      submit: words.close,
      danger: true,
      async action() {
        await berth.terminals.close(id);
        await queries.refetchQueries({ queryKey: LIST });
        navigate(BASE, { replace: true });
      },
    });
  const opening = { icon: Plus, busy: create.isPending, onClick: () => create.mutate() };
  return (
    <Loaded query={query}>
      {({ terminals }) => {
        // Never one that is in use elsewhere, which would be taken from there.
        const free = terminals.findLast(({ attached }) => !attached);
        if (!id && free) return <Redirect to={`${BASE}/${free.id}`} replace />;
        if (!id && terminals.length === 0) {
          const first = (
            <Button tone="primary" {...opening}>
              {words.open}
            </Button>
          );
          return (
            <Card>
              <Empty icon={SquareTerminal} title={words.none} description={words.noneLead} actions={first} />
            </Card>
          );
        }
        return (
          <div className={styles.terminals}>
            <nav className="cluster" aria-label={words.all}>
              {terminals.map((each, index) => (
                <span key={each.id} className={styles.choice}>
                  <Link href={`${BASE}/${each.id}`} aria-current={each.id === id && 'page'}>
                    {words.numbered(index + 1)}
                  </Link>
                  {each.id === id && (
                    <IconButton icon={X} label={words.close} small onClick={() => close(id)} />
                  )}
                </span>
              ))}
              <Button small tone="ghost" {...opening}>
                {words.another}
              </Button>
            </nav>
            {id ? <Screen key={id} id={id} /> : <Note>{words.choose}</Note>}
          </div>
        );
      }}
    </Loaded>
  );
}
