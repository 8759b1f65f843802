import {
  CalendarClock,
  Ellipsis,
  Folder,
  Layers,
  LogOut,
  MessageCircle,
  Monitor,
  Settings,
  ShieldCheck,
  Sparkles,
  Users,
} from 'lucide-react';
import { type ReactNode, Suspense, useEffect, useRef } from 'react';
import { Link, useLocation } from 'wouter';
import { isApiError } from '../../client/index.ts';
import { usePendingApprovals } from '../approvals/pending.ts';
import { useCommon } from '../i18n/common.ts';
import { useTimeZone } from '../i18n/time-zone.ts';
import { useSession } from '../session.tsx';
import { IconButton } from '../ui/button.tsx';
import { Loading } from '../ui/loading.tsx';
import { Menu } from '../ui/menu.tsx';
import { Note } from '../ui/note.tsx';
import { Boundary } from '../ui/problem.tsx';
import { Brand } from './brand.tsx';
import styles from './shell.module.css';
import { useSignOut } from './use-sign-out.ts';
import { useShellWords } from './words.ts';

// A phone's bar has room for these four. The rest are in its menu.
const IN_BAR = ['chat', 'files', 'projects', 'approvals'];
const PLACES = [
  ['chat', MessageCircle],
  ['files', Folder],
  ['projects', Layers],
  ['approvals', ShieldCheck],
  ['computer', Monitor],
  ['schedules', CalendarClock],
  ['skills', Sparkles],
  ['settings', Settings],
  ['admin', Users],
] as const;

/** What surrounds every page: a sidebar, or on a phone a bar at the bottom. */
export function Shell({ children }: { children: ReactNode }): ReactNode {
  const [words, common] = [useShellWords(), useCommon()];
  const { user, isAdmin } = useSession();
  const [location, navigate] = useLocation();
  const main = useRef<HTMLElement>(null);
  const leave = useSignOut();
  useTimeZone();
  // It is asked for all the time, so it also tells when Berth is away.
  const pending = usePendingApprovals();
  const waiting = pending.data?.approvals.filter(({ can_decide }) => can_decide).length ?? 0;
  const section = location.split('/')[1] ?? '';
  const places = PLACES.filter(([name]) => name !== 'admin' || isAdmin);

  useEffect(() => {
    if (location) main.current?.scrollTo(0, 0);
  }, [location]);

  const others = places
    .filter(([name]) => !IN_BAR.includes(name))
    .map(([name, icon]) => ({ label: words[name], icon, onSelect: () => navigate(`/${name}`) }));
  return (
    <div className={styles.shell}>
      <nav className={styles.nav} aria-label={words.main}>
        <button type="button" className={styles.skip} onClick={() => main.current?.focus()}>
          {words.skip}
        </button>
        <Brand />
        {places.map(([name, Icon]) => (
          <Link
            key={name}
            href={`/${name}`}
            className={styles.place}
            data-in-bar={IN_BAR.includes(name)}
            aria-current={name === section ? 'page' : undefined}
          >
            <Icon />
            <span className="one-line">{words[name]}</span>
            {name === 'approvals' && waiting > 0 && <span className={styles.count}>{waiting}</span>}
          </Link>
        ))}
        <Menu items={[...others, { label: words.signOut, icon: LogOut, onSelect: leave }]}>
          <button type="button" className={styles.more} data-current={!IN_BAR.includes(section)}>
            <Ellipsis />
            {common.more}
          </button>
        </Menu>
        <div className={styles.person}>
          <span className={styles.initial} aria-hidden="true">
            {user.username[0]}
          </span>
          <span className="one-line">{user.username}</span>
          <IconButton icon={LogOut} label={words.signOut} small onClick={leave} />
        </div>
      </nav>
      <main ref={main} className={styles.main} tabIndex={-1}>
        <Boundary key={section}>
          <Suspense fallback={<Loading />}>{children}</Suspense>
        </Boundary>
      </main>
      <div className={styles.away} role="status">
        {isApiError(pending.error, 'unreachable') && <Note tone="warn">{words.away}</Note>}
      </div>
    </div>
  );
}
