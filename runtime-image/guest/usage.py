"""What the computer uses, and the user's processes. src/runtime/usage.ts is the other side."""

import os
import time
from collections.abc import Callable

import cgroup
import jobs
import spare
import tree
from channel import Call, Operation, Refusal, Result
from loop import sleep

_TICKS = os.sysconf("SC_CLK_TCK")
_PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")
_SHORTEST_SECONDS = 0.25
_STALE_SECONDS = 10


class Rates:
    """How fast some counters grow: since the last reading if that is recent, and otherwise over a moment."""

    def __init__(self, read: Callable[[], dict[str, float]]) -> None:
        self._read = read
        self._last: tuple[float, dict[str, float]] | None = None

    async def take(self) -> dict[str, float]:
        if self._last is None or time.monotonic() - self._last[0] > _STALE_SECONDS:
            self._last = time.monotonic(), self._read()
        since, before = self._last
        await sleep(since + _SHORTEST_SECONDS - time.monotonic())
        now, after = self._last = time.monotonic(), self._read()
        return {key: max(0, value - before.get(key, 0)) / (now - since) for key, value in after.items()}


class Family(tree.Tree):
    """One process and its descendants, which are remembered, since orphans lose their parent."""

    def __init__(self, head: tree.Process) -> None:
        super().__init__(None, None)
        self._known = {_id(head)}

    def members(self) -> list[int]:
        found: list[tree.Process] = []
        children: dict[int, list[tree.Process]] = {}
        for process in tree.user_processes():
            if _id(process) in self._known:
                found.append(process)
            else:
                children.setdefault(process.parent, []).append(process)
        for process in found:
            found.extend(children.pop(process.pid, ()))
        self._known.update(map(_id, found))
        return [process.pid for process in found]


_gauges = cgroup.Gauges()
_whole = Rates(lambda: {"cpu": _gauges.cpu_seconds()})
_each = Rates(lambda: {_id(process): process.cpu_ticks / _TICKS for process in _theirs()})


async def read(_: Call) -> Result:
    cpus = (await _whole.take())["cpu"]
    processes = _theirs()
    # A Raspberry Pi starts without the memory controller.
    memory = _gauges.memory() or sum(map(_memory, processes))
    box_memory = os.sysconf("SC_PHYS_PAGES") * _PAGE_BYTES
    return {
        "memory": {"used": memory, "limit": min(_gauges.memory_limit() or box_memory, box_memory)},
        "cpu": {"used": round(cpus, 3), "limit": _gauges.cpu_limit() or os.cpu_count() or 1},
        "processes": len(processes),
    }


async def list_processes(_: Call, most: int, command_bytes: int) -> Result:
    rates = await _each.take()
    processes = sorted(_theirs(), key=_memory, reverse=True)
    serving = {pid for job in jobs.connectors for pid in job.tree.members()}
    booted = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
    listed = [
        {
            "id": _id(process),
            "pid": process.pid,
            "name": process.name,
            "command": _command(process.pid, command_bytes),
            "started_at": booted + process.start_ticks / _TICKS,
            "memory": _memory(process),
            "cpu": round(rates.get(_id(process), 0), 3),
            "connector": process.pid in serving,
        }
        for process in processes[:most]
    ]
    return {"processes": listed, "truncated": len(processes) > most}


async def end(_: Call, id: str) -> Result:
    for process in _theirs():
        if _id(process) == id:
            await Family(process).end()
            return {}
    raise Refusal("not_found", "There is no such process. It may have ended; list them again.")


def _theirs() -> list[tree.Process]:
    return [process for process in tree.user_processes() if not spare.is_spare(process.pid)]


def _id(process: tree.Process) -> str:
    """A pid alone is used again, and soon after a recreate."""
    return f"{process.pid}-{process.start_ticks}"


def _memory(process: tree.Process) -> int:
    """Without the pages that it shares, such as its program's, which the whole does not count either."""
    try:
        with open(f"/proc/{process.pid}/statm") as file:
            _, resident, shared = map(int, file.read().split()[:3])
    except OSError:
        return 0
    return max(0, resident - shared) * _PAGE_BYTES


def _command(pid: int, most: int) -> str:
    """Whole arguments only, since the daemon could not recognise half of a secret."""
    try:
        with open(f"/proc/{pid}/cmdline", "rb") as file:
            line = file.read(most)
    except OSError:
        return ""
    if len(line) == most:
        line = line[:line.rfind(b"\0") + 1] + "…".encode()
    return line.replace(b"\0", b" ").decode(errors="replace").strip()


async def scratch(_: Call, folders: list[str]) -> Result:
    """Whether any of these file systems holds data."""
    return {"used": any(each.f_bfree < each.f_blocks for each in map(os.statvfs, folders))}


OPERATIONS: dict[str, Operation] = {
    "usage_read": read,
    "usage_list": list_processes,
    "usage_end": end,
    "usage_scratch": scratch,
}
