import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** Where everything lies in the data folder. Folders are keyed on ids, so a rename moves nothing. */
export class DataFolder {
  readonly root: string;
  readonly settingsFile: string;
  readonly lockFile: string;
  readonly systemDatabase: string;
  /** The key that the CLI uses on the box itself. */
  readonly keyFile: string;
  /** The address and process id of the running daemon. */
  readonly addressFile: string;
  /** Copies of files that ship with the package, to be mounted. */
  readonly shipped: string;
  /** The data of deleted users, folders and projects. */
  readonly trash: string;

  constructor(root: string) {
    this.root = root;
    this.settingsFile = join(root, 'berth.yaml');
    this.lockFile = join(root, 'berth.lock');
    this.systemDatabase = join(root, 'system.db');
    this.keyFile = join(root, 'cli.key');
    this.addressFile = join(root, 'daemon.json');
    this.shipped = join(root, 'shipped');
    this.trash = join(root, 'trash');
  }

  user(id: string): string {
    return `${this.root}/users/${id}`;
  }

  home(id: string): string {
    return `${this.user(id)}/home`;
  }
}

export function findDataFolder(flag: string | undefined, env = process.env): DataFolder {
  const standard = join(env.XDG_DATA_HOME || join(homedir(), '.local/share'), 'berth');
  // Unit files and .env files pass a tilde on as it is.
  const chosen = (flag || env.BERTH_DATA_DIR || standard).replace(/^~(?=\/|$)/, homedir());
  return new DataFolder(resolve(chosen));
}
