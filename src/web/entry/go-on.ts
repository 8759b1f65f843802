import { berth } from '../api.ts';
import { Refusal } from '../ui/problem.tsx';
import { useEntryWords } from './words.ts';

/** Gives the step after any sign-in: back to the page that asked for it, and never to another site. */
export function useGoOn(): (otherwise?: string) => Promise<void> {
  const words = useEntryWords();
  return async (otherwise = '/chat') => {
    await berth.me().catch(() => {
      throw new Refusal(words.noCookie);
    });
    const next = new URLSearchParams(location.search).get('next') ?? '';
    // With a new page, so that nothing of the last person's stays in memory.
    location.replace(/^\/[a-z]/.test(next) ? next : otherwise);
    // The form stays busy until that page has come.
    await new Promise(() => {});
  };
}
