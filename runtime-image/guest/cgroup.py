"""The container's own counters, under cgroup v2 or v1."""

import os


def own_folder(tree: str = "/sys/fs/cgroup", memberships: str = "/proc/self/cgroup") -> str:
    """Without a cgroup namespace, version 2 shows the host's whole tree."""
    with open(memberships) as file:
        paths = [tree + line[3:].rstrip("/\n") for line in file if line.startswith("0::")]
    return next((path for path in paths if os.path.exists(f"{path}/cgroup.controllers")), tree)


_ROOT = own_folder()


class Counter:
    """Reads as 0 where the kernel lacks the controller."""

    def __init__(self, key: bytes, v2: str, v1: str) -> None:
        self._key = key
        self.fd: int | None = None
        for name in (v2, v1):
            try:
                self.fd = os.open(f"{_ROOT}/{name}", os.O_RDONLY)
                break
            except OSError:
                continue

    def read(self) -> int:
        if self.fd is None:
            return 0
        words = os.pread(self.fd, 4096, 0).split()
        if self._key and self._key not in words:
            return 0
        value = words[words.index(self._key) + 1 if self._key else 0]
        return int(value) if value.isdigit() else 0


oom_kills = Counter(b"oom_kill", "memory.events", "memory/memory.oom_control")
refused_forks = Counter(b"max", "pids.events", "pids/pids.events")
process_limit = Counter(b"", "pids.max", "pids/pids.max")


class Gauges:
    """What the container uses and may use. Each is 0 where there is no such controller or limit."""

    def __init__(self, root: str = _ROOT) -> None:
        self._root = root

    def memory(self) -> int:
        """Without the page cache, which the kernel gives back when asked. Files in a tmpfs do count."""
        v2, v1 = self._table("memory.stat"), self._table("memory/memory.stat")
        return v2.get("anon", 0) + v2.get("shmem", 0) + v1.get("total_rss", 0) + v1.get("total_shmem", 0)

    def memory_limit(self) -> int:
        return self._number("memory.max") or self._number("memory/memory.limit_in_bytes")

    def cpu_seconds(self) -> float:
        v2 = self._table("cpu.stat").get("usage_usec", 0) / 1e6
        return v2 or self._number("cpuacct/cpuacct.usage") / 1e9

    def cpu_limit(self) -> float:
        quota = self._number("cpu.max") or self._number("cpu/cpu.cfs_quota_us")
        period = self._number("cpu.max", 1) or self._number("cpu/cpu.cfs_period_us")
        return quota / period if period else 0

    def _number(self, name: str, place: int = 0) -> int:
        word = "".join(self._words(name)[place:place + 1])
        return int(word) if word.isdigit() else 0

    def _table(self, name: str) -> dict[str, int]:
        words = self._words(name)
        return {key: int(value) for key, value in zip(words[::2], words[1::2]) if value.isdigit()}

    def _words(self, name: str) -> list[str]:
        try:
            with open(f"{self._root}/{name}") as file:
                return file.read().split()
        except OSError:
            return []
