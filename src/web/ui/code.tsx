import { Check, Copy } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useCommon } from '../i18n/common.ts';
import { IconButton } from './button.tsx';
import styles from './code.module.css';

const COPIED_MS = 2000;
const FOLLOWED_LINES = 200;

/** The end of a log that `Code` follows, with one more line. */
export function withLine(lines: string[], line: string): string[] {
  return [...lines, line].slice(-FOLLOWED_LINES);
}

/** Output, a command or a key. With `follow` it is short and stays at its end, as a log does. */
export function Code({ text, copy, follow }: { text: string; copy?: boolean; follow?: boolean }): ReactNode {
  return (
    <div className={styles.code} data-copy={copy}>
      <Scroller follow={follow}>{text}</Scroller>
      {copy && <CopyButton text={text} />}
    </div>
  );
}

/** A unified diff. */
export function Diff({ text }: { text: string }): ReactNode {
  const lines = text
    .replace(/^--- .*\n\+\+\+ .*\n/, '')
    .trimEnd()
    .split('\n');
  return (
    <div className={styles.code}>
      <Scroller>
        {lines.map((line, index) => (
          <span key={index} className={styles.line} data-sign={line[0]}>
            {line || ' '}
          </span>
        ))}
      </Scroller>
    </div>
  );
}

function CopyButton({ text }: { text: string }): ReactNode {
  const common = useCommon();
  const [copied, setCopied] = useState(false);
  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={copied ? common.copied : common.copy}
      small
      onClick={async ({ currentTarget }) => {
        setCopied(await copyText(text, currentTarget));
        setTimeout(setCopied, COPIED_MS, false);
      }}
    />
  );
}

function Scroller({ follow, children }: { follow?: boolean; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: Without it, a keyboard cannot scroll this in every browser.
    <div className={styles.scroller} data-follow={follow} tabIndex={0}>
      <pre>{children}</pre>
    </div>
  );
}

/** Plain HTTP on a LAN has no clipboard API, so there it goes by a selection. */
async function copyText(text: string, beside: HTMLElement): Promise<boolean> {
  if (navigator.clipboard)
    return navigator.clipboard.writeText(text).then(
      () => true,
      () => false,
    );
  const area = Object.assign(document.createElement('textarea'), { value: text, className: 'unseen' });
  // Next to the button, since a dialog lets nothing outside it have the focus.
  beside.after(area);
  area.select();
  const copied = document.execCommand('copy');
  area.remove();
  beside.focus();
  return copied;
}
