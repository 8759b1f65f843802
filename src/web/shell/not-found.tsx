import { Compass } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { Button } from '../ui/button.tsx';
import { Empty, useTitle } from '../ui/page.tsx';
import { useShellWords } from './words.ts';

export function NotFound(): ReactNode {
  const words = useShellWords();
  useTitle(words.notFound);
  const way = (
    <Button asChild>
      <Link href="/chat">{words.toChat}</Link>
    </Button>
  );
  return <Empty icon={Compass} title={words.notFound} actions={way} />;
}
