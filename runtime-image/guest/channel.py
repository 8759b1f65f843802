"""Many calls over one byte stream. src/runtime/channel/frames.ts describes the frames."""

import json
import os
import struct
from collections import deque
from collections.abc import Callable, Coroutine, Mapping

import config
from loop import Task, Until
from pipes import Reader, Writer

REQUEST, INPUT, END, CANCEL, CREDIT, STDOUT, STDERR, RESULT, FAILURE = range(1, 10)
_HEADER = struct.Struct(">IIB")
_COUNT = struct.Struct(">I")
# A call's window while a terminal is open: a key and its echo queue behind all that is on its way.
_NARROW_BYTES = 65536

Result = Mapping[str, object]
# Takes the call, then the request's fields as keyword arguments.
Operation = Callable[..., Coroutine[Until, None, Result]]


class Refusal(Exception):
    """An expected failure, with one of the daemon's error codes."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Call:
    terminals = 0

    def __init__(self, writer: Writer, number: int) -> None:
        self._writer = writer
        self._number = number
        self.inbox: deque[bytes | None] = deque()
        # How many more bytes of output the daemon is ready to hold.
        self.credit = config.WINDOW_BYTES
        self._owed = 0
        self.task: Task | None = None

    def room(self) -> int:
        """How many bytes of output may be sent now."""
        return self.credit - _held_back()

    async def pace(self, source: Reader) -> None:
        """Until cancelled, lets a slow reader slow the source, as a pipe would."""
        while True:
            await Until(lambda: self.room() <= 0)
            source.pause()
            await Until(lambda: self.room() > 0)
            source.resume()

    def send(self, kind: int, payload: bytes) -> None:
        self._writer.write(_HEADER.pack(len(payload), self._number, kind) + payload)

    def output(self, kind: int, data: bytes) -> None:
        self.credit -= len(data)
        self.send(kind, data)

    async def input(self) -> bytes | None:
        """The next piece of the call's input, or None at its end."""
        await Until(lambda: self.inbox)
        data = self.inbox.popleft()
        self._owed += len(data or b"")
        if (due := self._owed - _held_back()) > 0:
            self._owed -= due
            self.send(CREDIT, _COUNT.pack(due))
        return data


def _held_back() -> int:
    return config.WINDOW_BYTES - _NARROW_BYTES if Call.terminals else 0


class Channel:
    def __init__(
        self, incoming: int, outgoing: int, find: Callable[[str], Operation], also_close: tuple[int, ...]
    ) -> None:
        self._find = find
        self._also_close = also_close
        self._calls: dict[int, Call] = {}
        self._buffer = bytearray()
        self._writer = Writer(outgoing)
        self._reader = Reader(incoming, self._receive, on_end=self.close)
        self.open = True

    def close(self) -> None:
        """Nobody waits for the open calls any longer, so each is cancelled."""
        if not self.open:
            return
        self.open = False
        self._reader.close()
        self._writer.close()
        for fd in self._also_close:
            os.close(fd)
        for call in list(self._calls.values()):
            if call.task:
                call.task.cancel()

    def _receive(self, data: bytes) -> None:
        self._buffer += data
        while len(self._buffer) >= _HEADER.size:
            length, number, kind = _HEADER.unpack_from(self._buffer)
            end = _HEADER.size + length
            if len(self._buffer) < end:
                return
            payload = bytes(self._buffer[_HEADER.size:end])
            del self._buffer[:end]
            self._dispatch(number, kind, payload)

    def _dispatch(self, number: int, kind: int, payload: bytes) -> None:
        if kind == REQUEST:
            started = self._calls[number] = Call(self._writer, number)
            started.task = Task(self._answer(number, started, payload))
            return
        call = self._calls.get(number)
        if call is None:
            return  # It finished while this frame was on its way.
        if kind == INPUT:
            call.inbox.append(payload)
        elif kind == END:
            call.inbox.append(None)
        elif kind == CREDIT:
            call.credit += _COUNT.unpack(payload)[0]
        elif kind == CANCEL and call.task:
            call.task.cancel()

    async def _answer(self, number: int, call: Call, payload: bytes) -> None:
        try:
            request = json.loads(payload)
            result = await self._find(request.pop("op"))(call, **request)
            call.send(RESULT, _encode(result))
        except Refusal as refusal:
            call.send(FAILURE, _encode({"code": refusal.code, "message": str(refusal)}))
        except Exception as error:
            call.send(FAILURE, _encode({"code": "internal", "message": f"The guest failed: {error!r}"}))
        finally:
            del self._calls[number]


def _encode(message: Result) -> bytes:
    return json.dumps(message).encode()
