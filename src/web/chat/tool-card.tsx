import { Check, ChevronRight, CircleDashed, X } from 'lucide-react';
import { Collapsible } from 'radix-ui';
import { memo, type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { ToolCall, ToolMessage } from '../../chat/messages.ts';
import { ApprovalById } from '../approvals/card.tsx';
import { fileLink } from '../files/links.ts';
import { Code, Diff } from '../ui/code.tsx';
import { Spinner } from '../ui/loading.tsx';
import styles from './cards.module.css';
import { FileCard } from './file-card.tsx';
import type { LiveCall } from './progress.ts';
import { useToolWords } from './tool-words.ts';

interface Props {
  call: ToolCall;
  result: ToolMessage | undefined;
  live: LiveCall | undefined;
}

/** The first of these that a call has says what it is about. */
const TELLING = ['command', 'query', 'pattern', 'task', 'url', 'path', 'from', 'type', 'action', 'id'];
// biome-ignore lint/suspicious/noControlCharactersInRegex: It finds a terminal's colour codes.
const COLOURS = /\x1b\[[\d;?]*[a-z]/gi;

/** One line, which opens by itself while there is output to watch or a change to see. */
export const ToolCard = memo(function ToolCard({ call, result, live }: Props): ReactNode {
  const words = useToolWords();
  const [chosen, choose] = useState<boolean>();
  const { path, diff, name, mime_type, size, exit_code, timed_out, is_error } = result?.data ?? {};
  if (live?.approval) return <ApprovalById id={live.approval} />;
  if (call.name === 'present_file' && typeof path === 'string')
    return <FileCard file={{ path, name: String(name), mime_type: String(mime_type), size: Number(size) }} />;

  const input = inputOf(call);
  const failed = Boolean(result?.error ?? (exit_code || timed_out || is_error));
  const verbs: Record<string, string | undefined> = words.tools;
  const about = TELLING.map((key) => input[key]).find((value) => typeof value === 'string');
  return (
    <Collapsible.Root
      className={styles.tool}
      open={chosen ?? Boolean(diff || live?.output)}
      onOpenChange={choose}
    >
      <Collapsible.Trigger className={styles.line} data-failed={failed}>
        {result ? failed ? <X /> : <Check /> : live ? <Spinner /> : <CircleDashed />}
        <span className="unseen">{result ? words[failed ? 'failed' : 'done'] : words.running}: </span>
        <span>{Object.hasOwn(verbs, call.name) ? verbs[call.name] : call.name}</span>{' '}
        <code className="one-line">{about?.slice(0, 200)}</code>
        <ChevronRight className={styles.chevron} />
      </Collapsible.Trigger>
      <Collapsible.Content className={styles.body}>
        {typeof diff === 'string' ? (
          <Diff text={diff} />
        ) : (
          <>
            {chosen && <Code text={wordsOf(input, call)} />}
            {(result ?? live?.output) && (
              <Code text={(result?.text ?? live?.output ?? '').replace(COLOURS, '')} follow={!result} />
            )}
          </>
        )}
        {typeof path === 'string' && call.name !== 'delete_file' && (
          <Link href={fileLink(path)}>{words.open}</Link>
        )}
      </Collapsible.Content>
    </Collapsible.Root>
  );
});

function inputOf(call: ToolCall): Record<string, unknown> {
  try {
    return Object(JSON.parse(call.arguments));
  } catch {
    return {};
  }
}

function wordsOf(input: Record<string, unknown>, call: ToolCall): string {
  const lines = Object.entries(input).map(([key, value]) => {
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    return key === 'command' ? `$ ${text}` : `${key}:${text.includes('\n') ? '\n' : ' '}${text}`;
  });
  return lines.join('\n') || call.arguments;
}
