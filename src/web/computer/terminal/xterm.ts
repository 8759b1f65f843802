import '@xterm/xterm/css/xterm.css';
import { FitAddon } from '@xterm/addon-fit';
import { Terminal } from '@xterm/xterm';
import { openUnderPolicy } from './policy.ts';

/** An xterm that fills `frame`, and takes its font and its colours from it. */
export function createXterm(frame: HTMLElement): { xterm: Terminal; dispose(): void } {
  const { fontFamily, fontSize } = getComputedStyle(frame);
  const xterm = new Terminal({
    fontFamily,
    fontSize: Number.parseFloat(fontSize),
    lineHeight: 1.15,
    scrollback: 5000,
    minimumContrastRatio: 4.5,
  });
  const fitting = new FitAddon();
  xterm.loadAddon(fitting);
  xterm.attachCustomKeyEventHandler((event) => !isTheBrowsers(event, xterm));
  openUnderPolicy(() => xterm.open(frame));
  fitting.fit();

  const sizes = new ResizeObserver(() => fitting.fit());
  sizes.observe(frame);
  const dark = matchMedia('(prefers-color-scheme: dark)');
  const repaint = (): void => paint(xterm);
  dark.addEventListener('change', repaint);
  return {
    xterm,
    dispose() {
      sizes.disconnect();
      dark.removeEventListener('change', repaint);
      xterm.dispose();
    },
  };
}

export function paint(xterm: Terminal): void {
  const frame = xterm.element?.parentElement;
  if (!frame) return;
  const { color, backgroundColor, caretColor } = getComputedStyle(frame);
  xterm.options.theme = {
    foreground: color,
    background: backgroundColor,
    cursor: caretColor,
    cursorAccent: backgroundColor,
    // xterm makes it translucent.
    selectionBackground: caretColor,
  };
}

/** Shift+Tab leaves the terminal, and Ctrl+C copies while there is a selection. */
function isTheBrowsers({ key, shiftKey, ctrlKey }: KeyboardEvent, xterm: Terminal): boolean {
  if (key === 'Tab') return shiftKey;
  if (key !== 'c' || !ctrlKey || !xterm.hasSelection() || /Mac/.test(navigator.userAgent)) return false;
  // So that a second Ctrl+C interrupts.
  setTimeout(() => xterm.clearSelection());
  return true;
}
