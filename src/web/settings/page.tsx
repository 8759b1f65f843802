import type { ReactNode } from 'react';
import { useShellWords } from '../shell/words.ts';
import { Page } from '../ui/page.tsx';

export default function SettingsPage(): ReactNode {
  return <Page title={useShellWords().settings} />;
}
