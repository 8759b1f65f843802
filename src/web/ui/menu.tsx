import { Ellipsis, type LucideIcon } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import type { ReactElement, ReactNode } from 'react';
import { useCommon } from '../i18n/common.ts';
import { IconButton } from './button.tsx';
import styles from './menu.module.css';

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  danger?: boolean;
  onSelect(): void;
}

/** Items that are false are left out. */
type Items = (MenuItem | false | null | undefined)[];

export function Menu({ items, children }: { items: Items; children: ReactElement }): ReactNode {
  const shown = items.flatMap((item) => item || []);
  if (shown.length === 0) return null;
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{children}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className={styles.menu} align="end" sideOffset={4} collisionPadding={8}>
          {shown.map(({ label, icon: Icon, danger, onSelect }) => (
            <DropdownMenu.Item key={label} className={styles.item} data-danger={danger} onSelect={onSelect}>
              {Icon && <Icon />}
              {label}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

/** The three dots at the end of a row. `name` is that of the thing which they act on. */
export function Actions({ name, items }: { name: string; items: Items }): ReactNode {
  const common = useCommon();
  return (
    <Menu items={items}>
      <IconButton icon={Ellipsis} label={common.actionsFor(name)} small />
    </Menu>
  );
}

/** An item is gone by the time that its dialog closes, so the focus goes back to its menu's button. */
export function menuOpener(focused: Element | null): Element | null {
  const id = focused?.closest('[role="menu"]')?.getAttribute('aria-labelledby');
  return id ? document.getElementById(id) : focused;
}
