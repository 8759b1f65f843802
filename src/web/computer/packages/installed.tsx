import { Package, RotateCw, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { InstalledPackage } from '../../../packages/source.ts';
import { berth } from '../../api.ts';
import { useCommon } from '../../i18n/common.ts';
import { confirm } from '../../ui/confirm.tsx';
import { Input } from '../../ui/field.tsx';
import { List, Row } from '../../ui/list.tsx';
import { Actions, type MenuItem } from '../../ui/menu.tsx';
import { Badge } from '../../ui/note.tsx';
import { Section } from '../../ui/page.tsx';
import { specOf, useChange } from './changes.tsx';
import { usePackageWords } from './words.ts';

interface Props {
  packages: InstalledPackage[];
  unrestored: InstalledPackage[];
  mayFetch: boolean;
  mayRemove: boolean;
}

const FEW = 8;

export function Installed({ packages, unrestored, mayFetch, mayRemove }: Props): ReactNode {
  const words = usePackageWords();
  const common = useCommon();
  const change = useChange();
  const removal = useRemoval();
  const [search, setSearch] = useState('');
  const all = [...unrestored, ...packages];
  const found = all.filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()));
  const searching = (all.length > FEW || search) && (
    <Input
      label={common.search}
      placeholder={common.search}
      type="search"
      bare
      verbatim
      value={search}
      onChange={(event) => setSearch(event.target.value)}
    />
  );
  const again = (each: InstalledPackage): MenuItem => ({
    label: words.installAgain,
    icon: RotateCw,
    onSelect: () =>
      change(words.installing(each.name), (watching) => berth.packages.install([specOf(each)], watching)),
  });
  return (
    <Section title={words.installed} actions={searching}>
      <List empty={all.length > 0 ? words.noMatch : words.noneInstalled}>
        {found.map((each) => (
          <Row
            key={specOf(each)}
            icon={Package}
            title={each.name}
            badges={unrestored.includes(each) && <Badge tone="warn">{words.unrestored}</Badge>}
            detail={`${each.version} · ${words.kinds[each.kind]}`}
          >
            <Actions
              name={each.name}
              items={[mayFetch && unrestored.includes(each) && again(each), mayRemove && removal(each)]}
            />
          </Row>
        ))}
      </List>
    </Section>
  );
}

export function useRemoval(): (installed: InstalledPackage) => MenuItem {
  const words = usePackageWords();
  const common = useCommon();
  const change = useChange();
  return ({ kind, name }) => ({
    label: common.remove,
    icon: Trash2,
    danger: true,
    onSelect: () =>
      confirm({
        title: words.removeTitle(name),
        description: kind === 'github' ? words.removeToolLead : words.removeLead,
        submit: common.remove,
        danger: true,
        action: async () =>
          void change(words.removing(name), (watching) =>
            berth.packages.remove([specOf({ kind, name })], watching),
          ),
      }),
  });
}
