import { useQuery } from '@tanstack/react-query';
import { Camera, History, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { berth, useAction } from '../../api.ts';
import { useFormat } from '../../i18n/format.ts';
import { Button } from '../../ui/button.tsx';
import { Select } from '../../ui/field.tsx';
import { List, Row } from '../../ui/list.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Empty, Section } from '../../ui/page.tsx';
import { toast } from '../../ui/toast.tsx';
import styles from '../files.module.css';
import { Header } from '../header.tsx';
import { useListing } from '../listing.ts';
import { useNames } from '../names.ts';
import { hrefOf } from '../place.ts';
import { useFileWords } from '../words.ts';
import { PastFolder } from './folder.tsx';
import { type Restoring, useRestoring } from './restoring.ts';
import { usePastWords } from './words.ts';

/** A path as it was in one snapshot, and the way to get it back. */
export function Past({ path, snapshot }: { path: string; snapshot: string }): ReactNode {
  const [words, format, restoring] = [usePastWords(), useFormat(), useRestoring()];
  const [, navigate] = useLocation();
  const snapshots = useQuery({ queryKey: ['snapshots', path], queryFn: () => berth.snapshots.list(path) });
  const [latest] = snapshots.data?.snapshots ?? [];
  const chosen = snapshots.data?.snapshots.find(({ id }) => id === snapshot) ?? latest;
  const writable = useListing(snapshots.data?.area ?? path, 'folders').data?.writable;
  const take = useAction(() => berth.snapshots.take(path).then(() => toast(words.taken)));

  return (
    <>
      <Header
        path={path}
        title={words.earlier}
        locked={writable === false}
        within={{ top: snapshots.data?.area, snapshot }}
      >
        {writable && (
          <div className="cluster">
            <Button small icon={Camera} busy={take.isPending} onClick={() => take.mutate()}>
              {words.take}
            </Button>
          </div>
        )}
      </Header>
      <div className={styles.scrolls}>
        <Loaded query={snapshots}>
          {({ snapshots: all }) =>
            chosen ? (
              <PastFolder key={chosen.id} {...{ path, writable, restoring }} snapshot={chosen}>
                <Select
                  label={words.asOf}
                  value={chosen.id}
                  options={all.map(({ id, taken_at }): [string, string] => [id, format.moment(taken_at)])}
                  onChange={({ target }) =>
                    navigate(hrefOf(path, { snapshot: target.value }), { replace: true })
                  }
                />
              </PastFolder>
            ) : (
              <Empty icon={History} title={words.none} description={words.noneWhy} />
            )
          }
        </Loaded>
        {writable && snapshots.data && <Recent area={snapshots.data.area} undo={restoring.undo} />}
      </div>
    </>
  );
}

function Recent({ area, undo }: { area: string; undo: Restoring['undo'] }): ReactNode {
  const [words, past, format, nameFor] = [useFileWords(), usePastWords(), useFormat(), useNames()];
  const { data } = useQuery({ queryKey: ['restores', area], queryFn: () => berth.snapshots.restores(area) });
  const undoing = useAction((id: string) => undo(id, area));
  if (!data?.restores.length) return null;
  return (
    <Section title={past.recent}>
      <List>
        {data.restores.map(({ id, path, items, restored_at, restored_by }) => (
          <Row
            key={id}
            title={nameFor(path)}
            detail={[words.items(items), format.relative(restored_at), restored_by]
              .filter(Boolean)
              .join(' · ')}
          >
            <Button
              small
              icon={Undo2}
              aria-label={`${words.undo}: ${nameFor(path)}`}
              busy={undoing.isPending && undoing.variables === id}
              onClick={() => undoing.mutate(id)}
            >
              {words.undo}
            </Button>
          </Row>
        ))}
      </List>
    </Section>
  );
}
