import { setTimeout as sleep } from 'node:timers/promises';
import type { SandboxChoice } from '../policy/sandbox.ts';
import { Commands } from '../runtime/commands.ts';
import type { Computer } from '../runtime/computer.ts';
import type { Confinement } from '../runtime/confinement.ts';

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

const INSTALLS = 'What you add with `sudo apt-get install`, `pip install` or `npm install -g` lasts.';
const NETWORKS = {
  full: INSTALLS,
  internet: `${INSTALLS} It is meant to reach the internet, and not the local network.`,
  none: 'It has sudo but no network, so nothing can be downloaded: work with what is there.',
};
const SEALED =
  'It is sealed: it has no sudo and no network, the system is read-only, nothing can be installed, and programs ' +
  'in /tmp cannot be executed.';
const WORKSPACES = {
  none: "It has none of the user's files, and what you write in it does not last.",
  ro: "It can read the user's files and cannot change them. Write to /tmp, which does not last.",
  rw: "It has the user's files; anything else that you write does not last.",
};

const PROBE = `for name in ${CURATED.flatMap(([, names]) => names).join(' ')}; do command -v $name >/dev/null && echo $name; done`;
const PROBE_SECONDS = 10;
const PATIENCE_MS = 5000;
const HURRIED_PATIENCE_MS = 1000;

export const ANYBODYS_HINT = `## Commands

execute_cmd runs bash on this computer. Its commands differ from user to user, so check for one with \`command -v <name>\`.`;

/** Which of the curated commands each computer had when it was last asked. */
export class CommandHints {
  // By id, since a sleeping computer's object is let go, and asking again would wake it.
  readonly #latest = new Map<string, string>();

  /** Never fails. A probe that does leaves no list, since the old one may no longer be true. */
  async probe(computer: Computer): Promise<void> {
    try {
      const { stdout } = await new Commands(computer).run({ command: PROBE, timeout: PROBE_SECONDS });
      this.#latest.set(computer.id, stdout.head.slice(0, PROBE.length));
    } catch {
      this.#latest.delete(computer.id);
    }
  }

  /** Asks again if that is cheap. A computer is woken only if it was never asked, and not waited for long. */
  async read(computer: Computer, hurried = false): Promise<string[]> {
    if (computer.link.admitted || !(hurried || this.#latest.has(computer.id))) {
      const patience = hurried ? HURRIED_PATIENCE_MS : PATIENCE_MS;
      await Promise.race([this.probe(computer), sleep(patience, undefined, { ref: false })]);
    }
    return this.#latest.get(computer.id)?.split('\n') ?? [];
  }
}

/** Only the curated names are ever printed, whatever the container answered. */
export function commandHint(found: string[], { sealed, reach }: Confinement): string {
  const lines = CURATED.flatMap(([kind, names]) => {
    const usable = reach.mode !== 'none' || kind !== 'Network';
    const present = names.filter((name) => usable && found.includes(name));
    return present.length > 0 ? `- ${kind}: ${present.join(', ')}` : [];
  });
  const list =
    lines.length > 0
      ? `Some of the commands that it has:\n\n${lines.join('\n')}\n\nThis list is partial.`
      : 'The list of its commands could not be read.';
  return `## Commands

execute_cmd runs bash on this computer. ${list} Check with \`command -v <name>\` before you conclude that one is missing.

${sealed ? SEALED : NETWORKS[reach.mode]}`;
}

/** With no list of commands: the probe would start a container for a conversation that may never need one. */
export function sandboxHint({ workspace }: SandboxChoice): string {
  return `## Commands

execute_cmd runs bash in a throwaway Debian sandbox, not on the user's own computer. ${WORKSPACES[workspace]} Check with \`command -v <name>\` for a program.

${SEALED}`;
}
