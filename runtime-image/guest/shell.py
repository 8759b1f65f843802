"""One bash for one command. It starts before it has the command, so that it can be started early."""

import errno
import os
import signal

import tree
from agent import AsAgent
from channel import Refusal

HOME = "/root"
_PRELUDE = os.path.join(os.path.dirname(__file__), "prelude.sh")
# Below the guest, so that it still answers while a thousand processes spin.
_NICENESS = 10

FileActions = list[tuple[object, ...]]

ACCOUNT = {
    **os.environ,
    "HOME": HOME,
    "USER": "agent",
    "LOGNAME": "agent",
    "SHELL": "/bin/bash",
    "PATH": f"{HOME}/.local/bin:{os.environ['PATH']}",
}
_ENVIRONMENT = {
    **ACCOUNT,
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

    def __init__(self, workdir: str, env: dict[str, str], stdin: str | None) -> None:
        self.mark = tree.new_mark()
        self.input: int | None = None
        self._ours: list[int] = []
        # In order, these become the shell's descriptors 0 to 4.
        self._theirs: list[int] = []
        # The pipes must be the user's own, or `echo > /dev/stderr` is refused.
        with AsAgent():
            try:
                self._connect(stdin)
                self.pid = self._spawn(workdir, env)
            except BaseException:
                self.discard()
                raise
            finally:
                for fd in self._theirs:
                    os.close(fd)
                os.chdir("/")

    def run(self, command: str) -> None:
        try:
            os.pwrite(self._command, command.encode(errors="replace"), 0)
            os.write(self._go, b"\n")
        except BrokenPipeError:
            pass  # It was killed while it waited, and its exit code will say so.
        finally:
            os.close(self._command)
            os.close(self._go)

    def discard(self) -> None:
        """For a shell that got no command. It exits when it sees its descriptors close."""
        for fd in self._ours:
            os.close(fd)

    def _connect(self, stdin: str | None) -> None:
        if stdin is None:
            self.input = self._pipe(to_shell=True)
        elif stdin:
            self._theirs.append(os.memfd_create("stdin"))
            os.pwrite(self._theirs[0], stdin.encode(errors="replace"), 0)
        else:
            self._theirs.append(os.open(os.devnull, os.O_RDONLY))
        self.stdout, self.stderr = self._pipe(to_shell=False), self._pipe(to_shell=False)
        self._command = os.memfd_create("command")
        self._ours.append(self._command)
        self._theirs.append(os.dup(self._command))
        self._go = self._pipe(to_shell=True)

    def _pipe(self, to_shell: bool) -> int:
        reading, writing = os.pipe()
        ours, theirs = (writing, reading) if to_shell else (reading, writing)
        self._ours.append(ours)
        self._theirs.append(theirs)
        return ours

    def _spawn(self, workdir: str, env: dict[str, str]) -> int:
        return spawn(
            # With SSH_CLIENT set, bash would read ~/.bashrc in place of the prelude.
            ["--norc", "-c", 'eval -- "$BERTH_COMMAND"'],
            workdir,
            {**_ENVIRONMENT, **env, "BASH_ENV": _PRELUDE, "BERTH_MARK": str(self.mark)},
            [(os.POSIX_SPAWN_DUP2, fd, place) for place, fd in enumerate(self._theirs)],
        )


def spawn(arguments: list[str], workdir: str, environment: dict[str, str], streams: FileActions) -> int:
    """Starts bash in a session of its own. The guest is left in `workdir`."""
    try:
        os.chdir(workdir)
    except OSError as error:
        code = "not_found" if error.errno == errno.ENOENT else "invalid_input"
        hint = ' From workdir "/", chmod can open it.' if error.errno == errno.EACCES else ""
        raise Refusal(code, f"Cannot use {workdir} as the working directory: {error.strerror}.{hint}")
    try:
        pid = os.posix_spawn(
            "/bin/bash",
            ["bash", *arguments],
            environment,
            file_actions=streams,
            setsid=True,
            setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
        )
    except BlockingIOError:
        raise Refusal("rate_limited", "This computer is at its limit of processes. Wait, or recreate it.")
    except OSError as error:
        if error.errno == errno.E2BIG:
            raise Refusal("too_large", "The env is larger than Linux allows. Pass large values as files.")
        raise Refusal("internal", f"/bin/bash cannot start: {error.strerror}. Recreate the computer.")
    os.setpriority(os.PRIO_PROCESS, pid, _NICENESS)
    return pid
