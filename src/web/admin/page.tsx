import type { ReactNode } from 'react';
import { useShellWords } from '../shell/words.ts';
import { Page } from '../ui/page.tsx';

export default function AdminPage(): ReactNode {
  return <Page title={useShellWords().admin} />;
}
