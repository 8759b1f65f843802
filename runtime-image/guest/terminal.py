"""An interactive bash on a pseudo-terminal. src/runtime/terminals/terminal.ts is the other side."""

import fcntl
import os
import signal
import struct
import termios

import jobs
import restore
import shell
import tree
import watchdog
from agent import AsAgent
from channel import STDOUT, Call, Operation, Refusal, Result
from loop import Task, Until
from pipes import Reader, Writer

# The first byte of each piece of input. In one stream, a resize keeps its place among the keys.
_KEYS, _RESIZE, _REPAINT = range(3)
# As prelude.sh does. Not a login shell, since /etc/profile would replace the PATH that commands have.
_START = 'ulimit -R "$0"; echo 1000 > /proc/self/oom_score_adj; exec bash -i'
_IUTF8 = 0o40000
_HANG_UP_SECONDS = 2
# More than a pseudo-terminal holds, in reads of 4 KiB.
_LAST_READS = 32


async def terminal(call: Call, workdir: str, variables: dict[str, str], cols: int, rows: int) -> Result:
    """Its first output is the shell's pid, in four bytes. Cancelling it hangs up."""
    await Until(lambda: not restore.holds_commands)
    watchdog.check()
    master, pid = _spawn(workdir, variables, cols, rows)
    exit_codes: list[int] = []
    jobs.on_exit[pid] = exit_codes.append
    call.output(STDOUT, pid.to_bytes(4))
    screen = Reader(os.dup(master), lambda data: call.output(STDOUT, data))
    keyboard = Writer(os.dup(master))
    tasks = Task(call.pace(screen)), Task(_obey(call, master, keyboard))
    Call.terminals += 1
    try:
        await Until(lambda: exit_codes)
        for _ in range(_LAST_READS):
            screen.read()
        return {"exit_code": exit_codes[0] if exit_codes[0] >= 0 else 128 - exit_codes[0]}
    finally:
        Call.terminals -= 1
        for task in tasks:
            task.cancel()
        screen.close()
        keyboard.close()
        os.close(master)
        Task(_see_out(pid, exit_codes))


def _spawn(workdir: str, variables: dict[str, str], cols: int, rows: int) -> tuple[int, int]:
    environment = {**shell.ACCOUNT, "TERM": "xterm-256color", "COLORTERM": "truecolor", **variables}
    with AsAgent():
        try:
            master, slave = os.openpty()
        except OSError as error:
            raise Refusal("rate_limited", f"No terminal can be opened: {error.strerror}. Close some.")
        try:
            termios.tcsetwinsize(master, (rows, cols))
            modes = termios.tcgetattr(slave)
            modes[0] |= _IUTF8
            termios.tcsetattr(slave, termios.TCSANOW, modes)
            # Opened by name in the new session, which makes it the controlling terminal.
            streams: shell.FileActions = [
                (os.POSIX_SPAWN_OPEN, 0, os.ttyname(slave), os.O_RDWR, 0),
                (os.POSIX_SPAWN_DUP2, 0, 1),
                (os.POSIX_SPAWN_DUP2, 0, 2),
            ]
            return master, shell.spawn(["-c", _START, str(tree.new_mark())], workdir, environment, streams)
        except BaseException:
            os.close(master)
            raise
        finally:
            os.close(slave)
            os.chdir("/")


async def _obey(call: Call, master: int, keyboard: Writer) -> None:
    while (piece := await call.input()) is not None:
        if piece[0] == _KEYS:
            keyboard.write(piece[1:])
            if keyboard.pending:
                await Until(lambda: not keyboard.pending)
            continue
        try:
            if piece[0] == _RESIZE:
                fcntl.ioctl(master, termios.TIOCSWINSZ, _window(piece))
            elif piece[0] == _REPAINT and (group := os.tcgetpgrp(master)) > 0:
                os.killpg(group, signal.SIGWINCH)
        except OSError:
            pass  # The program in the foreground has just ended.


def _window(piece: bytes) -> bytes:
    return struct.pack("4H", *struct.unpack(">xHH", piece), 0, 0)


async def _see_out(pid: int, exit_codes: list[int]) -> None:
    """As after ssh, what was started with nohup or under tmux lives on. The shell itself may not."""
    if not await Until(lambda: exit_codes, _HANG_UP_SECONDS):
        try:
            os.kill(pid, signal.SIGKILL)
        except OSError:
            pass


OPERATIONS: dict[str, Operation] = {"terminal": terminal}
