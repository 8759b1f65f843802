import type { Finding } from '../runtime/doctor/findings.ts';
import { printable } from './output.ts';

export function describeFinding({ name, state, detail, fix }: Finding): string {
  const lead = `${state.padEnd(9)}${name.padEnd(18)}`;
  const lines = `${detail.trim()}${fix ? `\nFix: ${fix}` : ''}`.split('\n').map(printable);
  return lead + lines.join(`\n${' '.repeat(lead.length)}`);
}
