"""For the scripts that the daemon runs as the user's commands. src/runtime/programs.ts is the other side."""

import os
import shutil
import signal
import sys
from collections.abc import Callable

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


def require(name: str, package: str) -> str:
    found = shutil.which(name, path=_PATH)
    if not found:
        raise Refused(
            f"this computer has no {name}, which that needs. Run sudo apt-get install {package}, then retry."
        )
    return found
