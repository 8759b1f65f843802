"""What the scripts that hold a secret have in common. They run only in a short-lived container."""

import ctypes
import json
import os
import stat
import subprocess
import sys
import tempfile
from typing import Any

import program

_PR_SET_DUMPABLE = 4
_PATH = "/opt/image/bin:/usr/bin:/bin"
_KEPT = ("LANG", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")


def take_order() -> dict[str, Any]:
    """Afterwards the secret is in this process's memory alone, which no path under /proc opens."""
    ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
    order: dict[str, Any] = json.load(sys.stdin)
    if stat.S_ISREG(os.fstat(0).st_mode):
        os.ftruncate(0, 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return order


def clean_environment() -> dict[str, str]:
    """With an empty home, and nothing of the workspace's on the PATH."""
    kept = {name: os.environ[name] for name in _KEPT if name in os.environ}
    return {**kept, "HOME": tempfile.mkdtemp(), "PATH": _PATH, "TERM": "dumb", "PAGER": "cat"}


def require(path: str, package: str) -> str:
    if not os.access(path, os.X_OK):
        raise program.Refused(
            f"Berth's image has no {path}, and what you install yourself is never given a secret. "
            f"An admin can add {package} to the setting extra_apt."
        )
    return path


def own_git_directory(git: str, env: dict[str, str], object_format: str = "sha1") -> dict[str, str]:
    """Makes an empty repository, and gives the environment in which git looks at no other."""
    # Under a name that no link in the workspace can know in advance.
    place = tempfile.mkdtemp()
    env = {**env, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull, "GIT_TERMINAL_PROMPT": "0"}
    init = [git, "init", "--quiet", "--template=", f"--object-format={object_format}", place]
    subprocess.run(init, env=env, cwd="/", check=True)
    return {**env, "GIT_DIR": f"{place}/.git", "GIT_WORK_TREE": place}
