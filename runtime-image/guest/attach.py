"""Attaches folders to a running container. It runs in a one-shot container of the clean image.

Arguments: the target's process id on the host and its container id, then one mount point for each of
/attach/0, /attach/1 and so on, which are bound with their final modes.
"""

import ctypes
import os
import sys

# These calls came after Linux gave every architecture the same numbers.
OPEN_TREE, MOVE_MOUNT = 428, 429
OPEN_TREE_CLONE, MOVE_MOUNT_F_EMPTY_PATH, AT_FDCWD, CLONE_NEWNS = 1, 4, -100, 0x20000

libc = ctypes.CDLL(None, use_errno=True)
syscall, setns = libc.syscall, libc.setns


def checked(result: int, step: bytes) -> int:
    if result < 0:
        # No traceback: printing one would load code, and by now perhaps from the user's disk.
        os.write(2, b"%s failed with errno %d\n" % (step, ctypes.get_errno()))
        os._exit(1)
    return result


def namespace_of(pid: str, container: str) -> int:
    """The folder's descriptor pins the process, so its number cannot be reused between check and open."""
    process = os.open(f"/proc/{pid}", os.O_RDONLY | os.O_DIRECTORY)
    if not belongs(process, container.encode()):
        sys.exit("That process is no longer the container's.")
    return os.open("ns/mnt", os.O_RDONLY, dir_fd=process)


def belongs(process: int, container: bytes) -> bool:
    """A rootless engine may have no cgroups. The id then shows only in the source of /etc/hostname."""
    with open(os.open("cgroup", os.O_RDONLY, dir_fd=process), "rb") as groups:
        if container in groups.read():
            return True
    with open(os.open("mountinfo", os.O_RDONLY, dir_fd=process), "rb") as mounts:
        return any(row[4] == b"/etc/hostname" and container in row[3] for row in map(bytes.split, mounts))


def main(pid: str, container: str, *targets: str) -> None:
    points = [os.fsencode(target) for target in targets]
    trees = [
        checked(syscall(OPEN_TREE, AT_FDCWD, b"/attach/%d" % index, OPEN_TREE_CLONE), b"open_tree")
        for index in range(len(points))
    ]
    checked(setns(namespace_of(pid, container), CLONE_NEWNS), b"setns")
    # From here on the file system is the user's: load nothing, and leave without running exit handlers.
    for tree, point in zip(trees, points):
        checked(syscall(MOVE_MOUNT, tree, b"", AT_FDCWD, point, MOVE_MOUNT_F_EMPTY_PATH), b"move_mount")
    os._exit(0)


main(*sys.argv[1:])
