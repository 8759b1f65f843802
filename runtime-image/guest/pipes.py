"""The two ends of a pipe, neither of which ever blocks the loop."""

import fcntl
import os
import select
from collections.abc import Callable

import loop

_CHUNK_BYTES = 65536


class Reader:
    def __init__(
        self, fd: int, sink: Callable[[bytes], None], on_end: Callable[[], None] | None = None
    ) -> None:
        os.set_blocking(fd, False)
        self._fd = fd
        self._on_end = on_end
        self.sink = sink
        self.open = True
        self.resume()

    def pause(self) -> None:
        if self.open:
            loop.unwatch(self._fd)

    def resume(self) -> None:
        if self.open:
            loop.watch(self._fd, self.read)

    def drain(self) -> None:
        """Takes what the pipe holds now and no more, since a surviving child may write for ever."""
        if self.open:
            self.read(fcntl.fcntl(self._fd, fcntl.F_GETPIPE_SZ))

    def close(self) -> None:
        if self.open:
            self.pause()
            self.open = False
            os.close(self._fd)

    def read(self, size: int = _CHUNK_BYTES) -> None:
        if not self.open:
            return
        try:
            data = os.read(self._fd, size)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if data:
            self.sink(data)
            return
        self.close()
        if self._on_end:
            self._on_end()


class Writer:
    """Buffers what the pipe will not take yet. Callers bound that by waiting on `pending`."""

    def __init__(self, fd: int) -> None:
        os.set_blocking(fd, False)
        self._fd = fd
        self._ending = False
        self.pending = bytearray()
        self.open = True

    def write(self, data: bytes) -> None:
        if self.open and not self._ending:
            self.pending += data
            self._flush()

    def end(self) -> None:
        """Closes once everything pending is written."""
        self._ending = True
        if not self.pending:
            self.close()

    def close(self) -> None:
        if self.open:
            self.open = False
            self.pending.clear()
            loop.unwatch(self._fd)
            os.close(self._fd)

    def _flush(self) -> None:
        try:
            del self.pending[: os.write(self._fd, self.pending)]
        except BlockingIOError:
            pass
        except OSError:
            self.close()
            return
        if self.pending:
            loop.watch(self._fd, self._flush, select.EPOLLOUT)
        elif self._ending:
            self.close()
        else:
            loop.unwatch(self._fd)
