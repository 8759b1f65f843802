import { useInfiniteQuery } from '@tanstack/react-query';
import { Layers, ShieldQuestion, SquarePen } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { berth } from '../api.ts';
import { useFormat } from '../i18n/format.ts';
import { Button } from '../ui/button.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Spinner } from '../ui/loading.tsx';
import { NextPage } from '../ui/more.tsx';
import styles from './chat.module.css';
import { useChatWords } from './words.ts';

// Titles come a moment after the first reply, and other devices add to the list.
const POLL_MS = 5000;

export function ConversationList({ project, onPick }: { project?: string; onPick?(): void }): ReactNode {
  const [words, format] = [useChatWords(), useFormat()];
  const [location] = useLocation();
  const query = useInfiniteQuery({
    queryKey: ['conversations', { project }],
    queryFn: ({ pageParam }) =>
      berth.conversations.list({ project, before: pageParam || undefined, limit: 30 }),
    initialPageParam: '',
    getNextPageParam: ({ conversations, truncated }) => (truncated ? conversations.at(-1)?.id : undefined),
    select: ({ pages }) => pages.flatMap((page) => page.conversations),
    refetchInterval: POLL_MS,
  });
  return (
    <nav className={styles.list} aria-label={words.conversations}>
      {!project && (
        <Button asChild icon={SquarePen}>
          <Link href="/chat" onClick={onPick}>
            {words.newChat}
          </Link>
        </Button>
      )}
      <Loaded query={query}>
        {(conversations) =>
          conversations.map(({ id, title, state, updated_at, project }) => (
            <Link
              key={id}
              href={`/chat/${id}`}
              className={styles.item}
              aria-current={location === `/chat/${id}` ? 'page' : undefined}
              onClick={onPick}
            >
              <span className="one-line">{title || words.untitled}</span>
              <small>
                {state === 'working' && <Spinner />}
                {state === 'waiting' && <ShieldQuestion />}
                {state === 'idle' && project && <Layers />}
                {state === 'idle' ? format.relative(updated_at) : words[state]}
              </small>
            </Link>
          ))
        }
      </Loaded>
      {query.data?.length === 0 && <small className={styles.none}>{words.noConversations}</small>}
      <NextPage query={query} tone="ghost" small />
    </nav>
  );
}
