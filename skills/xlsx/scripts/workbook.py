"""A workbook as its own XML, for changes that must leave all the rest as it was."""

import os
import posixpath
import shutil
import zipfile
from pathlib import Path
from typing import Any

from lxml import etree
from openpyxl.utils import coordinate_to_tuple, get_column_letter

Element = Any  # lxml ships no types.

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")


class Workbook:
    def __init__(self, path: Path) -> None:
        self._trees: dict[str, Element] = {}
        try:
            with zipfile.ZipFile(path) as archive:
                self.parts = {name: archive.read(name) for name in archive.namelist()}
            [self.main] = self.related("", "officeDocument").values()
            self.root = self.xml(self.main)
        except (zipfile.BadZipFile, ValueError, KeyError, etree.XMLSyntaxError):
            self.root = None
        if self.root is None or self.root.tag != f"{MAIN}workbook":
            raise ValueError(f"{path} is locked, damaged or no .xlsx. ssconvert converts .xls and .ods.")
        parts = self.related(self.main, "worksheet")
        self.sheets: dict[str, str] = {
            each.get("name"): parts[each.get(_ID)]
            for each in self.root.iter(f"{MAIN}sheet")
            if each.get(_ID) in parts
        }

    def xml(self, part: str) -> Element:
        """Changes to the result are saved."""
        if part not in self._trees:
            self._trees[part] = _parse(self.parts[part])
        return self._trees[part]

    def related(self, part: str, kind: str) -> dict[str, str]:
        folder = posixpath.dirname(f"/{part}")
        return {
            each.get("Id"): posixpath.normpath(posixpath.join(folder, each.get("Target")))[1:]
            for each in _parse(self.parts.get(_relations_of(part), b"<none/>"))
            if each.get("Type").endswith(f"/{kind}")
        }

    def cells(self, sheet: str) -> dict[str, Element]:
        """By address. A file may leave addresses out, so this writes them in."""
        cells = {}
        number = 0
        for row in self.xml(self.sheets[sheet]).iterfind(f"{MAIN}sheetData/{MAIN}row"):
            number, column = int(row.get("r", number + 1)), 0
            row.set("r", str(number))
            for cell in row.iterfind(f"{MAIN}c"):
                column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
                cell.set("r", f"{get_column_letter(column)}{number}")
                cells[cell.get("r")] = cell
        return cells

    def calculate_on_opening(self) -> None:
        if self.root.find(f"{MAIN}calcPr") is None:
            before = [each for each in self.root if each.tag in [MAIN + tag for tag in _BEFORE_CALCULATION]]
            before[-1].addnext(self.root.makeelement(f"{MAIN}calcPr"))
        self.root.find(f"{MAIN}calcPr").set("fullCalcOnLoad", "1")
        # Excel rebuilds this list of formulas, but calls the file damaged if it is out of date.
        for name, part in self.related(self.main, "calcChain").items():
            self.parts.pop(part, None)
            listed = self.xml("[Content_Types].xml").xpath("*[@PartName=$name]", name=f"/{part}")
            for each in listed + self.xml(_relations_of(self.main)).xpath("*[@Id=$name]", name=name):
                each.getparent().remove(each)

    def save(self, path: Path) -> None:
        target = path.resolve()
        draft = target.with_name(f".{os.getpid()}.xlsx")
        try:
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, content in self.parts.items():
                    if name in self._trees:
                        content = etree.tostring(self._trees[name], encoding="UTF-8", standalone=True)
                    archive.writestr(name, content)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def set_value(cell: Element, kind: str, value: str | None) -> None:
    """Keeps the cell's formula, if it has one."""
    for old in cell.findall(f"{MAIN}v") + cell.findall(f"{MAIN}is"):
        cell.remove(old)
    cell.set("t", kind)
    if value is not None:
        etree.SubElement(cell, f"{MAIN}v").text = value


def _parse(content: bytes) -> Element:
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False))


def _relations_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")
