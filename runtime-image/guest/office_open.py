"""OpenDocument text, spreadsheets and slides, which all keep their content in one part."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from office_package import Package, attribute, cells_line, name_of

# A sheet's empty remainder is stored as one cell or row that repeats up to a million times.
_COLUMNS = 16384
_ROWS = 1 << 20
_CHARACTERS = {"tab": "\t", "line-break": "\n"}
_PARAGRAPHS = ("p", "h")


def lines(package: Package) -> Iterator[str]:
    is_workbook = False
    slide = 0
    blocks = (*_PARAGRAPHS, "table-row", "tracked-changes")
    for element in package.elements("content.xml", *blocks, starts=("spreadsheet", "table", "page")):
        name = name_of(element)
        if name == "spreadsheet":
            is_workbook = True
        elif name == "table" and is_workbook:
            yield f"[Sheet: {attribute(element, 'name')}]"
        elif name == "page":
            slide += 1
            yield f"[Slide {slide}]"
        elif name == "table-row" and (line := cells_line(_cells(element))):
            yield from (line for _ in range(_count(element, "number-rows-repeated", _ROWS)))
        elif name == "h":
            yield f"{'#' * _count(element, 'outline-level', 9)} {_text(element)}"
        elif name == "p":
            yield _text(element)


def _cells(row: Element) -> list[str]:
    cells: list[str] = []
    for cell in row:
        text = " ".join(_text(each) for each in cell if name_of(each) != "annotation")
        # A date is shown as its author's locale has it, which a reader could take for another day.
        value = attribute(cell, "date-value") or text
        cells += [value] * _count(cell, "number-columns-repeated", _COLUMNS - len(cells))
    return cells


def _text(element: Element) -> str:
    name = name_of(element)
    if name == "s":
        return " " * _count(element, "c", 1000)
    if name == "binary-data":
        return ""
    inner = (" " * (name_of(child) in _PARAGRAPHS) + _text(child) + (child.tail or "") for child in element)
    return _CHARACTERS.get(name, "") + (element.text or "") + "".join(inner)


def _count(element: Element, name: str, most: int) -> int:
    return min(int(attribute(element, name) or 1), most)
