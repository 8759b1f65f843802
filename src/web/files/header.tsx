import { ChevronRight } from 'lucide-react';
import { type ReactNode, use } from 'react';
import { Link } from 'wouter';
import { useCommon } from '../i18n/common.ts';
import { Badge } from '../ui/note.tsx';
import styles from './files.module.css';
import { PLACES, useNames } from './names.ts';
import { isWithin, trailTo } from './paths.ts';
import { hrefOf, Root } from './place.ts';
import { useFileWords } from './words.ts';

interface Props {
  path: string;
  /** A last step that is no path, such as the trash. */
  title?: string;
  locked?: boolean;
  /** The steps above the path, as far as `top`, stay in this snapshot. */
  within?: { top: string | undefined; snapshot: string };
  children?: ReactNode;
}

/** The way to a path, its name, and what can be done with it. */
export function Header({ path, title, locked, within, children }: Props): ReactNode {
  const [words, common, nameFor] = [useFileWords(), useCommon(), useNames()];
  const root = use(Root);
  const trail = trailTo(path, root ? [root] : PLACES);
  const staysIn = (step: string): { snapshot?: string } =>
    within?.top && step !== path && isWithin(step, within.top) ? { snapshot: within.snapshot } : {};
  return (
    <div className={styles.header}>
      <nav className={styles.crumbs} aria-label={words.trail}>
        {(title ? trail : trail.slice(0, -1)).map((step) => (
          <span key={step}>
            <Link href={hrefOf(step, staysIn(step))} className="one-line">
              {nameFor(step)}
            </Link>
            <ChevronRight />
          </span>
        ))}
        <h2>{title ?? nameFor(path)}</h2>
        {locked && <Badge>{common.readOnly}</Badge>}
      </nav>
      {children}
    </div>
  );
}
