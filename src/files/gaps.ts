import { LIMITS } from '../core/limits.ts';
import { quoted } from '../namespace/paths.ts';

const NAMED = 3;
const GAPS = {
  unreadable: 'Not searched, for lack of permission (use sudo in the shell)',
  unplugged: 'Not searched, since the disk is not connected',
  large: 'Not searched to the end, for their size (use rg in the shell)',
  deep: `Not searched to the end, for folders over ${LIMITS.folderDepth} levels deep (use the shell)`,
  crowded: `Not searched, for holding over ${LIMITS.folderEntries} entries (use the shell)`,
};

export type Gap = keyof typeof GAPS;

/** What a search or a listing had to pass over. */
export class Gaps {
  readonly #gaps = new Map<Gap, { paths: string[]; count: number; last?: string }>();

  readonly add = (path: string, why: Gap): void => {
    const gap = this.#gaps.get(why) ?? { paths: [], count: 0 };
    if (gap.last === path) return;
    gap.last = path;
    if (gap.count++ < NAMED) gap.paths.push(quoted(path));
    this.#gaps.set(why, gap);
  };

  notices(): string[] {
    return [...this.#gaps].map(
      ([why, { paths, count }]) =>
        `${GAPS[why]}: ${paths.sort().join(', ')}${count > paths.length ? ` and ${count - paths.length} more` : ''}.`,
    );
  }
}
