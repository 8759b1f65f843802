"""An Office file is a ZIP archive of XML parts. Each is read as a stream, to cost little memory."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import IO
from urllib.parse import unquote
from xml.etree.ElementTree import Element, iterparse

from program import Refused

# zipfile stops at the size that a part declares, so this holds for an archive that lies, too.
_PART_BYTES = 1 << 30


class Package:
    def __init__(self, source: IO[bytes]) -> None:
        self._archive = zipfile.ZipFile(source)
        self._parts = {part.filename.replace("\\", "/").lower(): part for part in self._archive.infolist()}

    def has(self, part: str) -> bool:
        return part.lower() in self._parts

    def root_name(self, part: str) -> str:
        with self._open(part) as stream:
            return name_of(next(iterparse(stream, ("start",)))[1])

    def related(self, part: str, kind: str) -> dict[str, str]:
        """The parts of one kind that a part refers to, by the id of the reference."""
        folder, name = posixpath.split(part)
        index = posixpath.join(folder, "_rels", f"{name}.rels")
        return {
            each.get("Id", ""): posixpath.normpath(
                posixpath.join("/", folder, unquote(each.get("Target", "")))
            ).lstrip("/")
            for each in (self.elements(index, "Relationship") if self.has(index) else ())
            if each.get("Type", "").endswith(f"/{kind}")
        }

    def elements(self, part: str, *names: str, starts: tuple[str, ...] = ()) -> Iterator[Element]:
        """The outermost elements with these names, each once it is whole; those in `starts` as they begin."""
        around: list[Element] = []
        wanted: Element | None = None
        with self._open(part) as stream:
            for event, element in iterparse(stream, ("start", "end")):
                if wanted is not None and element is not wanted:
                    continue
                if event == "start":
                    if name_of(element) in names:
                        wanted = element
                        continue
                    if name_of(element) in starts:
                        yield element
                    around.append(element)
                    continue
                if wanted is None:
                    around.pop()
                else:
                    yield element
                    wanted = None
                if around:
                    around[-1].remove(element)

    def _open(self, part: str) -> IO[bytes]:
        found = self._parts[part.lower()]
        if found.file_size > _PART_BYTES:
            raise Refused("it unpacks to over 1 GiB. Take out the part that you need in the shell.")
        return self._archive.open(found)


def name_of(element: Element) -> str:
    """With no namespace, since strict and transitional files use different ones for the same things."""
    return element.tag.rpartition("}")[2]


def children(element: Element, name: str) -> Iterator[Element]:
    return (child for child in element if name_of(child) == name)


def attribute(element: Element, name: str, prefixed: bool = False) -> str:
    for key, value in element.attrib.items():
        if key.endswith(f"}}{name}") or (key == name and not prefixed):
            return value
    return ""


def cells_line(cells: list[str]) -> str:
    """One row on one line, with a tab between cells."""
    return "\t".join(re.sub(r"[\t\r\n]+", " ", cell) for cell in cells).rstrip("\t")
