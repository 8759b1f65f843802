"""Says what is installed, as JSON, without running any of it. src/packages/workshop.ts is the other side."""

import glob
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from importlib.metadata import Distribution, distributions
from typing import TypedDict

import apt_record
import apt_state
import program

_PYTHON = "python%d.%d" % sys.version_info[:2]
_DEBIAN_PYTHON = "/usr/lib/python3/dist-packages"
# In the order in which each runtime looks.
_OWN_PIP = [f"/root/.local/lib/{_PYTHON}/site-packages", f"/usr/local/lib/{_PYTHON}/dist-packages"]
_IMAGE_PIP = [f"/opt/image/lib/{_PYTHON}/dist-packages", _DEBIAN_PYTHON]
_OWN_NPM = ["/usr/local/lib/node_modules"]
_IMAGE_NPM = ["/opt/image/lib/node_modules", "/usr/share/nodejs"]
_RUNTIMES = {"python": "python3", "pip": "pip", "node": "node", "npm": "npm", "apt": "apt-get"}
_USER_PATH = os.environ["PATH"]


class Entry(TypedDict):
    name: str
    version: str
    # "own", "image", or for system packages also "dependency", "unrestored" and "broken" (half installed).
    origin: str


def pip() -> list[Entry]:
    own = _distributions(_OWN_PIP)
    return [
        Entry(name=name, version=found.version or "", origin="own" if name in own else "image")
        for name, found in {**_distributions(_IMAGE_PIP), **own}.items()
    ]


def pip_satisfies(*texts: str) -> list[bool]:
    sys.path.append(_DEBIAN_PYTHON)
    from packaging.requirements import Requirement  # type: ignore

    installed = _distributions(_OWN_PIP + _IMAGE_PIP)

    def holds(wanted: Requirement, depth: int = 0) -> bool:
        found = installed.get(_canonical(wanted.name))
        if not found or not wanted.specifier.contains(found.version, prereleases=True):
            return False
        needs = map(Requirement, found.requires or []) if wanted.extras and depth < 4 else ()
        return all(
            holds(need, depth + 1)
            for need in needs
            if need.marker and any(need.marker.evaluate({"extra": extra}) for extra in wanted.extras)
        )

    def satisfies(text: str) -> bool:
        try:
            return holds(Requirement(text))
        except ValueError:
            return False  # pip will say what is wrong with it.

    return [satisfies(text) for text in texts]


def npm() -> list[Entry]:
    found: dict[str, Entry] = {}
    for folder in _OWN_NPM + _IMAGE_NPM:
        origin = "own" if folder in _OWN_NPM else "image"
        for name in glob.glob("[!@]*", root_dir=folder) + glob.glob("@*/*", root_dir=folder):
            if version := _npm_version(f"{folder}/{name}/package.json"):
                found.setdefault(name, Entry(name=name, version=version, origin=origin))
    return list(found.values())


def system() -> list[Entry]:
    now, image, record = apt_state.packages(), apt_state.packages(apt_state.IMAGE), _record()

    def origin(name: str) -> str:
        change = record["packages"].get(name)
        added = change and change["base"] is None
        if name in image and not added and (now[name].auto or not image[name].auto):
            return "image"
        if not now[name].whole:
            return "broken"
        return "dependency" if now[name].auto else "own"

    return [
        *(Entry(name=name, version=now[name].version, origin=origin(name)) for name in now),
        *(
            Entry(name=name, version=record["packages"][name]["version"] or "", origin="unrestored")
            for name in apt_record.unrestored(record, now)
            if name not in now
        ),
    ]


def system_provides(*names: str) -> list[bool]:
    """Whether there is a command of each name, or a package that stands in for it."""
    offers = ",".join(package.provides for package in apt_state.packages().values() if package.whole)
    provided = {offer.split()[0] for offer in offers.split(",") if offer.strip()}
    return [name in provided or bool(shutil.which(name, path=_USER_PATH)) for name in names]


def kept_files() -> list[str]:
    """Those of the recorded packages that this container lacks."""
    now = apt_state.packages()
    lacking = {name: each for name, each in _record()["packages"].items() if name not in now}
    return list(apt_record.kept_files(lacking).values())


def runtimes() -> list[dict[str, str | None]]:
    return [{"name": name, "version": _version_of(command)} for name, command in _RUNTIMES.items()]


def _record() -> apt_state.Changes:
    try:
        return apt_record.read()
    except apt_record.Damaged as damage:
        raise program.Refused(str(damage))


def _version_of(command: str) -> str | None:
    if not shutil.which(command):
        return None
    # pip's own answer would load the user's packages.
    if command == "pip":
        return next((entry["version"] for entry in pip() if entry["name"] == "pip"), None)
    said = subprocess.run([command, "--version"], capture_output=True, text=True).stdout
    version = re.search(r"\d+(\.\d+)+", said)
    return version[0] if version else None


def _distributions(folders: Iterable[str]) -> dict[str, Distribution]:
    found: dict[str, Distribution] = {}
    for each in distributions(path=list(folders)):
        try:
            found.setdefault(_canonical(each.name), each)
        except (OSError, ValueError, TypeError, KeyError):
            continue  # What an interrupted install left.
    return found


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _npm_version(manifest: str) -> str:
    try:
        with open(manifest, encoding="utf-8-sig") as file:
            return str(json.load(file)["version"])
    except (OSError, ValueError, TypeError, KeyError):
        return ""


def main(question: str, *words: str) -> None:
    known: list[Callable[..., object]]
    known = [pip, pip_satisfies, npm, system, system_provides, kept_files, runtimes]
    answer = next(each for each in known if each.__name__ == question)
    print(json.dumps(answer(*words)))


program.run(lambda: main(*sys.argv[1:]))
