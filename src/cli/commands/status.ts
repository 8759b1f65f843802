import type { Command } from 'commander';
import { formatSize } from '../../core/sizes.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../core/time.ts';
import type { Status } from '../../http/routes/status.ts';
import { hasFailure, problemsAmong } from '../../runtime/doctor/findings.ts';
import { connect } from '../connect.ts';
import { describeFinding } from '../findings.ts';
import { examineHere, orAbsence } from '../no-daemon.ts';
import { EXIT, show } from '../output.ts';

const LINES: Record<string, (status: Status) => string> = {
  Berth: ({ version, url, started_at }) =>
    `${version} at ${url}, up for ${span(Date.now() - Date.parse(started_at))}`,
  Engine: ({ engine }) => (engine.up ? 'answers' : 'does not answer'),
  Image: ({ image }) => `${image.tag}, ${image.state}`,
  People: ({ users }) => counts({ active: users.active }, { deactivated: users.deactivated }),
  Computers: ({ computers: { awake, asleep, failing, restart_pending, sandboxes_awake } }) =>
    counts(
      { awake, asleep },
      { failing, 'waiting to restart': restart_pending, 'more as sandboxes': sandboxes_awake },
    ),
  Disk: ({ disk }) => `${formatSize(disk.free_bytes)} free of ${formatSize(disk.size_bytes)}`,
  Saved: ({ saved }) => `snapshot ${ago(saved.snapshot_at)}, backup off the box ${ago(saved.backup_at)}`,
  Memory: ({ memory }) =>
    `${formatSize(memory.free_bytes)} free of ${formatSize(memory.size_bytes)}; the daemon has ${formatSize(memory.daemon_bytes)}`,
  Load: ({ load }) => load.toFixed(2),
};

export function addStatusCommand(program: Command): void {
  program
    .command('status')
    .description('show the box at a glance, with what needs attention first')
    .action(async (_, command: Command) => {
      const asked = await orAbsence(command, (signal) => connect(command).status({ signal }));
      if ('absence' in asked) {
        const attention = [asked.absence, ...problemsAmong(await examineHere(command, false))];
        show(
          command,
          { attention },
          `${attention.map(describeFinding).join('\n')}\n\n\`berth doctor\` looks further.`,
        );
        process.exitCode = EXIT.unreachable;
        return;
      }
      const status = asked.reply;
      const attention = status.attention.map(describeFinding).join('\n') || 'Nothing needs attention.';
      const lines = Object.entries(LINES).map(([name, line]) => name.padEnd(11) + line(status));
      show(command, status, `${attention}\n\n${lines.join('\n')}`);
      if (hasFailure(status.attention)) process.exitCode = EXIT.refused;
    });
}

function counts(always: Record<string, number>, unlessZero: Record<string, number>): string {
  const shown = [...Object.entries(always), ...Object.entries(unlessZero).filter(([, count]) => count > 0)];
  return shown.map(([what, count]) => `${count} ${what}`).join(', ');
}

function ago(time: string | null): string {
  return time ? `${span(Date.now() - Date.parse(time))} ago` : 'never';
}

function span(ms: number): string {
  if (ms >= 2 * DAY_MS) return `${Math.floor(ms / DAY_MS)} days`;
  if (ms >= 2 * HOUR_MS) return `${Math.floor(ms / HOUR_MS)} hours`;
  return `${Math.max(0, Math.floor(ms / MINUTE_MS))} min`;
}
