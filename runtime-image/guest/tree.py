"""Finds and ends everything that a command started.

Parents and sessions lose children under setsid, sudo or a double fork, so each command also gets a
real-time CPU limit that is unique and far too high to matter (prelude.sh). That is its mark.
"""

import os
import signal
import time

from loop import sleep

_GRACE_SECONDS = 1
# A process stuck in a system call cannot die, and must not hold up the reply for ever.
_GIVE_UP_SECONDS = 5

_last_mark = time.time_ns() // 1000


class Process:
    def __init__(self, pid: int) -> None:
        self.pid = pid
        name, _, rest = _read(f"/proc/{pid}/stat").partition(b"(")[2].rpartition(b")")
        fields = rest.split()
        self.name = name.decode(errors="replace")
        self.parent, self.session, self.threads = int(fields[1]), int(fields[3]), int(fields[17])
        self.group, self.has_terminal = int(fields[2]), fields[4] != b"0"
        self.cpu_ticks, self.start_ticks = int(fields[11]) + int(fields[12]), int(fields[19])
        self.alive = fields[0] not in b"ZX" or self.threads > 1
        hard_limit = _read(f"/proc/{pid}/limits").rpartition(b"Max realtime timeout")[2].split()[1]
        self.mark = int(hard_limit) if hard_limit.isdigit() else None


def new_mark() -> int:
    """Counted up from the clock, so that marks differ from those of an earlier guest."""
    global _last_mark
    _last_mark += 1
    return _last_mark


def user_processes(with_zombies: bool = False) -> list[Process]:
    """Every process but init and Berth's own."""
    found = []
    for entry in os.listdir("/proc"):
        if entry.isdigit() and entry != "1":
            try:
                process = Process(int(entry))
            except (OSError, IndexError):
                continue  # It ended meanwhile.
            if (process.alive or with_zombies) and (process.mark or not process.name.startswith("berth-")):
                found.append(process)
    return found


class Tree:
    def __init__(self, mark: int | None, session: int | None) -> None:
        self.mark = mark
        self.session = session

    def members(self) -> list[int]:
        """By mark or session, then by descent for a process that has changed both."""
        found: list[int] = []
        children: dict[int, list[int]] = {}
        for process in user_processes():
            if (self.mark and process.mark == self.mark) or process.session == self.session:
                found.append(process.pid)
            else:
                children.setdefault(process.parent, []).append(process.pid)
        for pid in found:
            found.extend(children.get(pid, ()))
        return found

    async def end(self) -> None:
        """Asks first, so that programs can remove their lock files."""
        deadline = time.monotonic() + _GRACE_SECONDS
        _signal_all(self.members(), signal.SIGTERM)
        while self.members() and time.monotonic() < deadline:
            await sleep(0.02)
        self.kill()

    def kill(self) -> None:
        deadline = time.monotonic() + _GIVE_UP_SECONDS
        while time.monotonic() < deadline:
            # Stopped first: a fork bomb refills the places of the killed, but not of the stopped.
            stopped: set[int] = set()
            while (running := set(self.members()) - stopped) and time.monotonic() < deadline:
                _signal_all(list(running), signal.SIGSTOP)
                stopped |= running
            if not stopped:
                return
            _signal_all(list(stopped), signal.SIGKILL)
            time.sleep(0.005)


def _signal_all(pids: list[int], number: int) -> None:
    for pid in pids:
        try:
            os.kill(pid, number)
        except OSError:
            pass


def _read(path: str) -> bytes:
    fd = os.open(path, os.O_RDONLY)
    try:
        return os.read(fd, 4096)
    finally:
        os.close(fd)
