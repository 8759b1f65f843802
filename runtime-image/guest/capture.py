"""Keeps the head and tail of one output stream in memory, and a long stream's start in a file."""

import codecs
import os

import config
from agent import AsAgent

_FOLDER = "/tmp/berth-output"
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


class Capture:
    def __init__(self, name: str) -> None:
        self._name = name
        self._files = 0
        # Kept between takes, so that a character split across two of them stays whole.
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._reset()

    def _reset(self) -> None:
        self._head: bytes | None = None
        self._tail = bytearray()
        self._size = 0
        self._file: _OutputFile | None = None

    def add(self, data: bytes) -> None:
        self._size += len(data)
        if self._head is None:
            self._tail += data
            if len(self._tail) <= 2 * config.OUTPUT_END_BYTES:
                return
            self._head = bytes(self._tail[: config.OUTPUT_END_BYTES])
            self._files += 1
            self._file = _OutputFile(f"{self._name}-{self._files}.log")
            self._file.write(bytes(self._tail))
        else:
            self._tail += data
            if self._file:
                self._file.write(data)
        del self._tail[: -config.OUTPUT_END_BYTES]

    def take(self, final: bool) -> dict[str, object]:
        """Everything since the last take."""
        taken = self.peek(final)
        self._reset()
        return taken

    def peek(self, final: bool) -> dict[str, object]:
        """Only with `final` can it be repeated."""
        taken: dict[str, object]
        if self._head is None or self._file is None:
            taken = {"head": self._decoder.decode(self._tail, final)}
        else:
            head = self._decoder.decode(self._head)
            self._decoder.reset()
            rest = self._tail[:3].lstrip(_CONTINUATION_BYTES) + self._tail[3:]
            cut = {"tail": self._decoder.decode(rest, final), "bytes": self._size, **self._file.close()}
            taken = {"head": head, "cut": cut}
        return taken


class _OutputFile:
    """Best effort: a full disk costs the file, never the command."""

    def __init__(self, name: str) -> None:
        self._path = f"{_FOLDER}/{name}"
        self._written = 0
        self._fd: int | None = None
        try:
            with AsAgent():
                os.makedirs(_FOLDER, exist_ok=True)
                _remove_oldest()
                self._fd = os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o644)
        except OSError:
            pass

    def write(self, data: bytes) -> None:
        if self._fd is None:
            return
        try:
            self._written += os.write(self._fd, data[: config.OUTPUT_FILE_BYTES - self._written])
            if self._written < config.OUTPUT_FILE_BYTES:
                return
        except OSError:
            pass
        self.close()

    def close(self) -> dict[str, object]:
        if self._fd is not None:
            os.close(self._fd)
            self._fd = None
        return {"file": self._path if self._written else None, "file_bytes": self._written}


def _remove_oldest() -> None:
    with os.scandir(_FOLDER) as entries:
        files = [entry for entry in entries if entry.is_file(follow_symlinks=False)]
    files.sort(key=lambda entry: entry.stat().st_mtime_ns, reverse=True)
    for entry in files[config.OUTPUT_FILES - 1:]:
        os.unlink(entry.path)
