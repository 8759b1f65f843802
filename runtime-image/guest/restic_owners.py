"""Makes what restic has restored fit its new place. No member can reach these folders yet."""

import os
import stat
from collections.abc import Iterator

Ids = dict[str, int]


def open_folders(root: str) -> None:
    """A folder that is closed to its owner could not be moved or emptied."""
    for path, found in everything(root):
        if stat.S_ISDIR(found.st_mode) and found.st_mode & 0o700 != 0o700:
            os.chmod(path, stat.S_IMODE(found.st_mode) | 0o700)


def give_to(root: str, daemon: Ids, members: list[str], old: Ids, new: Ids) -> None:
    """The old box's agent becomes this one's. The rest is Berth's, but for what sudo made in a member's."""
    os.chown(root, daemon["uid"], daemon["gid"])
    for entry in os.scandir(root):
        if not entry.is_dir(follow_symlinks=False):
            os.lchown(entry.path, daemon["uid"], daemon["gid"])
        elif entry.name not in members:
            hand_over(entry.path, old, new, daemon)
        elif old != new:
            hand_over(entry.path, old, new, {})


def hand_over(top: str, old: Ids, new: Ids, otherwise: Ids) -> None:
    for path, found in everything(top):
        has = {"uid": found.st_uid, "gid": found.st_gid}
        gets = {kind: new[kind] if has[kind] == old[kind] else otherwise.get(kind, has[kind]) for kind in has}
        if gets != has:
            os.lchown(path, gets["uid"], gets["gid"])
            # A change of owner clears the set-id bits.
            if not otherwise and found.st_mode & (stat.S_ISUID | stat.S_ISGID):
                os.chmod(path, stat.S_IMODE(found.st_mode))


def everything(top: str) -> Iterator[tuple[str, os.stat_result]]:
    """Each folder comes before its content, and no link is followed."""
    waiting = [top]
    while waiting:
        path = waiting.pop()
        found = os.lstat(path)
        yield path, found
        if stat.S_ISDIR(found.st_mode):
            waiting.extend(os.path.join(path, name) for name in os.listdir(path))
