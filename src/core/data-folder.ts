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
  /** Unless a setting gives the key, or another file. */
  readonly masterKeyFile: string;
  /** The address and process id of the running daemon. */
  readonly addressFile: string;
  /** Holds back a little of the disk, so that Berth can start and delete files when it is full. */
  readonly ballastFile: string;
  readonly users: string;
  /** Shared folders and projects. */
  readonly spaces: string;
  readonly sharedSkills: string;
  /** The operator's own agent definitions. */
  readonly agents: string;
  /** The programs that an admin installed for everybody. Containers have it at /opt/tools. */
  readonly tools: string;
  /** The mount points of sandboxes. It holds nobody's files. */
  readonly sandboxes: string;
  /** The data of deleted users, folders and projects. */
  readonly trash: string;
  /** The password of the snapshots and backups. */
  readonly recoveryKeyFile: string;
  readonly snapshots: string;
  readonly snapshotRepository: string;
  /** Copies of databases, while they are being saved. */
  readonly snapshotWork: string;
  /** A backup on its way in. It is laid out like the data folder. */
  readonly restoring: string;
  /** The berth.yaml of the box that was restored here. */
  readonly restoredSettingsFile: string;

  constructor(root: string) {
    this.root = root;
    this.settingsFile = join(root, 'berth.yaml');
    this.lockFile = join(root, 'berth.lock');
    this.systemDatabase = join(root, 'system.db');
    this.keyFile = join(root, 'cli.key');
    this.masterKeyFile = join(root, 'master.key');
    this.addressFile = join(root, 'daemon.json');
    this.ballastFile = join(root, 'ballast');
    this.users = join(root, 'users');
    this.spaces = join(root, 'spaces');
    this.sharedSkills = join(root, 'skills');
    this.agents = join(root, 'agents');
    this.tools = join(root, 'tools');
    this.sandboxes = join(root, 'sandboxes');
    this.trash = join(root, 'trash');
    this.recoveryKeyFile = join(root, 'recovery.key');
    this.snapshots = join(root, 'snapshots');
    this.snapshotRepository = join(root, 'snapshots/repository');
    this.snapshotWork = join(root, 'snapshots/work');
    this.restoring = join(root, 'restoring');
    this.restoredSettingsFile = join(root, 'berth.restored.yaml');
  }

  user(id: string): string {
    return `${this.users}/${id}`;
  }

  home(id: string): string {
    return `${this.user(id)}/home`;
  }

  /** What a user has installed. Their container has it at /usr/local. */
  installs(id: string): string {
    return `${this.user(id)}/local`;
  }

  userDatabase(id: string): string {
    return `${this.user(id)}/user.db`;
  }

  skills(id: string): string {
    return `${this.user(id)}/skills`;
  }

  /** What a user's container has mounted at `shared/`, `projects/` or `skills/`: a README and mount points. */
  closedRoot(id: string, name: string): string {
    return `${this.user(id)}/roots/${name}`;
  }

  /** What tells a user's containers their time zone. It is made again whenever one starts. */
  zone(id: string): string {
    return `${this.user(id)}/roots/zone`;
  }

  space(id: string): string {
    return `${this.spaces}/${id}`;
  }

  spaceFiles(id: string): string {
    return `${this.space(id)}/files`;
  }

  /** A copy of files that ship with the package, to be mounted. */
  shippedFolder(name: string): string {
    return `${this.root}/shipped/${name}`;
  }
}

export function findDataFolder(flag: string | undefined, env = process.env): DataFolder {
  const standard = join(env.XDG_DATA_HOME || join(homedir(), '.local/share'), 'berth');
  // Unit files and .env files pass a tilde on as it is.
  const chosen = (flag || env.BERTH_DATA_DIR || standard).replace(/^~(?=\/|$)/, homedir());
  return new DataFolder(resolve(chosen));
}
