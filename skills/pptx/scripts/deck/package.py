"""The ZIP of parts and relations that a presentation is."""

import itertools
import os
import posixpath
import shutil
import zipfile
from pathlib import Path
from urllib.parse import unquote

from lxml import etree

from .markup import NAMESPACES, SCHEMAS, Element

_TYPES = "[Content_Types].xml"
_PARSER = etree.XMLParser(resolve_entities=False)
OFFICE = "application/vnd.openxmlformats-officedocument"


class Package:
    def __init__(self, path: str | Path | None = None) -> None:
        self._parts: dict[str, bytes | Element] = {}
        if path is None:
            self._parts[_TYPES] = (
                f'<Types xmlns="{SCHEMAS}/package/2006/content-types">'
                '<Default Extension="xml" ContentType="application/xml"/><Default Extension="rels" '
                'ContentType="application/vnd.openxmlformats-package.relationships+xml"/></Types>'
            ).encode()
            return
        try:
            with zipfile.ZipFile(path) as archive:
                self._parts = {name: archive.read(name) for name in archive.namelist()}
        except zipfile.BadZipFile:
            raise ValueError(f"{path} is an old .ppt, locked or damaged. Ask for a plain .pptx.") from None

    def xml(self, part: str) -> Element:
        """Changes to the result are saved."""
        if isinstance(self._parts[part], bytes):
            self._parts[part] = etree.fromstring(self._parts[part], _PARSER)
        return self._parts[part]

    def add(self, pattern: str, content_type: str, content: bytes | Element) -> str:
        """Gives the name of the new part: `pattern` with the first free number for its braces."""
        part = next(name for n in itertools.count(1) if (name := pattern.format(n)) not in self._parts)
        self._parts[part] = content
        _append(self.xml(_TYPES), "Override", PartName=f"/{part}", ContentType=content_type)
        return part

    def retype(self, old: str, new: str) -> None:
        for entry in self.xml(_TYPES):
            entry.set("ContentType", entry.get("ContentType").replace(old, new))

    def relate(self, part: str, kind: str, target: str) -> str:
        """Gives the id by which `part` names `target`. The part "" is the package itself."""
        empty = f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships"/>'
        self._parts.setdefault(_relations_of(part), empty.encode())
        relations = self.xml(_relations_of(part))
        taken = {each.get("Id") for each in relations}
        name = next(name for n in itertools.count(1) if (name := f"rId{n}") not in taken)
        relative = posixpath.relpath(f"/{target}", posixpath.dirname(f"/{part}"))
        _append(relations, "Relationship", Id=name, Type=f"{NAMESPACES['r']}/{kind}", Target=relative)
        return name

    def related(self, part: str, kind: str = "") -> dict[str, str]:
        """The parts that `part` names, by their ids."""
        if _relations_of(part) not in self._parts:
            return {}
        folder = posixpath.dirname(f"/{part}")
        targets = {
            each.get("Id"): posixpath.normpath(posixpath.join(folder, each.get("Target")))[1:]
            for each in self.xml(_relations_of(part))
            if each.get("TargetMode") != "External" and kind in ("", each.get("Type").rpartition("/")[2])
        }
        return {name: each if each in self._parts else unquote(each) for name, each in targets.items()}

    def first(self, part: str, kind: str) -> str:
        return next(iter(self.related(part, kind).values()), "")

    def remove(self, target: str) -> None:
        """Also removes whatever points to it, and all that only it used, such as its pictures and notes."""
        before = self._reachable()
        for part in before:
            for name in [name for name, each in self.related(part).items() if each == target]:
                pointers = self.xml(part).xpath("//*[@r:id=$name]", name=name, namespaces=NAMESPACES)
                for each in pointers + self.xml(_relations_of(part)).xpath("*[@Id=$name]", name=name):
                    each.getparent().remove(each)
        for part in before - self._reachable():
            self._parts.pop(part, None)
            self._parts.pop(_relations_of(part), None)
            for entry in self.xml(_TYPES).xpath("*[@PartName=$name]", name=f"/{part}"):
                entry.getparent().remove(entry)

    def save(self, path: str | Path) -> None:
        target = Path(path).resolve()
        draft = target.with_name(f".{os.getpid()}.pptx")
        try:
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, content in self._parts.items():
                    if not isinstance(content, bytes):
                        content = etree.tostring(content, encoding="UTF-8", standalone=True)
                    archive.writestr(name, content)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

    def _reachable(self) -> set[str]:
        seen: set[str] = set()
        waiting = {""}
        while waiting:
            seen |= waiting
            waiting = {target for part in waiting for target in self.related(part).values()} - seen
        return seen


def _relations_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def _append(parent: Element, name: str, **attributes: str) -> None:
    etree.SubElement(parent, etree.QName(parent.nsmap.get(None), name), attributes)
