import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { AuditEntry } from '../../store/audit.ts';
import { berth } from '../api.ts';
import { useFormat } from '../i18n/format.ts';
import { useSession } from '../session.tsx';
import { Code } from '../ui/code.tsx';
import { Select } from '../ui/field.tsx';
import { List, Row } from '../ui/list.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { NextPage } from '../ui/more.tsx';
import styles from './settings.module.css';
import { useAuditWords } from './words/audit.ts';

const PAGE = 50;
// The details that say what an entry is about, the best first.
const TELLING = ['name', 'tool', 'binary', 'group'];

/** The member's own entries or, for an admin, those of `everybody`, with filters. */
export function AuditLog({ everybody }: { everybody?: boolean }): ReactNode {
  const words = useAuditWords();
  const { username } = useSession().user;
  const [person, setPerson] = useState('');
  const [event, setEvent] = useState('');
  const filter = { user: everybody ? person || undefined : username, event: event || undefined };
  const people = useQuery({
    queryKey: ['audit-people'],
    queryFn: () => berth.users.list(),
    enabled: Boolean(everybody),
  });
  const log = useInfiniteQuery({
    queryKey: ['audit', filter],
    queryFn: ({ pageParam: before }) => berth.audit({ ...filter, before, limit: PAGE }),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ entries, truncated }) => (truncated ? entries.at(-1)?.id : undefined),
    // Or coming back would ask again for every page that was opened.
    gcTime: 0,
  });
  const names = (people.data?.users ?? []).map((user) => [user.username, user.username]);
  const events = Object.entries(words.events).sort(([, a], [, b]) => a.localeCompare(b));
  return (
    <div className="stack">
      {everybody && (
        <div className={styles.fields}>
          <Select
            label={words.person}
            options={{ '': words.everybody, ...Object.fromEntries(names) }}
            required={false}
            value={person}
            onChange={({ target }) => setPerson(target.value)}
          />
          <Select
            label={words.event}
            options={{ '': words.everything, ...Object.fromEntries(events) }}
            required={false}
            value={event}
            onChange={({ target }) => setEvent(target.value)}
          />
        </div>
      )}
      <Loaded query={log}>
        {({ pages }) => (
          <List empty={person || event ? words.noMatch : words.none}>
            {pages
              .flatMap(({ entries }) => entries)
              .map((entry) => (
                <Entry key={entry.id} entry={entry} reader={everybody ? undefined : username} />
              ))}
          </List>
        )}
      </Loaded>
      <NextPage query={log} />
    </div>
  );
}

/** `reader` is not named in their own log. */
function Entry({ entry, reader }: { entry: AuditEntry; reader: string | undefined }): ReactNode {
  const [words, format] = [useAuditWords(), useFormat()];
  const { at, actor, subject, details } = entry;
  const code = entry.event.replace('security.', '');
  const known: Record<string, string | undefined> = words.events;
  const about = TELLING.map((name) => details[name]).find(Boolean);
  const concerned = subject === 'everyone' ? words.everybody.toLowerCase() : subject;
  const facts = [
    format.moment(at),
    actor && actor !== reader && words.by(actor),
    concerned && subject !== reader && subject !== actor && words.for(concerned),
  ];
  const lines = Object.entries({ event: entry.event, ...details }).map(
    ([name, value]) => `${name}: ${value}`,
  );
  return (
    <Row
      title={known[code] ?? code.replaceAll('_', ' ')}
      badges={about && <span className="quiet one-line">{String(about)}</span>}
      detail={
        <details className={styles.entry}>
          <summary>{facts.filter(Boolean).join(' · ')}</summary>
          <Code text={lines.join('\n')} />
        </details>
      }
    />
  );
}
