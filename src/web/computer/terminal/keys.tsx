import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp } from 'lucide-react';
import type { MouseEvent, ReactNode } from 'react';
import { Button } from '../../ui/button.tsx';
import type { Connection } from './connection.ts';
import { arrow } from './sequences.ts';
import styles from './terminal.module.css';
import { useTerminalWords } from './words.ts';

const ARROW_KEYS = [
  ['left', ArrowLeft],
  ['down', ArrowDown],
  ['up', ArrowUp],
  ['right', ArrowRight],
] as const;

/** Those that a phone's keyboard lacks. */
export function Keys({ connection: { xterm, control } }: { connection: Connection }): ReactNode {
  const words = useTerminalWords();
  const held = control.use();
  const key = (press: () => void) => ({
    small: true,
    // The focus stays in the terminal, or the phone would put its keyboard away.
    onMouseDown: (event: MouseEvent) => event.preventDefault(),
    onClick() {
      press();
      xterm.focus();
    },
  });
  return (
    <fieldset className={styles.keys} aria-label={words.keys}>
      <Button {...key(() => xterm.input('\x1b'))}>Esc</Button>
      <Button {...key(() => xterm.input('\t'))}>Tab</Button>
      <Button tone={held ? 'primary' : 'plain'} aria-pressed={held} {...key(() => control.set(!held))}>
        Ctrl
      </Button>
      {ARROW_KEYS.map(([direction, icon]) => (
        <Button
          key={direction}
          icon={icon}
          aria-label={words.arrows[direction]}
          {...key(() => xterm.input(arrow(direction, xterm.modes.applicationCursorKeysMode)))}
        />
      ))}
    </fieldset>
  );
}
