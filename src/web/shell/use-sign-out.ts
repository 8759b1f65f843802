import { berth } from '../api.ts';
import { forgetDrafts, storedDrafts } from '../files/viewer/drafts.ts';
import { useSession } from '../session.tsx';
import { confirm } from '../ui/confirm.tsx';
import { toast } from '../ui/toast.tsx';
import { useShellWords } from './words.ts';

/** Unsaved text must not stay for the next person at this browser, nor go unasked. */
export function useSignOut(end: () => Promise<unknown> = () => berth.signOut()): () => Promise<void> {
  const words = useShellWords();
  const { user } = useSession();
  async function leave(): Promise<void> {
    await end();
    forgetDrafts(user.id);
    // With a new page, so that nothing of this person's stays in memory.
    location.assign('/sign-in');
  }
  return async () => {
    const paths = storedDrafts(user.id);
    if (paths.length === 0) return leave().catch(toast);
    confirm({
      title: words.unsaved,
      description: paths.join(', '),
      submit: words.discardAndSignOut,
      danger: true,
      action: leave,
    });
  };
}
