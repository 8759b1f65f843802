import { existsSync, realpathSync } from 'node:fs';
import { type HostMount, hostMounts } from '../../core/mount-table.ts';
import { failure, ok, type Verdict, warning } from './findings.ts';

export type FileSystem = Pick<HostMount, 'type' | 'options'>;

export const MOVE_IT =
  'stop Berth, move the data folder to a local Linux disk (ext4, XFS, btrfs or ZFS) with `cp -a`, and name it in BERTH_DATA_DIR.';

/** The first that matches counts. */
const UNSUITED: [RegExp, typeof failure, string][] = [
  [
    /^(nfs4?|cifs|smb3|smbfs|ceph|afs|lustre|coda|(fuse\.)?(glusterfs|ceph-fuse|davfs|sshfs|rclone|s3fs|gcsfuse|juicefs))$/,
    failure,
    "a network file system, on which SQLite's databases can be corrupted. A NAS can be linked as a shared folder instead",
  ],
  [
    /^(9p|v9fs|drvfs|vboxsf|virtiofs|prl_fs|vmhgfs|fakeowner|fuse\.(vmhgfs-fuse|grpcfuse|osxfs|prl_fsd))$/,
    failure,
    "a folder shared with a virtual machine's host, where locks and owners are not reliable",
  ],
  [/^(vfat|msdos|exfat|ntfs|fuseblk)$/, failure, "which does not keep Linux's owners, modes and links"],
  [/^(tmpfs|ramfs)$/, warning, 'which is in memory: everything is lost at a reboot'],
  [
    /^(overlay|aufs|fuse\.fuse-overlayfs)$/,
    warning,
    "a container's own layer, which is lost with that container",
  ],
  [/^fuse(\.|$)/, warning, 'a FUSE file system, which may not lock and flush as SQLite needs'],
];

/** Gives the worst of the folders that exist, since people mount a disk on a part of the data folder too. */
export function checkFileSystems(folders: string[]): Verdict | undefined {
  const table = hostMounts();
  const verdicts = folders.filter(existsSync).flatMap((folder) => {
    const found = fileSystemAt(realpathSync(folder), table);
    return found ? judgeFileSystem(folder, found) : [];
  });
  const first = (wanted: Verdict['state']) => verdicts.find(({ state }) => state === wanted);
  return first('failure') ?? first('warning') ?? verdicts[0];
}

export function fileSystemAt(path: string, table: HostMount[]): FileSystem | undefined {
  const holders = table.filter(({ point }) => point === '/' || `${path}/`.startsWith(`${point}/`));
  // Of two at one point, the later covers the earlier.
  return holders.sort((a, b) => a.point.length - b.point.length).at(-1);
}

export function judgeFileSystem(folder: string, { type, options }: FileSystem): Verdict {
  const where = `${folder} is on ${type}`;
  if (options.includes('ro')) {
    return failure(
      `${where}, mounted read-only.`,
      'mount it writable. If a fault made it so, `sudo dmesg` says which.',
    );
  }
  const [, judge, why] = UNSUITED.find(([types]) => types.test(type)) ?? [];
  if (judge) return judge(`${where}, ${why}.`, MOVE_IT);
  if (options.includes('noexec')) {
    return warning(
      `${where}, mounted noexec, so programs that people install cannot run.`,
      'mount it without noexec.',
    );
  }
  return ok(`${where}.`);
}
