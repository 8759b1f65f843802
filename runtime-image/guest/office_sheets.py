"""An Excel workbook as rows of values. A row with a gap before it is marked with its number."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from xml.etree.ElementTree import Element

from office_package import Package, attribute, cells_line, children, name_of

_COLUMNS = 16384
# The built-in number formats that change what a number means, each as a code of the same kind.
_BUILT_IN = {
    **dict.fromkeys((9, 10), "0%"),
    **dict.fromkeys((14, 15, 16, 17, 22, *range(27, 32), 36, *range(50, 59)), "ymd"),
    **dict.fromkeys((18, 19, 20, 21, 32, 33, 45, 47), "hs"),
    46: "[h]",
}


def lines(package: Package, main: str) -> Iterator[str]:
    values = _Values(package, main)
    parts = package.related(main, "worksheet")
    for sheet in package.elements(main, "sheet"):
        part = parts.get(attribute(sheet, "id", prefixed=True))
        if not part:
            continue  # A sheet that holds only a chart.
        hidden = "" if sheet.get("state", "visible") == "visible" else " (hidden)"
        yield f"[Sheet: {sheet.get('name')}{hidden}]"
        number = shown = 0
        for row in package.elements(part, "row"):
            number = int(row.get("r", number + 1))
            if line := cells_line(_cells(row, values)):
                if number != shown + 1:
                    yield f"[Row {number}]"
                shown = number
                yield line


def _cells(row: Element, values: "_Values") -> list[str]:
    cells: list[str] = []
    for cell in children(row, "c"):
        column = 0
        for letter in cell.get("r", "").rstrip("0123456789")[:3].upper():
            column = column * 26 + ord(letter) - ord("A") + 1
        cells += [""] * (min(column, _COLUMNS) - 1 - len(cells))
        cells.append(values.of(cell))
    return cells


class _Values:
    def __init__(self, package: Package, main: str) -> None:
        tables = package.related(main, "sharedStrings").values()
        self._strings = [_string(each) for part in tables for each in package.elements(part, "si")]
        styles = package.related(main, "styles").values()
        self._formats = [code for part in styles for code in _codes(package, part)]
        settings = package.elements(main, "workbookPr")
        self._from_1904 = any(each.get("date1904") in ("1", "true") for each in settings)

    def of(self, cell: Element) -> str:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            return "".join(map(_string, children(cell, "is")))
        value = "".join(each.text or "" for each in children(cell, "v"))
        if not value:
            # A workbook that a script wrote has formulas, but no results until Excel has opened it.
            return "".join(f"={each.text}" for each in children(cell, "f") if each.text and kind != "str")
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "TRUE" if value in ("1", "true") else "FALSE"
        if kind != "n":
            return value
        style = int(cell.get("s", 0))
        try:
            return self._number(float(value), self._formats[style] if style < len(self._formats) else "")
        except (ValueError, OverflowError):
            return value

    def _number(self, number: float, code: str) -> str:
        if "%" in code:
            return f"{number * 100:.15g}%"
        if re.fullmatch(r"0{2,}", code) and number.is_integer():
            return f"{int(number):0{len(code)}}"
        if number < 0 or not re.search("[ymdhs]", code):
            return str(int(number)) if number.is_integer() and abs(number) < 1e18 else f"{number:.15g}"
        seconds = round(number * 86400)
        if "[" in code or (number < 1 and not re.search("[yd]", code)):
            return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        # Excel counts a 29 February 1900 that never was.
        epoch = datetime(1904, 1, 1) if self._from_1904 else datetime(1899, 12, 30 if number >= 61 else 31)
        return (epoch + timedelta(seconds=seconds)).isoformat(" ").removesuffix(" 00:00:00")


def _codes(package: Package, part: str) -> Iterator[str]:
    """For each style, its number format without the text, colours and locales in it."""
    codes = dict(_BUILT_IN)
    for group in package.elements(part, "numFmts", "cellXfs"):
        for each in group:
            number = int(each.get("numFmtId", 0))
            if name_of(each) == "numFmt":
                code = each.get("formatCode", "").lower()
                codes[number] = re.sub(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\[\]]*\]|general', "", code)
            else:
                yield codes.get(number, "")


def _string(item: Element) -> str:
    """Plain or in runs, but without the guides to pronunciation that may follow."""
    runs = [item, *children(item, "r")]
    text = "".join(each.text or "" for run in runs for each in children(run, "t"))
    return re.sub(r"_x(00[0-9A-Fa-f]{2})_", lambda escape: chr(int(escape[1], 16)), text)
