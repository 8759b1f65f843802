import type { ReactNode } from 'react';
import { useRoute } from 'wouter';
import styles from './chat.module.css';
import { ConversationView } from './conversation.tsx';
import { ConversationList } from './conversation-list.tsx';
import { NewChat } from './new-chat.tsx';

export default function ChatPage(): ReactNode {
  const [, params] = useRoute('/chat/:id');
  return (
    <div className={styles.page}>
      <div className={styles.aside}>
        <ConversationList />
      </div>
      {params ? <ConversationView key={params.id} id={params.id} /> : <NewChat />}
    </div>
  );
}
