import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import styles from './list.module.css';

/** `empty` takes its place when it has no rows. */
export function List({ empty, children }: { empty?: ReactNode; children: ReactNode[] }): ReactNode {
  if (children.length > 0) return <ul className={styles.list}>{children}</ul>;
  return (
    <div className={styles.list}>
      {typeof empty === 'string' ? <p className={styles.none}>{empty}</p> : empty}
    </div>
  );
}

interface RowProps {
  icon?: LucideIcon;
  title: ReactNode;
  /** Makes the whole row a link. */
  href?: string;
  badges?: ReactNode;
  detail?: ReactNode;
  /** Its buttons or its menu. */
  children?: ReactNode;
}

export function Row({ icon: Icon, title, href, badges, detail, children }: RowProps): ReactNode {
  return (
    <li className={styles.row}>
      {Icon && <Icon className={styles.icon} />}
      <div className={styles.words}>
        <div className={styles.title}>
          {href ? <Link href={href}>{title}</Link> : <span>{title}</span>}
          {badges}
        </div>
        {detail && <div className={styles.detail}>{detail}</div>}
      </div>
      {children && <div className={styles.end}>{children}</div>}
    </li>
  );
}
