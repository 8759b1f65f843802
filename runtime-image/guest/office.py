"""The text of Word, Excel, PowerPoint and OpenDocument files, a line at a time."""

import zipfile
import zlib
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element, ParseError

import office_open
import office_sheets
from office_package import Package, attribute, cells_line, children, name_of
from program import Refused

_DAMAGE = (zipfile.BadZipFile, zlib.error, ParseError, EOFError, LookupError, ValueError, RuntimeError)
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Settings, text that was deleted or moved away, and second copies that are kept for older programs.
_UNSEEN = {"pPr", "rPr", "del", "moveFrom", "Fallback"}
_ASIDES = ("header", "footer", "footnotes", "endnotes", "comments")


def lines(source: IO[bytes]) -> Iterator[str]:
    try:
        package = Package(source)
        main = next(iter(package.related("", "officeDocument").values()), "")
        kind = package.root_name(main) if main else ""
        if kind == "document":
            yield from _document(package, main)
        elif kind == "workbook":
            yield from office_sheets.lines(package, main)
        elif kind == "presentation":
            yield from _presentation(package, main)
        elif package.has("content.xml"):
            yield from office_open.lines(package)
        else:
            raise Refused("it holds no document, workbook or slides. Unzip it in the shell.")
    except MemoryError:
        raise Refused("it needs too much memory to read. Take out the part that you need in the shell.")
    except _DAMAGE:
        raise Refused("it is damaged or cut short. Ask for another copy.")


def _document(package: Package, main: str) -> Iterator[str]:
    yield from _blocks(package, main)
    for aside in _ASIDES:
        parts = package.related(main, aside).values()
        found = [line for part in parts for line in _blocks(package, part) if line.strip()]
        if found:
            yield f"[{aside.capitalize()}]"
            yield from dict.fromkeys(found)


def _presentation(package: Package, main: str) -> Iterator[str]:
    slides = package.related(main, "slide")
    for number, listed in enumerate(package.elements(main, "sldId"), 1):
        slide = slides[attribute(listed, "id", prefixed=True)]
        yield f"[Slide {number}]"
        yield from filter(None, _blocks(package, slide))
        for part in package.related(slide, "notesSlide").values():
            # A page of notes repeats the number of its slide.
            notes = [line for line in _blocks(package, part) if line not in ("", str(number))]
            if notes:
                yield "[Notes]"
                yield from notes


def _blocks(package: Package, part: str) -> Iterator[str]:
    """Word and PowerPoint name their paragraphs, rows and cells alike."""
    for block in package.elements(part, "p", "tr", "Fallback"):
        if name_of(block) == "tr":
            yield cells_line([_text(cell).strip() for cell in children(block, "tc")])
        elif name_of(block) == "p":
            yield _prefix(block) + _text(block).removesuffix("\n")


def _prefix(paragraph: Element) -> str:
    """Headings and lists as in Markdown."""
    for setting in (each for settings in children(paragraph, "pPr") for each in settings):
        style = attribute(setting, "val") if name_of(setting) == "pStyle" else ""
        if style.startswith("Heading") and style[7:] in tuple("123456789"):
            return "#" * int(style[7:]) + " "
        if name_of(setting) == "numPr" or style.startswith(("ListBullet", "ListNumber")):
            return "- "
    return ""


def _text(element: Element) -> str:
    name = name_of(element)
    if name in _UNSEEN:
        return ""
    if name == "t":
        return element.text or ""
    return _CHARACTERS.get(name, "") + "".join(map(_text, element)) + ("\n" if name == "p" else "")
