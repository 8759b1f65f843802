import { useAction } from '../api.ts';
import { forgetDrafts, storedDrafts } from '../files/viewer/drafts.ts';
import { signOut, useSession } from '../session.tsx';
import { confirm } from '../ui/confirm.tsx';
import { useShellWords } from './words.ts';

/** Unsaved text must not stay for the next person at this browser, nor go unasked. */
export function useSignOut(): () => void {
  const words = useShellWords();
  const { user } = useSession();
  const leave = useAction(() => signOut());
  return () => {
    const paths = storedDrafts(user.id);
    if (paths.length === 0) return leave.mutate();
    confirm({
      title: words.unsaved,
      description: paths.join(', '),
      submit: words.discardAndSignOut,
      danger: true,
      action() {
        forgetDrafts(user.id);
        return signOut();
      },
    });
  };
}
