"""Feeds the record of system packages, as root. site/berth-hook and src/packages/system.ts call it."""

import errno
import fcntl
import os
import re
import struct
import subprocess
import sys
from collections.abc import Iterator

import apt_record
from install_paths import DEBS, RESTORED

_FLOCK = struct.Struct("hhqqi4x")
_MAGIC = b"!<arch>\ndebian-binary"


def keep(dpkg_pid: str) -> None:
    """Copies the files that dpkg is about to unpack, since apt or the user may delete them afterwards."""
    for path in _archives_of(dpkg_pid):
        shown = subprocess.run(
            ["/usr/bin/dpkg-deb", "--show", "--showformat=${Package} ${Version} ${Architecture}", path],
            stdin=subprocess.DEVNULL, capture_output=True, text=True,
        )
        words = shown.stdout.split()
        if shown.returncode == 0 and len(words) == 3:  # Otherwise dpkg is about to refuse it.
            with open(path, "rb") as source:
                apt_record.write(apt_record.deb_path(*words), source)


def record() -> None:
    apt_record.update(sweep=os.path.exists(RESTORED))


def catch_up() -> None:
    """Erases nothing, since an install beside this one may just have kept its files."""
    if not _is_apt_at_work():
        apt_record.update(sweep=False)


def forget(*names: str) -> None:
    apt_record.update(sweep=not _is_apt_at_work(), forget=names)


def _archives_of(pid: str) -> Iterator[str]:
    """dpkg tells a hook nothing of them, so they come from its command line."""
    with open(f"/proc/{pid}/cmdline") as file:
        words = file.read().split("\0")[1:]
    recursive = any(re.fullmatch(r"--recursive|-\w*R\w*", word) for word in words)
    for word in filter(None, words):
        paths = [word]
        if recursive and os.path.isdir(word):
            paths = [f"{folder}/{name}" for folder, _, names in os.walk(word) for name in names]
        for path in (os.path.realpath(each) for each in paths):
            if os.path.isfile(path) and os.path.dirname(path) != DEBS and _is_archive(path):
                yield path


def _is_archive(path: str) -> bool:
    with open(path, "rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def _is_apt_at_work() -> bool:
    """Asks without taking the lock, which would make an apt that starts now fail."""
    with open("/var/lib/dpkg/lock-frontend", "a") as lock:
        answer = fcntl.fcntl(lock, fcntl.F_GETLK, _FLOCK.pack(fcntl.F_WRLCK, 0, 0, 0, 0))
    return bool(_FLOCK.unpack(answer)[0] != fcntl.F_UNLCK)


def main(verb: str, *words: str) -> None:
    os.umask(0o022)
    try:
        if verb == "keep":
            keep(*words)
        elif verb == "forget":
            forget(*words)
        else:
            {"record": record, "catch-up": catch_up}[verb]()
    except (OSError, apt_record.Damaged) as error:
        print(f"Berth could not save this change, so it may not outlast a recreate: {error}", file=sys.stderr)
        is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
        sys.exit(errno.ENOSPC if is_full else 1)


main(*sys.argv[1:])
