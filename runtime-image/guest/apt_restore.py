"""Gives a new container its user's system packages back, as root. restore.py starts it.

Argument: the seconds that it may take. It prints what went wrong as JSON, and logs to standard error.
"""

import base64
import fcntl
import io
import json
import os
import signal
import subprocess
import sys
import time

import apt_record
import apt_state
from apt_state import FileChange, PackageChange
from install_paths import ANSWERS, CERTIFICATES, LIBRARIES, RECORD, RESTORE_LOCK, RESTORED

# Were their removal repeated, a recreate could no longer mend the computer.
_VITAL = {"apt", "bash", "python3", "sudo"}
_APT = ["apt-get", "-oDpkg::Use-Pty=0", "-oDPkg::Lock::Timeout=60", "-oAPT::Cmd::Pattern-Only=true"]
_INSTALL = [*_APT, "install", "--no-install-recommends", "--allow-downgrades", "--allow-change-held-packages"]
# With its sources, apt would rather download a file than use the same one from the disk.
_OFFLINE = [
    "-oDir::Etc::SourceList=/dev/null", "-oDir::Etc::SourceParts=/dev/null",
    "-oDir::Cache::pkgcache=", "-oDir::Cache::srcpkgcache=",
]
_TIDY_SECONDS = 60
_MOST_NAMES = 20

_deadline = time.monotonic() + float(sys.argv[1])


def main() -> None:
    os.nice(10)
    with open("/proc/self/oom_score_adj", "w") as score:
        score.write("1000")
    # An earlier guest's restore may still be at work.
    with open(RESTORE_LOCK, "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        print(json.dumps(_restore()))


def _restore() -> dict[str, object]:
    _register_local_files()
    try:
        record = apt_record.read()
    except apt_record.Damaged:
        os.rename(RECORD, f"{RECORD}.damaged")
        open(RESTORED, "w").close()
        return {"state": "damaged", "names": []}

    if os.path.exists(ANSWERS):
        os.environ["DEBCONF_DB_FALLBACK"] = f"File{{{ANSWERS}}}"
    _restore_files(record["files"])
    _clear_half_installed()
    _install(record["packages"])
    stuck = _remove(record["packages"])
    _mark(record["packages"])
    open(RESTORED, "w").close()
    apt_record.update(sweep=True)
    failed = apt_record.unrestored(record, apt_state.packages()) + stuck
    return {"state": "failed" if failed else "done", "names": [name[:100] for name in failed[:_MOST_NAMES]]}


def _register_local_files() -> None:
    """These files last, but the indexes that make them count are on the container's own disk."""
    if os.path.isdir(LIBRARIES) and any(".so" in name for name in os.listdir(LIBRARIES)):
        _run("ldconfig")
    if os.path.isdir(CERTIFICATES) and os.listdir(CERTIFICATES):
        _run("update-ca-certificates")


def _restore_files(files: dict[str, FileChange]) -> None:
    now = apt_state.settings()
    for path, change in files.items():
        # Where a new image has changed the file too, as with Debian's own keys, the image's is the newer.
        if now.get(path) not in (None, change["base"]):
            continue
        if change["content"] is not None:
            apt_record.write(path, io.BytesIO(base64.b64decode(change["content"])), change["mode"])
        elif path in now:
            os.unlink(path)


def _install(record: dict[str, PackageChange]) -> None:
    """All at once from the kept files. Failing that one at a time, so that a bad package costs no other."""
    files = apt_record.kept_files(_due(record))
    removed = {name for name, change in record.items() if change["version"] is None}
    offered = [f"--with-source={path}" for path in files.values()]

    def lacking() -> list[str]:
        return [name for name, change in _due(record).items() if apt_record.is_wanted(change)]

    if files:
        _try(removed, *_OFFLINE, *files.values())
    for name in lacking():
        if name in files and len(files) > 1:
            _try(removed, *_OFFLINE, *offered, files[name])
    if lacking():
        _run(*_APT, "-oAcquire::Retries=0", "update")
    for name in lacking():
        # The version that the user had, with newer dependencies. Else whichever fits this image.
        if not (name in files and _try(removed, *offered, files[name])):
            _try(removed, *offered, "--", name)


def _due(record: dict[str, PackageChange]) -> dict[str, PackageChange]:
    now, image = apt_state.packages(), apt_state.packages(apt_state.IMAGE)
    due = {}
    for name, change in record.items():
        version, has = change["version"], now.get(name)
        if version is None or (has and has.version == version):
            continue
        is_old_image = name in image and has and has.version == change["base"]
        if has and not is_old_image and not change["hold"] and _is_newer(has.version, version):
            continue
        due[name] = change
    return due


def _is_newer(one: str, other: str) -> bool:
    return subprocess.run(["dpkg", "--compare-versions", one, "gt", other]).returncode == 0


def _try(removed: set[str], *words: str) -> bool:
    """To make room, apt may remove what the user had removed, and nothing else of the image's."""
    may_remove = bool(removed) and _would_remove(words) <= removed
    if _run(*_INSTALL, *([] if may_remove else ["--no-remove"]), *words):
        return True
    _clear_half_installed()
    return False


def _would_remove(words: tuple[str, ...]) -> set[str]:
    plan = subprocess.run([*_INSTALL, "--simulate", *words], capture_output=True, text=True).stdout
    return {line.split()[1] for line in plan.splitlines() if line.startswith("Remv ")}


def _clear_half_installed() -> None:
    """One such package would make every later apt-get fail."""
    def halfway() -> list[str]:
        return [name for name, package in apt_state.packages().items() if not package.whole]

    if os.listdir("/var/lib/dpkg/updates") or halfway():
        _run("dpkg", "--force-confdef", "--force-confold", "--configure", "--pending", seconds=_TIDY_SECONDS)
    image = apt_state.packages(apt_state.IMAGE)
    if broken := [name for name in halfway() if name not in image]:
        _run("dpkg", "--remove", "--force-remove-reinstreq", "--", *broken, seconds=_TIDY_SECONDS)


def _remove(record: dict[str, PackageChange]) -> list[str]:
    """With dpkg, which refuses where apt would also remove what a new image needs them for. Gives those."""
    def present() -> list[str]:
        removable = apt_state.packages().keys() - _VITAL
        return [name for name, change in record.items() if change["version"] is None and name in removable]

    if names := present():
        _run("dpkg", "--remove", "--", *names)
    return present()


def _mark(record: dict[str, PackageChange]) -> None:
    now = apt_state.packages()
    present = {name: change for name, change in record.items() if change["version"] and name in now}
    marks = {
        "auto": [name for name, change in present.items() if change["auto"] and not now[name].auto],
        "manual": [name for name, change in present.items() if not change["auto"] and now[name].auto],
        "hold": [name for name, change in present.items() if change["hold"] and not now[name].hold],
    }
    for mark, names in marks.items():
        if names:
            _run("apt-mark", *_OFFLINE, mark, "--", *names, seconds=_TIDY_SECONDS)


def _run(*command: str, seconds: float | None = None) -> bool:
    seconds = seconds or _deadline - time.monotonic()
    if seconds <= 0:
        return False
    print("+", *(word for word in command if not word.startswith(("-o", "--with-source"))), file=sys.stderr)
    child = subprocess.Popen(command, stdout=sys.stderr, start_new_session=True)
    try:
        return child.wait(seconds) == 0
    except subprocess.TimeoutExpired:
        print("That took too long, and was ended.", file=sys.stderr)
        os.killpg(child.pid, signal.SIGKILL)
        child.wait()
        return False


main()
