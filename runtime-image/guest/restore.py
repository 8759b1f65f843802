"""Starts the restore of a new container's system packages, and lets commands wait for it.

It runs here and not in a reconcile, so the daemon never waits for it, and ending the container ends it.
"""

import json
import os
import sys

import config
from install_paths import CERTIFICATES, LIBRARIES, LOG, RECORD, RESTORED
from loop import Task, Until
from pipes import Reader

_SCRIPT = os.path.join(os.path.dirname(__file__), "apt_restore.py")
_ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin", "DEBIAN_FRONTEND": "noninteractive", "LANG": "C.UTF-8"}

running = False
holds_commands = False
_untold: object = None


def start() -> None:
    if os.statvfs("/").f_flag & os.ST_RDONLY and os.path.exists(RECORD):
        _tell("sealed")
    # Where either is read-only, as for a viewer, nothing could be installed.
    if os.path.exists(RESTORED) or not (os.access("/usr/local", os.W_OK) and os.access("/", os.W_OK)):
        return
    try:
        if _has_work():
            Task(_follow(_spawn()))
        else:
            open(RESTORED, "w").close()
    except OSError:
        _tell("failed")


def take_outcome() -> object:
    """What the user has yet to be told, for the next reply."""
    global _untold
    taken, _untold = _untold, None
    return taken


def _has_work() -> bool:
    has_libraries = any(".so" in name for name in _names(LIBRARIES))
    return os.path.exists(RECORD) or has_libraries or bool(_names(CERTIFICATES))


def _names(folder: str) -> list[str]:
    return os.listdir(folder) if os.path.isdir(folder) else []


def _spawn() -> int:
    reading, writing = os.pipe()
    try:
        os.posix_spawn(
            sys.executable,
            [sys.executable, "-ESBs", "-Xutf8", _SCRIPT, str(config.RESTORE_SECONDS)],
            _ENVIRONMENT,
            file_actions=[
                (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
                (os.POSIX_SPAWN_DUP2, writing, 1),
                (os.POSIX_SPAWN_OPEN, 2, LOG, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644),
            ],
            setsid=True,
        )
    finally:
        os.close(writing)
    return reading


async def _follow(fd: int) -> None:
    global running, holds_commands, _untold
    printed = bytearray()
    output = Reader(fd, printed.extend)
    running = holds_commands = True
    in_time = await Until(lambda: not output.open, config.RESTORE_WAIT_SECONDS)
    holds_commands = False
    if not in_time:
        _tell("slow")
        await Until(lambda: not output.open)
    running = False
    try:
        _untold = json.loads(printed)
    except ValueError:
        _tell("failed")


def _tell(state: str) -> None:
    global _untold
    _untold = {"state": state, "names": []}
