"""A job is one command: its shell, its streams and whatever it started."""

import os
import resource
import signal
import time
from collections.abc import Callable

import agent
import cgroup
import loop
import restore
import spare
import tree
import watchdog
from capture import Capture
from channel import Refusal, Result
from pipes import Reader, Writer
from shell import Shell

_jobs: dict[str, "Job"] = {}
_running: dict[int, "Job"] = {}
# Includes those of finished commands: closing a pipe would kill a surviving child when it next prints.
_readers: set[Reader] = set()
# They start again when they are needed, so they do not make the computer busy.
connectors: set["Job"] = set()
# For children that are no jobs, by pid.
on_exit: dict[int, Callable[[int], None]] = {}


class Job:
    def __init__(
        self, id: str, command: str, workdir: str, env: dict[str, str], stdin: str | None, background: bool
    ) -> None:
        watchdog.check()
        self.id = id
        self.command = command
        self.background = background
        self.started_at = time.time()
        self.exit_code: int | None = None
        self.timed_out = False
        self.out_of_memory = False
        self._oom_kills = cgroup.oom_kills.read()

        _reap()
        shell = spare.take(workdir, env, stdin)
        if restore.holds_commands:
            loop.Task(self._run_after_restore(shell))
        else:
            shell.run(command)
        self.pid = shell.pid
        self.tree = tree.Tree(shell.mark, shell.pid)
        self.input = None if shell.input is None else Writer(shell.input)
        self._stdout, self._stderr = Capture(f"{id}-stdout"), Capture(f"{id}-stderr")
        self.outputs = _read(shell.stdout, self._stdout.add), _read(shell.stderr, self._stderr.add)
        _jobs[id] = _running[shell.pid] = self

    def exited(self) -> bool:
        return self.exit_code is not None

    async def end(self) -> None:
        await self.tree.end()
        await loop.Until(self.exited, 1)

    async def _run_after_restore(self, shell: Shell) -> None:
        """The job exists meanwhile, so that it takes input and signals."""
        await loop.Until(self._is_released)
        shell.run(self.command)

    def _is_released(self) -> bool:
        return self.exited() or not restore.holds_commands

    async def run_for(self, timeout: float | None) -> None:
        if restore.holds_commands:
            await loop.Until(self._is_released)
        if not await loop.Until(self.exited, timeout):
            self.timed_out = True
            await self.end()

    def status(self) -> Result:
        return {
            "running": not self.exited() and not self.timed_out,
            "exit_code": None if self.timed_out else self.exit_code,
            "timed_out": self.timed_out,
        }

    def report(self) -> Result:
        """The status, and the output since the last report."""
        return {
            **self.status(),
            "out_of_memory": self.out_of_memory,
            "stdout": self._stdout.take(final=self.exited()),
            "stderr": self._stderr.take(final=self.exited()),
            "runaways": watchdog.take_ended(),
            "restore": restore.take_outcome(),
        }

    def peek(self) -> Result:
        """The report of a finished job, which the next one gives again."""
        return {
            **self.status(),
            "out_of_memory": self.out_of_memory,
            "stdout": self._stdout.peek(final=True),
            "stderr": self._stderr.peek(final=True),
            "runaways": [],
        }

    def forget(self) -> None:
        """Survivors of the command live on, and what they print is dropped."""
        _jobs.pop(self.id, None)
        self._stdout.take(final=True)
        self._stderr.take(final=True)
        for output in self.outputs:
            output.sink = lambda _: None
            output.resume()

    def record_exit(self, code: int) -> None:
        for output in self.outputs:
            output.drain()
        if self.input:
            self.input.close()
        self.exit_code = code if code >= 0 else 128 - code
        # The counter is the container's, so a command that succeeded beside others is not blamed.
        self.out_of_memory = cgroup.oom_kills.read() > self._oom_kills and (code != 0 or not _running)


def prepare() -> None:
    agent.drop_groups()
    os.umask(0o022)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65536)), hard))
    woken, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    Reader(woken, _reap)
    spare.replenish()


def find(id: str) -> Job:
    if id not in _jobs:
        raise Refusal(
            "not_found",
            f"There is no process {id}. Processes end when the computer restarts; "
            'the action "list" shows those that exist.',
        )
    return _jobs[id]


def background() -> list[Job]:
    return [job for job in _jobs.values() if job.background]


def producing() -> bool:
    return bool(_running or _readers)


def _read(fd: int, sink: Callable[[bytes], None]) -> Reader:
    reader: Reader = Reader(fd, sink, on_end=lambda: _readers.discard(reader))
    _readers.add(reader)
    return reader


def _reap(_: bytes = b"") -> None:
    while True:
        try:
            pid, status = os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return
        if not pid:
            return
        if pid in _running:
            _running.pop(pid).record_exit(os.waitstatus_to_exitcode(status))
        elif pid in on_exit:
            on_exit.pop(pid)(os.waitstatus_to_exitcode(status))
        elif spare.is_spare(pid):
            spare.lost()
