import { existsSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline/promises';
import type { DataFolder } from '../core/data-folder.ts';
import { BerthError } from '../core/errors.ts';
import { localAddress } from '../core/own-address.ts';
import { saveSettings } from '../core/save-settings.ts';
import { type Settings, settingsSchema } from '../core/settings.ts';

type Ask = (question: string) => Promise<string>;

/** On a first start at a terminal, asks whether other devices should reach Berth, and saves the answer. */
export async function askAboutReach(
  data: DataFolder,
  given: Record<string, unknown>,
  port: number,
): Promise<void> {
  const decided = given.host !== undefined || given.public_url !== undefined;
  if (decided || existsSync(data.systemDatabase) || !hasTerminal()) return;

  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D close it, and would leave a question open for ever.
  const closed = new Promise<undefined>((resolve) => terminal.once('close', () => resolve(undefined)));
  try {
    const answers = await interview(port, async (question) => {
      const answer = await Promise.race([terminal.question(question).catch(() => undefined), closed]);
      if (answer === undefined) throw new BerthError('cancelled', 'Nothing was changed.');
      return answer.trim();
    });
    saveSettings(data.settingsFile, answers);
    console.error(`Saved in ${data.settingsFile}, where you can change it.\n`);
  } finally {
    terminal.close();
  }
}

async function interview(port: number, ask: Ask): Promise<Pick<Settings, 'host' | 'public_url'>> {
  let answer: string;
  do answer = await ask('Should other devices on your network reach Berth? [y/N] ');
  while (!/^(y|yes|n|no|)$/i.test(answer));
  if (!/^y/i.test(answer)) return { host: '127.0.0.1' };

  const local = localAddress();
  const guess = local && port !== 0 ? `http://${local}:${port}` : '';
  for (;;) {
    const typed = (await ask(`At which address will they open it? ${guess && `[${guess}] `}`)) || guess;
    const withPort = /:\d+\/?$/.test(typed) ? typed : `${typed.replace(/\/$/, '')}:${port}`;
    const parsed = settingsSchema.shape.public_url.safeParse(
      typed.includes('://') ? typed : `http://${withPort}`,
    );
    if (parsed.success) return { host: '0.0.0.0', public_url: parsed.data };
    console.error('Give a name or an address, such as box.local or https://berth.example.com.');
  }
}

/** A job in the background has one too, but is stopped as soon as it reads from it. */
function hasTerminal(): boolean {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false;
  if (!existsSync('/proc/self/stat')) return true;
  const [, , group, , , foreground] = readFileSync('/proc/self/stat', 'utf8')
    .replace(/^.*\) /s, '')
    .split(' ');
  return group === foreground;
}
