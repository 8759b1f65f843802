"""For the scripts that the daemon runs as the user's commands. src/runtime/programs.ts is the other side."""

import contextlib
import os
import shutil
import signal
import sys
from collections.abc import Callable, Iterator
from typing import IO

_REFUSED = 3
# Not the user's own PATH, where a program of the same name may do something else.
_PATH = "/usr/sbin:/usr/bin"


class Refused(Exception):
    """An expected failure. The message is a clause that ends with the next move."""


def run(main: Callable[[], None]) -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.environ["PATH"] = _PATH
    try:
        main()
    except Refused as refusal:
        print(refusal, file=sys.stderr)
        sys.exit(_REFUSED)


@contextlib.contextmanager
def spooled_input() -> Iterator[IO[bytes]]:
    """Standard input as a file, for formats read from their end. It has no name, and goes with us."""
    import tempfile  # Here, since it is slow to load and most scripts do without.

    with tempfile.TemporaryFile() as source:
        try:
            shutil.copyfileobj(sys.stdin.buffer, source)
            source.seek(0)
        except OSError:
            raise Refused("the container's /tmp has no room for it. Free some space, then retry.")
        yield source


def require(name: str, package: str) -> str:
    found = shutil.which(name, path=_PATH)
    if not found:
        raise Refused(
            f"this computer has no {name}, which that needs. Run sudo apt-get install {package}, then retry."
        )
    return found
