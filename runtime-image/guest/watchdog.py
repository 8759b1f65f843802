"""Ends a fork bomb, which otherwise outlives its shell and leaves no room for the next command."""

import select
from collections import Counter

import cgroup
import loop
import tree

_refused_forks = 0
_ended: list[dict[str, object]] = []


def start() -> None:
    if cgroup.refused_forks.fd is not None:
        loop.watch(cgroup.refused_forks.fd, check, select.EPOLLPRI)
    check()


def check() -> None:
    """After a refused fork, ends the command with the most processes, if it holds a good part of them."""
    global _refused_forks
    if cgroup.refused_forks.read() == _refused_forks:
        return
    sizes: Counter[tuple[int | None, int | None]] = Counter()
    names = {}
    # A zombie keeps its place under the limit until its parent is ended.
    for process in tree.user_processes(with_zombies=True):
        key = (process.mark, None) if process.mark else (None, process.session)
        sizes[key] += process.threads
        names[key] = process.name
    limit = cgroup.process_limit.read()
    for key, size in sizes.most_common(1):
        if limit and size >= limit // 4:
            tree.Tree(*key).kill()
            _ended[:] = [*_ended[-4:], {"name": names[key], "limit": limit}]
    _refused_forks = cgroup.refused_forks.read()


def take_ended() -> list[dict[str, object]]:
    """What was ended since the last reply, for the next one to tell."""
    taken = _ended[:]
    _ended.clear()
    return taken
