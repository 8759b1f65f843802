"""Finds and ends the commands that fill a disk. src/runtime/writers.ts is the other side."""

import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import tree
from channel import Call, Operation, Result
from loop import sleep

_BLOCK_BYTES = 512
_STEP_SECONDS = 0.01
# How long to look, and how much a command must write meanwhile. A log's trickle is below both.
_NARROW = 0.15, 64 * 1024
_WIDE = 0.5, 16 * 1024
_MOST_DESCRIPTORS = 4096
_IN_MEMORY = ("/dev/", "/memfd:", "/proc/", "/sys/")


class Writer(tree.Tree):
    """One command with all that it started, or in a terminal one job, so that its shell lives on."""

    def __init__(self, id: str) -> None:
        super().__init__(None, None)
        self.id = id

    def members(self) -> list[int]:
        return [process.pid for process in tree.user_processes() if _writer_id(process) == self.id]


class Trace:
    """What one writer was seen to do."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.written: list[int] = []
        # By device and inode: whether its place counts, and the first and last size that it had.
        self._files: dict[tuple[int, int], tuple[bool, int, int]] = {}
        self._opened = {True: 0, False: 0}

    def see(self, name: str, counts: bool, file: os.stat_result, at_start: bool) -> None:
        key, size = (file.st_dev, file.st_ino), file.st_blocks * _BLOCK_BYTES
        is_new = key not in self._files and not at_start
        first = self._files.get(key, (counts, size))[1]
        self._files[key] = counts, first, size
        self._opened[counts] += is_new
        if counts and (is_new or size > first):
            self.name = name

    def amount(self, blindly: bool) -> int:
        """Small files come and go between two looks, so the kernel's count stands in for their growth."""
        here, elsewhere = self._growth(True), self._growth(False)
        unplaced = self.written[-1] - self.written[0] - here - elsewhere
        seen_elsewhere = elsewhere or self._opened[False]
        is_here = self._opened[True] > self._opened[False] or (blindly and not seen_elsewhere)
        return here + (max(0, unplaced) if is_here else 0)

    def _growth(self, wanted: bool) -> int:
        return sum(max(0, last - first) for counts, first, last in self._files.values() if counts == wanted)


async def find(_: Call, places: dict[str, bool], widely: bool, most: int) -> Result:
    seconds, least = _WIDE if widely else _NARROW
    traces: dict[str, Trace] = {}
    _look(traces, places, at_start=True)
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        await sleep(_STEP_SECONDS)
        _look(traces, places, at_start=False)
    blindly = widely or all(places.values())
    ranked = sorted(((trace.amount(blindly), id) for id, trace in traces.items()), reverse=True)
    everybody = [int(entry) for entry in os.listdir("/proc") if entry.isdigit()]
    return {
        "writers": [{"id": id, "name": traces[id].name} for amount, id in ranked[:most] if amount >= least],
        "written": sum(map(_written, everybody)),
    }


async def end(_: Call, ids: list[str], notice: str) -> Result:
    for id in ids:
        writer = Writer(id)
        terminal = next(filter(None, map(_terminal, writer.members())), None)
        writer.kill()
        if terminal:
            _tell(terminal, notice)
    return {}


async def unlinked(_: Call) -> Result:
    sizes = {
        (file.st_dev, file.st_ino): file.st_blocks * _BLOCK_BYTES
        for process in tree.user_processes()
        for _path, file in _open_files(process.pid, for_writing=False)
        if file.st_nlink == 0
    }
    return {"bytes": sum(sizes.values())}


def _look(traces: dict[str, Trace], places: dict[str, bool], at_start: bool) -> None:
    written: dict[str, int] = {}
    for process in tree.user_processes():
        id = _writer_id(process)
        trace = traces.setdefault(id, Trace(process.name))
        written[id] = written.get(id, 0) + _written(process.pid)
        for path, file in _open_files(process.pid, for_writing=True):
            counts = places[_place_of(path, places)] or (file.st_nlink == 0 and places["/"])
            trace.see(process.name, counts, file, at_start)
    for id, amount in written.items():
        traces[id].written.append(amount)


def _place_of(path: str, places: dict[str, bool]) -> str:
    return max((place for place in places if path.startswith(f"{place}/")), key=len, default="/")


def _writer_id(process: tree.Process) -> str:
    if process.has_terminal:
        return f"job-{process.group}"
    return f"mark-{process.mark}" if process.mark else f"session-{process.session}"


def _open_files(pid: int, for_writing: bool) -> list[tuple[str, os.stat_result]]:
    found = []
    with suppress(OSError), _as_owner(pid):
        for fd in os.listdir(f"/proc/{pid}/fd")[:_MOST_DESCRIPTORS]:
            link = f"/proc/{pid}/fd/{fd}"
            with suppress(OSError):
                # The link's own mode tells how the file was opened.
                if for_writing and not os.lstat(link).st_mode & stat.S_IWUSR:
                    continue
                path = os.readlink(link)
                if path.startswith("/") and not path.startswith(_IN_MEMORY):
                    found.append((path, os.stat(link)))
    return [(path, file) for path, file in found if stat.S_ISREG(file.st_mode)]


def _written(pid: int) -> int:
    """To disks, by a process and the children that it has reaped."""
    with suppress(OSError, IndexError), _as_owner(pid), open(f"/proc/{pid}/io") as file:
        return int(file.read().partition("\nwrite_bytes:")[2].split()[0])
    return 0


def _terminal(pid: int) -> str | None:
    for fd in (2, 1, 0):
        with suppress(OSError), _as_owner(pid):
            if (path := os.readlink(f"/proc/{pid}/fd/{fd}")).startswith("/dev/pts/"):
                return path
    return None


def _tell(terminal: str, notice: str) -> None:
    with suppress(OSError):
        fd = os.open(terminal, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)
        try:
            os.write(fd, f"\n[{notice}]\n".encode())
        finally:
            os.close(fd)


@contextmanager
def _as_owner(pid: int) -> Iterator[None]:
    """Without SYS_PTRACE, even root sees into a process only under that process's own ids."""
    if os.geteuid() != 0:
        yield
        return
    owner, group = os.stat(f"/proc/{pid}"), os.getegid()
    try:
        os.setegid(owner.st_gid)
        os.seteuid(owner.st_uid)
        yield
    finally:
        os.seteuid(0)
        os.setegid(group)


OPERATIONS: dict[str, Operation] = {"disk_find": find, "disk_end": end, "disk_unlinked": unlinked}
