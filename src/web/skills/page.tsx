import type { ReactNode } from 'react';
import { useShellWords } from '../shell/words.ts';
import { Page } from '../ui/page.tsx';

export default function SkillsPage(): ReactNode {
  return <Page title={useShellWords().skills} />;
}
