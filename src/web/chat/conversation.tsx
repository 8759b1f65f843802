import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useRef } from 'react';
import type { Draft } from '../../chat/compose.ts';
import { berth, useAction } from '../api.ts';
import { Button } from '../ui/button.tsx';
import { Loading } from '../ui/loading.tsx';
import { Problem } from '../ui/problem.tsx';
import styles from './chat.module.css';
import { Choice, GroupChoice } from './choices.tsx';
import { Composer } from './composer.tsx';
import { Header } from './header.tsx';
import { Messages } from './messages.tsx';
import { optionsOf, useChatModels } from './models.ts';
import { useTranscript } from './use-transcript.ts';
import { useChatWords } from './words.ts';

const POLL_MS = 5000;

export function ConversationView({ id }: { id: string }): ReactNode {
  const words = useChatWords();
  const { conversations } = berth;
  const { data: conversation } = useQuery({
    queryKey: ['conversations', id],
    queryFn: () => conversations.get(id),
    refetchInterval: POLL_MS,
  });
  const models = useChatModels().data ?? [];
  const { messages, live, loaded, error, follow, loadEarlier } = useTranscript(id);
  const scroller = useRef<HTMLDivElement>(null);

  // Another device may have said something, or the stream have died in silence while a phone slept.
  const streams = live && conversation?.state === 'working';
  const behind = loaded && !streams && conversation && conversation.updated_at > (messages.at(-1)?.at ?? '');
  const news = behind && conversation.updated_at;
  useEffect(() => {
    if (news) follow();
  }, [news, follow]);

  async function send(draft: Draft): Promise<void> {
    await conversations.send(id, draft);
    follow();
    scroller.current?.scrollTo(0, 0);
  }
  const goOn = useAction(() => send({ text: words.goOn }));
  const stop = useAction(() => conversations.stop(id));
  const earlier = useAction(loadEarlier);
  const changeModel = useAction((model: string) => conversations.update(id, { model }));

  return (
    <div className={styles.pane}>
      <Header conversation={conversation} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: Without it, a keyboard cannot scroll this in every browser. */}
      <div ref={scroller} className={styles.scroller} tabIndex={0}>
        <div className={styles.column}>
          {(messages[0]?.seq ?? 1) > 1 && (
            <Button tone="ghost" small busy={earlier.isPending} onClick={() => earlier.mutate()}>
              {words.earlier}
            </Button>
          )}
          {loaded && (
            <Messages
              messages={messages}
              live={live}
              base={conversation?.project ?? '~'}
              onGoOn={goOn.mutate}
            />
          )}
          {error ? <Problem error={error} onRetry={follow} /> : !loaded && <Loading />}
        </div>
      </div>
      <div className={styles.dock} hidden={!loaded && Boolean(error)}>
        <Composer
          place={id}
          project={conversation?.project ?? undefined}
          onSend={send}
          onStop={live && (() => stop.mutate())}
        >
          <Choice
            label={words.model}
            options={optionsOf(models)}
            value={models.find((name) => name === conversation?.model)}
            onChange={changeModel.mutate}
          />
          <GroupChoice />
        </Composer>
      </div>
    </div>
  );
}
