import type { LucideIcon } from 'lucide-react';
import { type ReactNode, useEffect, useId, useRef } from 'react';
import { Link, useLocation } from 'wouter';
import styles from './page.module.css';

interface Headed {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Berth`;
  }, [title]);
}

/** With `fill` it takes the whole window and does not scroll, for a child that does. */
export function Page({
  title,
  description,
  actions,
  fill,
  children,
}: Headed & { fill?: boolean }): ReactNode {
  useTitle(title);
  return (
    <div className={styles.page} data-fill={fill}>
      <div className={styles.head}>
        <div>
          <h1>{title}</h1>
          {description && <p className="quiet">{description}</p>}
        </div>
        {actions && <div className="cluster">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

export function Section({ title, description, actions, children }: Headed): ReactNode {
  const id = useId();
  return (
    <section className={styles.section} aria-labelledby={id}>
      <div className={styles.head}>
        <div>
          <h2 id={id}>{title}</h2>
          {description && <p className="quiet">{description}</p>}
        </div>
        {actions && <div className="cluster">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

export function Card({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.card}>{children}</div>;
}

/** The parts of a page, each with an address of its own. `tabs` maps each address to its label. */
export function Tabs({ label, tabs }: { label: string; tabs: Record<string, string> }): ReactNode {
  const [location] = useLocation();
  const nav = useRef<HTMLElement>(null);
  const current = Object.keys(tabs).findLast((href) => `${location}/`.startsWith(`${decodeURI(href)}/`));
  useEffect(() => {
    if (current)
      nav.current?.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'center' });
  }, [current]);
  return (
    <nav ref={nav} className={styles.tabs} aria-label={label}>
      {Object.entries(tabs).map(([href, text]) => (
        <Link key={href} href={href} aria-current={href === current ? 'page' : undefined}>
          {text}
        </Link>
      ))}
    </nav>
  );
}

/** Says what will be here, and how to get it. */
export function Empty({ icon: Icon, title, description, actions }: Headed & { icon: LucideIcon }): ReactNode {
  return (
    <div className={styles.empty}>
      <span className={styles.emblem}>
        <Icon />
      </span>
      <b>{title}</b>
      {description && <p className="quiet">{description}</p>}
      {actions && <div className="cluster">{actions}</div>}
    </div>
  );
}
