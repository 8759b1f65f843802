"""Reads which system packages and apt sources a computer has, and how they differ from its image's."""

import base64
import os
import re
import stat
from collections.abc import Iterator
from typing import NamedTuple, TypedDict

# site/make-installs-last.sh copies the files that are read here to this folder.
IMAGE = "/var/lib/berth/image"

_SETTINGS = (
    "/etc/apt/auth.conf.d", "/etc/apt/keyrings", "/etc/apt/preferences", "/etc/apt/preferences.d",
    "/etc/apt/sources.list", "/etc/apt/sources.list.d", "/etc/apt/trusted.gpg", "/etc/apt/trusted.gpg.d",
    "/usr/share/keyrings", "/var/lib/dpkg/arch",
)
_SETTING_BYTES = 1 << 20
_FIELD = re.compile(r"^(Package|Status|Architecture|Version|Provides|Auto-Installed): *(.*)$", re.M)


class Package(NamedTuple):
    version: str
    architecture: str
    # False while it is only unpacked, or after its maintainer script has failed.
    whole: bool
    auto: bool
    hold: bool
    provides: str


class PackageChange(TypedDict):
    # None for one of the image's that was removed.
    version: str | None
    architecture: str
    auto: bool
    hold: bool
    # The version that the image had at the time.
    base: str | None


class FileChange(TypedDict):
    # In base64. None for one of the image's that was deleted.
    content: str | None
    mode: int
    base: str | None


class Changes(TypedDict):
    packages: dict[str, PackageChange]
    files: dict[str, FileChange]


def packages(root: str = "") -> dict[str, Package]:
    """By name, with the architecture after a colon if it is a foreign one."""
    entries = list(_paragraphs(f"{root}/var/lib/dpkg/status"))
    native = next(entry["Architecture"] for entry in entries if entry["Package"] == "dpkg")

    def key(entry: dict[str, str]) -> str:
        name, architecture = entry["Package"], entry.get("Architecture", "all")
        return name if architecture in ("all", native) else f"{name}:{architecture}"

    marks = _paragraphs(f"{root}/var/lib/apt/extended_states")
    automatic = {key(mark) for mark in marks if mark.get("Auto-Installed") == "1"}
    found = {}
    for entry in entries:
        selection, _, state = entry["Status"].split()
        if state not in ("not-installed", "config-files"):
            found[key(entry)] = Package(
                version=entry.get("Version", ""),
                architecture=entry.get("Architecture", "all"),
                whole=state == "installed" or state.startswith("triggers-"),
                auto=key(entry) in automatic,
                hold=selection == "hold",
                provides=entry.get("Provides", ""),
            )
    return found


def package_changes(now: dict[str, Package]) -> dict[str, PackageChange]:
    image = packages(IMAGE)
    changes: dict[str, PackageChange] = {}
    for name in sorted(now.keys() | image.keys()):
        has, had = now.get(name), image.get(name)
        if has != had and (not has or has.whole):
            known = has or image[name]
            changes[name] = PackageChange(
                version=has.version if has else None,
                architecture=known.architecture,
                auto=known.auto,
                hold=known.hold,
                base=had.version if had else None,
            )
    return changes


def file_changes() -> dict[str, FileChange]:
    now, image = settings(), settings(IMAGE)
    return {
        path: FileChange(
            content=now.get(path),
            mode=stat.S_IMODE(os.stat(path).st_mode) if path in now else 0,
            base=image.get(path),
        )
        for path in sorted(now.keys() | image.keys())
        if now.get(path) != image.get(path)
    }


def settings(root: str = "") -> dict[str, str]:
    """The content of apt's sources, keys and pins, by path."""
    found = {}
    for place in (root + each for each in _SETTINGS):
        for path in [f"{place}/{name}" for name in os.listdir(place)] if os.path.isdir(place) else [place]:
            if os.path.isfile(path) and not os.path.islink(path) and os.path.getsize(path) <= _SETTING_BYTES:
                with open(path, "rb") as file:
                    found[path.removeprefix(root)] = base64.b64encode(file.read()).decode()
    return found


def _paragraphs(path: str) -> Iterator[dict[str, str]]:
    if os.path.exists(path):
        with open(path, errors="replace") as file:
            yield from filter(None, (dict(_FIELD.findall(text)) for text in file.read().split("\n\n")))
