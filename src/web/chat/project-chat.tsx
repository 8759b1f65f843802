import type { ReactNode } from 'react';
import { Section } from '../ui/page.tsx';
import { ConversationList } from './conversation-list.tsx';
import { Beginning } from './new-chat.tsx';
import { useChatWords } from './words.ts';

/** A member's own conversations about one project. */
export function ProjectChat({ path }: { path: string }): ReactNode {
  const words = useChatWords();
  return (
    <div className="stack">
      <Beginning project={path} />
      <Section title={words.conversations}>
        <ConversationList project={path} />
      </Section>
    </div>
  );
}
