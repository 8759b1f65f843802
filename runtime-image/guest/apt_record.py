"""The record of a user's system packages, and the .deb files that are kept with it.

An entry leaves the record only when this container had it and no longer does. So a restore that failed,
was cut short or was skipped forgets nothing.
"""

import fcntl
import io
import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, TypeVar

import apt_state
from apt_state import Changes, Package, PackageChange
from install_paths import ANSWERS, DEBS, RECORD, RECORD_LOCK, RESTORED, SEEN

_DEBCONF = "/var/cache/debconf/config.dat"
_Change = TypeVar("_Change")


class Damaged(Exception):
    """The record is not what Berth wrote."""


def read(path: str = RECORD) -> Changes:
    try:
        with open(path) as file:
            found = json.load(file)
        changes = Changes(packages=found.get("packages", {}), files=found.get("files", {}))
        if all(each.keys() == PackageChange.__required_keys__ for each in changes["packages"].values()):
            return changes
    except FileNotFoundError:
        return Changes(packages={}, files={})
    except (ValueError, AttributeError):
        pass
    raise Damaged(f"{path} is damaged. Recreate the computer, which sets it aside.")


def update(*, sweep: bool, forget: tuple[str, ...] = ()) -> None:
    """Brings the record in line with this container. `sweep` also erases the files that nothing needs."""
    with _locked():
        began = time.time()
        old, seen, now = read(), read(SEEN), apt_state.packages()
        here = Changes(packages=apt_state.package_changes(now), files=apt_state.file_changes())
        # One that is half installed keeps the entry that it had, until that is settled.
        halfway = {name: was for name, was in seen["packages"].items() if name in now and not now[name].whole}
        here["packages"].update(halfway)
        new = Changes(
            packages=_merge(old["packages"], seen["packages"], here["packages"]),
            files=_merge(old["files"], seen["files"], here["files"]),
        )
        for name in forget:
            new["packages"].pop(name, None)
        if not os.path.exists(RESTORED):
            # Halfway through a restore, versions and marks are not yet the user's.
            new["packages"].update(old["packages"])
        elif not unrestored(new, now):
            new["packages"] = _without_leftovers(new["packages"], here["packages"])
            _keep_answers(new)

        if new != old:
            _save(new)
        write(SEEN, io.BytesIO(json.dumps(here).encode()))
        os.utime(SEEN, (began, began))
        if sweep:
            _sweep(new, now)


def is_wanted(change: PackageChange) -> bool:
    """Asked for by the user, and not as a dependency."""
    return change["version"] is not None and not change["auto"]


def unrestored(record: Changes, now: dict[str, Package]) -> list[str]:
    whole = {name for name, package in now.items() if package.whole}
    return [name for name, change in record["packages"].items() if is_wanted(change) and name not in whole]


def kept_files(changes: dict[str, PackageChange]) -> dict[str, str]:
    paths = {name: deb_path(name, each["version"], each["architecture"]) for name, each in changes.items()}
    return {name: path for name, path in paths.items() if os.path.exists(path)}


def deb_path(name: str, version: str | None, architecture: str) -> str:
    # apt reads a colon as the start of an architecture, and unescapes a percent sign.
    file = f"{name.partition(':')[0]}_{version}_{architecture}.deb"
    return f"{DEBS}/{file.replace(':', '_').replace('/', '_')}"


def write(path: str, source: BinaryIO, mode: int = 0o644) -> None:
    """All or nothing, also across a power cut."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    try:
        with open(f"{path}.new", "wb") as file:
            os.fchmod(file.fileno(), mode)
            shutil.copyfileobj(source, file)
            file.flush()
            os.fsync(file.fileno())
        os.rename(f"{path}.new", path)
    finally:
        if os.path.exists(f"{path}.new"):
            os.unlink(f"{path}.new")


def _merge(old: dict[str, _Change], seen: dict[str, _Change], here: dict[str, _Change]) -> dict[str, _Change]:
    return {**{name: change for name, change in old.items() if name not in seen}, **here}


def _without_leftovers(
    record: dict[str, PackageChange], here: dict[str, PackageChange]
) -> dict[str, PackageChange]:
    """Drops dependencies that nothing brought back, and upgrades that the image has overtaken."""
    return {
        name: change
        for name, change in record.items()
        if name in here or change["version"] is None or (is_wanted(change) and change["base"] is None)
    }


def _save(record: Changes) -> None:
    if record["packages"] or record["files"]:
        write(RECORD, io.BytesIO(json.dumps(record, indent=1).encode()))
    else:
        os.unlink(RECORD)


def _keep_answers(record: Changes) -> None:
    """A package may refuse to install without them, as when it asks about a licence."""
    if record["packages"] and os.path.exists(_DEBCONF):
        with open(_DEBCONF, "rb") as answers:
            write(ANSWERS, answers)


def _sweep(record: Changes, now: dict[str, Package]) -> None:
    needed = set(kept_files(record["packages"]).values())
    needed |= {deb_path(name, has.version, has.architecture) for name, has in now.items() if not has.whole}
    for name in os.listdir(DEBS) if os.path.isdir(DEBS) else ():
        if f"{DEBS}/{name}" not in needed:
            os.unlink(f"{DEBS}/{name}")


@contextmanager
def _locked() -> Iterator[None]:
    with open(RECORD_LOCK, "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
