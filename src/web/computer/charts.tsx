import type { ReactNode } from 'react';
import styles from './gauges.module.css';

export const TREND_POINTS = 40;

const HEIGHT = 100;
const LEAST_PERCENT = 1;

/** Shares from 0 to 1, the newest at the right. It fills the width from its first value on. */
export function Trend({ shares }: { shares: number[] }): ReactNode {
  const values = shares.length === 1 ? [...shares, ...shares] : shares;
  const width = Math.max(1, values.length - 1);
  const line = values.map((share, index) => `${index},${(HEIGHT * (1 - share)).toFixed(1)}`).join(' ');
  return (
    <svg
      className={styles.trend}
      viewBox={`0 0 ${width} ${HEIGHT}`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      {line && <polygon points={`0,${HEIGHT} ${line} ${width},${HEIGHT}`} />}
      <polyline points={line} />
    </svg>
  );
}

interface Part {
  label: string;
  amount: number;
  text: string;
}

/** Parts side by side, and the `rest` left empty. */
export function Bar({ parts, rest }: { parts: Part[]; rest: number }): ReactNode {
  const total = parts.reduce((sum, { amount }) => sum + amount, rest);
  const widths = parts.map(({ amount }) => amount && Math.max(LEAST_PERCENT, (100 * amount) / total));
  return (
    <div className={styles.bar}>
      <svg viewBox="0 0 100 1" preserveAspectRatio="none" aria-hidden="true">
        {widths.map((width, index) => (
          <rect key={index} x={widths.slice(0, index).reduce((a, b) => a + b, 0)} width={width} height={1} />
        ))}
      </svg>
      <dl>
        {parts.map(({ label, text }) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{text}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
