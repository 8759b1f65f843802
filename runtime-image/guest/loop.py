"""One thread, epoll and coroutines. asyncio would triple the guest's start-up time."""

import select
import time
from collections.abc import Callable, Coroutine, Generator

_epoll = select.epoll()
_handlers: dict[int, Callable[[], None]] = {}
_tasks: dict["Task", "Until"] = {}


class Until:
    """`await Until(condition, timeout)` gives whether the condition came true in time.

    Conditions are tested again after every event, so nothing has to notify a waiter.
    """

    def __init__(self, condition: Callable[[], object], timeout: float | None = None) -> None:
        self.condition = condition
        self.deadline = float("inf") if timeout is None else time.monotonic() + timeout

    def __await__(self) -> Generator["Until", None, bool]:
        yield self
        return bool(self.condition())

    def due(self) -> bool:
        return bool(self.condition()) or time.monotonic() >= self.deadline


def sleep(seconds: float) -> Until:
    return Until(lambda: False, seconds)


class Task:
    """Starts a coroutine at once. Cancelling raises GeneratorExit where it waits."""

    def __init__(self, coroutine: Coroutine[Until, None, None]) -> None:
        self._coroutine = coroutine
        self.step()

    def step(self) -> None:
        _tasks.pop(self, None)
        try:
            _tasks[self] = self._coroutine.send(None)
        except StopIteration:
            pass

    def done(self) -> bool:
        return self not in _tasks

    def cancel(self) -> None:
        if _tasks.pop(self, None):
            self._coroutine.close()


def watch(fd: int, handler: Callable[[], None], events: int = select.EPOLLIN) -> None:
    """A descriptor can be closed and reused within one batch of events, so handlers must not block."""
    if fd not in _handlers:
        _epoll.register(fd, events)
    _handlers[fd] = handler


def unwatch(fd: int) -> None:
    if _handlers.pop(fd, None):
        _epoll.unregister(fd)


def busy() -> bool:
    return bool(_tasks)


def run(needed: Callable[[], bool]) -> None:
    while needed():
        for fd, _ in _epoll.poll(_time_to_wait()):
            handler = _handlers.get(fd)
            if handler:
                handler()
        for task, wait in list(_tasks.items()):
            if task in _tasks and wait.due():
                task.step()


def _time_to_wait() -> float | None:
    if any(wait.condition() for wait in _tasks.values()):
        return 0
    deadline = min((wait.deadline for wait in _tasks.values()), default=float("inf"))
    return None if deadline == float("inf") else max(0, deadline - time.monotonic())
