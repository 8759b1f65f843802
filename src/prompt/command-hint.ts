import { setTimeout as sleep } from 'node:timers/promises';
import { Commands } from '../runtime/commands.ts';
import type { Computer } from '../runtime/computer.ts';

/** What a model would not assume to be there, by kind of work. All of PATH would be hundreds of lines of noise. */
const CURATED: [kind: string, commands: string[]][] = [
  ['Languages', ['python3', 'pip', 'uv', 'node', 'npm', 'gcc', 'make', 'go', 'cargo']],
  ['Code', ['git', 'gh', 'rg']],
  ['Data', ['jq', 'sqlite3', 'psql']],
  ['Documents', ['pdftotext', 'pdftoppm', 'tesseract', 'pandoc', 'soffice']],
  ['Media', ['ffmpeg', 'ffprobe', 'magick', 'exiftool', 'yt-dlp']],
  ['Network', ['curl', 'wget', 'ssh', 'rsync', 'dig', 'ping']],
  ['Archives', ['zip', 'unzip', 'xz', '7z']],
];

const PROBE = `for name in ${CURATED.flatMap(([, names]) => names).join(' ')}; do command -v $name >/dev/null && echo $name; done`;
const PROBE_SECONDS = 10;
const PATIENCE_MS = 5000;

/** Which of the curated commands each computer had when it was last asked. */
export class CommandHints {
  readonly #latest = new WeakMap<Computer, string[]>();

  /** Never fails. A probe that does leaves no list, since the old one may no longer be true. */
  async probe(computer: Computer): Promise<void> {
    try {
      const { stdout } = await new Commands(computer).run({ command: PROBE, timeout: PROBE_SECONDS });
      this.#latest.set(computer, stdout.head.split('\n'));
    } catch {
      this.#latest.delete(computer);
    }
  }

  /** Asks again if that is cheap. A computer is woken only if it was never asked, and not waited for long. */
  async read(computer: Computer): Promise<string[]> {
    if (computer.link.admitted || !this.#latest.has(computer)) {
      await Promise.race([this.probe(computer), sleep(PATIENCE_MS, undefined, { ref: false })]);
    }
    return this.#latest.get(computer) ?? [];
  }
}

/** Only the curated names are ever printed, whatever the container answered. */
export function commandHint(found: string[]): string {
  const lines = CURATED.flatMap(([kind, names]) => {
    const present = names.filter((name) => found.includes(name));
    return present.length > 0 ? `- ${kind}: ${present.join(', ')}` : [];
  });
  const list =
    lines.length > 0
      ? `Some of the commands that it has:\n\n${lines.join('\n')}\n\nThis list is partial.`
      : 'The list of its commands could not be read.';
  return `## Commands

execute_cmd runs bash on this computer. ${list} Check with \`command -v <name>\` before you conclude that one is missing.

What you add with \`sudo apt-get install\`, \`pip install\` or \`npm install -g\` lasts.`;
}
