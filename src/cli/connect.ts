import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { type Command, Option } from 'commander';
import { ApiError, type Client, type ClientOptions, createClient } from '../client/index.ts';
import { type DataFolder, findDataFolder } from '../core/data-folder.ts';
import { BerthError, systemCode } from '../core/errors.ts';

const DEFAULT_URL = 'http://127.0.0.1:7420';

export function userOption(): Option {
  return new Option('-u, --user <username>', "act for this user; a personal key's own by default").env(
    'BERTH_USER',
  );
}

/** A client that acts for whoever `--user` names. */
export function connectAsUser(command: Command): Client {
  const { user, sandbox } = command.optsWithGlobals();
  return connect(command, { user, ...(sandbox !== undefined && { sandbox, conversation: 'cli' }) });
}

export function connect(command: Command, acting: Omit<ClientOptions, 'url' | 'key'> = {}): Client {
  // fetch parses HTTP in WebAssembly. Optimising that takes a third of a verb's time, and its exit waits for it.
  setFlagsFromString('--no-wasm-tier-up');
  setFlagsFromString('--no-wasm-dynamic-tiering');
  return createClient({ ...targetOf(command), ...acting });
}

/** The daemon that this command is for, and the key for it. */
export function targetOf(command: Command): { url: string; key: string } {
  const options: { url?: string; dataDir?: string } = command.optsWithGlobals();
  const data = findDataFolder(options.dataDir);
  const local = localUrl(data);
  const named = options.url || process.env.BERTH_URL;
  if (named && !(/^https?:\/\//.test(named) && URL.canParse(named))) {
    throw new BerthError('invalid_input', `${named} is not an address such as ${DEFAULT_URL}.`);
  }

  const key = process.env.BERTH_API_KEY?.trim();
  if (key) return { url: named || local || DEFAULT_URL, key };
  // The key file opens everything, so it goes to the daemon that wrote it and to no other address.
  if (named && (!local || origin(named) !== origin(local))) {
    throw new BerthError('unauthenticated', `Set BERTH_API_KEY to a key for ${named}.`);
  }
  if (!local) {
    const message =
      `No Berth is running on ${data.root}, or this account may not read it. Start one with \`berth serve\`, ` +
      'or set BERTH_DATA_DIR, or BERTH_URL and BERTH_API_KEY.';
    throw new ApiError({ code: 'unreachable', message });
  }
  return { url: local, key: readFileSync(data.keyFile, 'utf8').trim() };
}

/** The address of the daemon on this data folder, unless that has stopped or crashed. */
export function localUrl(data: DataFolder): string | undefined {
  try {
    const { url, pid }: { url: string; pid: number } = JSON.parse(readFileSync(data.addressFile, 'utf8'));
    process.kill(pid, 0);
    return url;
  } catch (error) {
    if (systemCode(error) || error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function origin(url: string): string {
  return new URL(url).origin.replace('//localhost', '//127.0.0.1');
}
