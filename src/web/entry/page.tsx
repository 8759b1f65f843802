import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { Join } from './join.tsx';
import { Pair } from './pair.tsx';
import { Enter, SignIn } from './sign-in.tsx';

export default function EntryPage(): ReactNode {
  const [location] = useLocation();
  if (location === '/setup' || location === '/invite') return <Join first={location === '/setup'} />;
  if (location === '/pair') return <Pair />;
  return location === '/enter' ? <Enter /> : <SignIn />;
}
