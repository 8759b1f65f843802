import { Sparkles } from 'lucide-react';
import { lazy, memo, type ReactNode, Suspense, useDeferredValue } from 'react';
import type { NoticeMessage, ToolMessage, UserMessage } from '../../chat/messages.ts';
import { ApiError, type Message } from '../../client/index.ts';
import { useFormat } from '../i18n/format.ts';
import { Button } from '../ui/button.tsx';
import { Spinner } from '../ui/loading.tsx';
import { Badge } from '../ui/note.tsx';
import { Problem } from '../ui/problem.tsx';
import { FileCard } from './file-card.tsx';
import styles from './messages.module.css';
import type { Live } from './progress.ts';
import { ToolCard } from './tool-card.tsx';
import { useChatWords } from './words.ts';

// It is heavy, and a new chat does without it.
const Markdown = lazy(async () => ({ default: (await import('../ui/markdown.tsx')).Markdown }));

interface Props {
  messages: Message[];
  live: Live | undefined;
  /** The folder that relative paths start from. */
  base: string;
  onGoOn(): void;
}

const UNFINISHED = ['interrupted', 'round_limit', 'cut_short', 'failed'];

export function Messages({ messages, live, base, onGoOn }: Props): ReactNode {
  const words = useChatWords();
  const last = messages.at(-1);
  return (
    <>
      <div className={styles.messages} role="log">
        {messages.map((message, index) => {
          if (message.role === 'user') return <Said key={message.seq} message={message} />;
          if (message.role === 'notice') return <Notice key={message.seq} message={message} />;
          if (message.role === 'tool') return null;
          const results = resultsAfter(messages, index);
          return (
            <div key={message.seq} className={styles.reply}>
              <Reply text={message.text} reasoning={message.reasoning} base={base} />
              {message.tool_calls.map((call) => (
                <ToolCard
                  key={call.id}
                  call={call}
                  result={results.get(call.id)}
                  live={results.has(call.id) ? undefined : live?.calls[call.id]}
                />
              ))}
            </div>
          );
        })}
      </div>
      {/* Outside the log, or a screen reader would begin again at every word. */}
      {live && <Streaming live={live} base={base} />}
      {!live && last?.role === 'notice' && UNFINISHED.includes(last.kind) && (
        <Button small className={styles.goOn} onClick={() => onGoOn()}>
          {words.goOn}
        </Button>
      )}
    </>
  );
}

function resultsAfter(messages: Message[], index: number): Map<string, ToolMessage> {
  const results = new Map<string, ToolMessage>();
  for (let at = index + 1; at < messages.length && messages[at]?.role !== 'assistant'; at++) {
    const message = messages[at];
    if (message?.role === 'tool') results.set(message.call_id, message);
  }
  return results;
}

const Said = memo(function Said({
  message: { text, attachments, skill, cut },
}: {
  message: UserMessage;
}): ReactNode {
  const [words, format] = [useChatWords(), useFormat()];
  return (
    <div className={styles.said}>
      <span className="unseen">{words.you}</span>
      {attachments.map((file) => (
        <FileCard key={file.path} file={file} />
      ))}
      {text.trim() && <p dir="auto">{text.slice(0, cut?.at)}</p>}
      {skill && (
        <Badge tone="accent">
          <Sparkles /> {skill.name}
        </Badge>
      )}
      {cut && <small>{words.cut(format.number(cut.at))}</small>}
    </div>
  );
});

const Reply = memo(function Reply({
  text,
  reasoning,
  base,
}: Record<'text' | 'reasoning' | 'base', string>): ReactNode {
  const words = useChatWords();
  return (
    <>
      {reasoning && (
        <details className={styles.aside}>
          <summary>{words.thinking}</summary>
          <p dir="auto">{reasoning}</p>
        </details>
      )}
      {text.trim() && (
        <Suspense fallback={<p className={styles.plain}>{text}</p>}>
          <Markdown text={text} base={base} />
        </Suspense>
      )}
    </>
  );
});

function Streaming({ live, base }: { live: Live; base: string }): ReactNode {
  const words = useChatWords();
  const { text, reasoning, doing, calls } = useDeferredValue(live);
  const waits = Object.values(calls).some((call) => call?.approval);
  return (
    <div className={styles.reply}>
      {/* What was deferred may by now be a stored message. */}
      {(live.text || live.reasoning) && <Reply text={text} reasoning={reasoning} base={base} />}
      <output className={styles.status}>
        {!waits && <Spinner />}
        {words[waits ? 'waiting' : doing]}
      </output>
    </div>
  );
}

function Notice({ message: { kind, text, error } }: { message: NoticeMessage }): ReactNode {
  const { notices } = useChatWords();
  if (kind === 'failed')
    return <Problem error={new ApiError({ code: error ?? 'internal', message: text })} />;
  if (kind !== 'summary') return <p className={styles.notice}>{kind === 'answer' ? text : notices[kind]}</p>;
  return (
    <details className={styles.aside}>
      <summary>{notices.summary}</summary>
      <p dir="auto">{text}</p>
    </details>
  );
}
