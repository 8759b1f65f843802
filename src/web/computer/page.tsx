import type { ReactNode } from 'react';
import { useShellWords } from '../shell/words.ts';
import { Page } from '../ui/page.tsx';

export default function ComputerPage(): ReactNode {
  return <Page title={useShellWords().computer} />;
}
