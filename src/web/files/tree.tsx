import { ChevronRight, Lock } from 'lucide-react';
import { type ReactNode, use, useMemo, useState } from 'react';
import { Link } from 'wouter';
import { useCommon } from '../i18n/common.ts';
import { useSession } from '../session.tsx';
import { Spinner } from '../ui/loading.tsx';
import { ProblemText } from '../ui/problem.tsx';
import { type FolderEntry, isLocked, useListing } from './listing.ts';
import { iconOf, PLACES, useNames } from './names.ts';
import { hiddenFiles, sorted } from './order.ts';
import { childOf, trailTo } from './paths.ts';
import { hrefOf, Root } from './place.ts';
import styles from './tree.module.css';
import { useFileWords } from './words.ts';

const MOST_BRANCHES = 200;

interface TreeProps {
  current: string;
  onFollow?(): void;
  /** With it, a folder that can be written to is chosen, and none is a link. */
  onPick?(path: string): void;
}

interface BranchProps extends TreeProps, Pick<FolderEntry, 'writable' | 'area'> {
  path: string;
  /** From the top to the current path. */
  trail: string[];
  nameFor(path: string): string;
}

export function Tree(props: TreeProps): ReactNode {
  const root = use(Root);
  const { canWrite } = useSession();
  const nameFor = useNames();
  const { data: home } = useListing('~', 'folders');
  const tops = root ? [root] : PLACES;
  const shared = { ...props, nameFor, trail: trailTo(props.current, tops) };
  return (
    <ul className={styles.tree}>
      {tops.map((path) => {
        const own = root || path === '~' || path === '/';
        const top = own
          ? { writable: canWrite }
          : home?.entries.find(({ name, area }) => area && name === path);
        const useless = props.onPick && (path === 'skills' || path === 'docs');
        return top && !useless && <Branch key={path} {...shared} {...top} path={path} />;
      })}
    </ul>
  );
}

function Branch(props: BranchProps): ReactNode {
  const { path, writable, area, trail, current, nameFor, onFollow, onPick } = props;
  const [words, common] = [useFileWords(), useCommon()];
  const onTrail = trail.includes(path);
  const [open, setOpen] = useState(onTrail);
  const [revealed, setRevealed] = useState(current);
  if (revealed !== current) {
    setRevealed(current);
    if (onTrail) setOpen(true);
  }
  const [Icon, name] = [iconOf(path, 'directory'), nameFor(path)];
  const label = (
    <>
      <Icon />
      <span className="one-line">{name}</span>
      {(isLocked(writable, area) || path === 'skills') && <Lock role="img" aria-label={common.readOnly} />}
    </>
  );
  return (
    <li>
      <div className={styles.branch} data-current={path === current}>
        <button
          type="button"
          aria-expanded={open}
          aria-label={words.foldersIn(name)}
          onClick={() => setOpen(!open)}
        >
          <ChevronRight />
        </button>
        {onPick ? (
          <button
            type="button"
            aria-pressed={path === current}
            onClick={() => (writable ? onPick(path) : setOpen(!open))}
          >
            {label}
          </button>
        ) : (
          <Link
            href={hrefOf(path)}
            title={name}
            aria-current={path === current ? 'location' : undefined}
            onClick={onFollow}
          >
            {label}
          </Link>
        )}
      </div>
      {open && <Branches {...props} />}
    </li>
  );
}

function Branches(props: BranchProps): ReactNode {
  const { path, trail } = props;
  const words = useFileWords();
  const { data, error } = useListing(path, 'folders');
  const hidden = hiddenFiles.use();
  const entries = data?.entries;
  const folders = useMemo(
    () =>
      sorted(entries ?? [], 'name')
        .map((entry) => ({ ...entry, path: childOf(path, entry.name) }))
        .filter((each) => !PLACES.includes(each.path) && (hidden === 'show' || !each.name.startsWith('.'))),
    [entries, path, hidden],
  );
  if (!data) return <div className={styles.aside}>{error ? <ProblemText error={error} /> : <Spinner />}</div>;
  const shown = folders.filter((each, index) => index < MOST_BRANCHES || trail.includes(each.path));
  return (
    <ul>
      {shown.map(({ path, writable, area }) => (
        <Branch key={path} {...props} {...{ path, writable, area }} />
      ))}
      {shown.length < folders.length && (
        <li className={styles.aside}>{words.andMore(folders.length - shown.length)}</li>
      )}
    </ul>
  );
}
