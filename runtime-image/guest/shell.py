"""Starts one bash for one command."""

import errno
import os
import signal

from agent import AsAgent
from channel import Refusal

_HOME = "/root"
_PRELUDE = os.path.join(os.path.dirname(__file__), "prelude.sh")
# The kernel refuses a single argument of 128 KiB.
_LONGEST_ARGUMENT = 120_000
# Below the guest, so that it still answers while a thousand processes spin.
_NICENESS = 10

_ENVIRONMENT = {
    **os.environ,
    "HOME": _HOME,
    "USER": "agent",
    "LOGNAME": "agent",
    "SHELL": "/bin/bash",
    "PATH": f"{_HOME}/.local/bin:{os.environ['PATH']}",
    # Nobody is there to page, edit or answer a prompt.
    "TERM": "dumb",
    "PAGER": "cat",
    "GIT_PAGER": "cat",
    "GIT_EDITOR": "true",
    "GIT_TERMINAL_PROMPT": "0",
    "DEBIAN_FRONTEND": "noninteractive",
    "PIP_NO_INPUT": "1",
    "PYTHONUNBUFFERED": "1",
}


class Shell:
    """`stdin` is the whole input, or None for a pipe that stays open as `self.input`."""

    def __init__(self, command: str, workdir: str, env: dict[str, str], stdin: str | None, mark: int) -> None:
        self.input: int | None = None
        self._ours: list[int] = []
        self._theirs: list[int] = []
        # The pipes must be the user's own, or `echo > /dev/stderr` is refused.
        with AsAgent():
            try:
                self._connect(stdin)
                self.pid = self._spawn(command, workdir, _environment(env, mark))
            except BaseException:
                for fd in self._ours:
                    os.close(fd)
                raise
            finally:
                for fd in self._theirs:
                    os.close(fd)
                os.chdir("/")

    def _connect(self, stdin: str | None) -> None:
        if stdin is None:
            theirs, self.input = os.pipe()
            self._ours.append(self.input)
            self._theirs.append(theirs)
        else:
            self._theirs.append(_holding(stdin) if stdin else os.open(os.devnull, os.O_RDONLY))
        self.stdout, self.stderr = self._output_pipe(), self._output_pipe()

    def _output_pipe(self) -> int:
        ours, theirs = os.pipe()
        self._ours.append(ours)
        self._theirs.append(theirs)
        return ours

    def _spawn(self, command: str, workdir: str, env: dict[str, str]) -> int:
        try:
            os.chdir(workdir)
        except OSError as error:
            code = "not_found" if error.errno == errno.ENOENT else "invalid_input"
            raise Refusal(code, f"Cannot use {workdir} as the working directory: {error.strerror}.")
        if len(command.encode()) > _LONGEST_ARGUMENT:
            self._theirs.append(_holding(command))
            command = 'eval "$(</dev/fd/3)" 3<&-'
        try:
            pid = os.posix_spawn(
                "/bin/bash",
                ["bash", "-c", command],
                env,
                file_actions=[(os.POSIX_SPAWN_DUP2, fd, place) for place, fd in enumerate(self._theirs)],
                setsid=True,
                setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
            )
        except OSError as error:
            if error.errno == errno.E2BIG:
                raise Refusal("too_large", "The env is larger than Linux allows. Pass large values as files.")
            raise
        try:
            os.setpriority(os.PRIO_PROCESS, pid, _NICENESS)
        except OSError:
            pass  # It has become sudo already.
        return pid


def _environment(env: dict[str, str], mark: int) -> dict[str, str]:
    merged = {**_ENVIRONMENT, **env, "BASH_ENV": _PRELUDE, "BERTH_MARK": str(mark)}
    if "BASH_ENV" in env:
        merged["BERTH_BASH_ENV"] = env["BASH_ENV"]
    return merged


def _holding(text: str) -> int:
    fd = os.memfd_create("input")
    with open(fd, "wb", closefd=False) as file:
        file.write(text.encode())
    os.lseek(fd, 0, os.SEEK_SET)
    return fd
