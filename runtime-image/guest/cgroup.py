"""The container's own counters, under cgroup v2 or v1."""

import os


class Counter:
    """Reads as 0 where the kernel lacks the controller."""

    def __init__(self, key: bytes, v2: str, v1: str) -> None:
        self._key = key
        self.fd: int | None = None
        for name in (v2, v1):
            try:
                self.fd = os.open(f"/sys/fs/cgroup/{name}", os.O_RDONLY)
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
