import { useMutation } from '@tanstack/react-query';
import { CircleArrowUp, RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import type { InstalledPackage } from '../../../packages/source.ts';
import { berth } from '../../api.ts';
import { Button } from '../../ui/button.tsx';
import { List, Row } from '../../ui/list.tsx';
import { Section } from '../../ui/page.tsx';
import { Problem } from '../../ui/problem.tsx';
import { specOf, useChange } from './changes.tsx';
import { usePackageWords } from './words.ts';

interface Props {
  installed: InstalledPackage[];
  /** For an admin whose own computer can fetch nothing. */
  only: 'github' | undefined;
  managesTools: boolean;
}

/** Looked for only on request, since that asks every source over the network. */
export function Updates({ installed, only, managesTools }: Props): ReactNode {
  const words = usePackageWords();
  const change = useChange();
  const check = useMutation({ mutationFn: () => berth.packages.outdated(only) });
  const versions = new Map(installed.map((each) => [specOf(each), each.version]));
  // One that has been updated or removed since the check drops out.
  const due = check.data?.packages.filter(
    (each) => versions.get(specOf(each)) === each.version && (managesTools || each.kind !== 'github'),
  );
  const update = (title: string, specs: string[] | 'all') => () =>
    change(title, (watching) => berth.packages.update(specs, watching));
  const actions = (
    <>
      <Button icon={RefreshCw} small busy={check.isPending} onClick={() => check.mutate()}>
        {words.check}
      </Button>
      {due && due.length > 1 && (
        <Button small tone="primary" onClick={update(words.updatingAll, only ? due.map(specOf) : 'all')}>
          {words.updateAll}
        </Button>
      )}
    </>
  );
  return (
    <Section title={words.updates} actions={actions}>
      {check.error ? (
        <Problem error={check.error} />
      ) : (
        <List empty={due ? words.upToDate : check.isPending ? words.checking : words.unchecked}>
          {(due ?? []).map((each) => (
            <Row
              key={specOf(each)}
              icon={CircleArrowUp}
              title={each.name}
              detail={`${each.version} → ${each.latest} · ${words.kinds[each.kind]}`}
            >
              <Button
                small
                aria-label={`${words.update} ${each.name}`}
                onClick={update(words.updating(each.name), [specOf(each)])}
              >
                {words.update}
              </Button>
            </Row>
          ))}
        </List>
      )}
    </Section>
  );
}
