#!/usr/bin/env python3
"""Sets cells and keeps all else. Standard input is JSON: {"Sheet": {"A1": value}}."""

import argparse
import copy
import json
import math
import re
import sys
from datetime import datetime
from pathlib import Path

from lxml import etree
from openpyxl.formula.translate import Translator
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils import coordinate_to_tuple
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, to_excel
from openpyxl.worksheet.cell_range import CellRange

from workbook import MAIN, Element, Workbook, set_value

_LOCAL_DATE_FORMAT = "14"
_WHOLE_SHEET = CellRange("A1:XFD1048576")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workbook", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    try:
        if arguments.output.exists():
            raise ValueError(f"{arguments.output} exists already. Choose another name, or delete it first.")
        book = Workbook(arguments.workbook)
        changes = json.loads(sys.stdin.buffer.read())
        if not isinstance(changes, dict) or not all(isinstance(each, dict) for each in changes.values()):
            raise ValueError('give JSON such as {"Sheet": {"A1": 5}}.')
        for sheet, values in changes.items():
            _edit(book, sheet, {address.upper(): value for address, value in values.items()})
        _forget_results(book)
        book.save(arguments.output)
    except (OSError, ValueError) as error:
        sys.exit(f"Nothing was written: {error}")


def _edit(book: Workbook, sheet: str, values: dict[str, object]) -> None:
    if sheet not in book.sheets:
        raise ValueError(f"there is no sheet {sheet!r}, only {list(book.sheets)}.")
    root, cells = book.xml(book.sheets[sheet]), book.cells(sheet)
    for address in values:
        _check(book, book.sheets[sheet], address)
    _unshare(cells)
    for address in sorted(values, key=coordinate_to_tuple):
        if address not in cells:
            cells[address] = _add_cell(root, cells, address)
        _write(book, cells[address], values[address])
    # Some readers stop at the size that this states.
    for size in root.findall(f"{MAIN}dimension"):
        for address in values:
            size.set("ref", CellRange(size.get("ref")).union(CellRange(address)).coord)


def _check(book: Workbook, part: str, address: str) -> None:
    if not re.fullmatch(r"[A-Z]{1,3}[1-9]\d*", address) or not CellRange(address) <= _WHOLE_SHEET:
        raise ValueError(f"{address} is not the address of one cell.")
    root, cell = book.xml(part), CellRange(address)
    for merged in (each.get("ref") for each in root.iterfind(f"{MAIN}mergeCells/*")):
        if cell <= CellRange(merged) and not merged.startswith(f"{address}:"):
            raise ValueError(f"{address} is hidden in the merged cells {merged}. Set the first of them.")
    for array in (each.get("ref") for each in root.iter(f"{MAIN}f") if each.get("t") == "array"):
        if cell < CellRange(array):
            raise ValueError(f"{address} is part of the array formula in {array}.")
    for table in map(book.xml, book.related(part, "table").values()):
        area = CellRange(table.get("ref"))
        if cell <= area and cell.min_row == area.min_row and table.get("headerRowCount") != "0":
            raise ValueError(f"{address} names a column of a table, and formulas depend on that name.")


def _unshare(cells: dict[str, Element]) -> None:
    """Excel stores a filled-down formula once, and the other cells would lose it with the first."""
    first = {}
    for address, cell in cells.items():
        for formula in cell.findall(f"{MAIN}f[@t='shared']"):
            if formula.text:
                first[formula.get("si")] = Translator(f"={formula.text}", address)
            formula.text = first[formula.get("si")].translate_formula(address)[1:]
            formula.attrib.clear()


def _add_cell(root: Element, cells: dict[str, Element], address: str) -> Element:
    """It looks like the cell above it."""
    number, column = coordinate_to_tuple(address)
    rows = root.find(f"{MAIN}sheetData")
    row = rows.find(f"*[@r='{number}']")
    if row is None:
        row = rows.makeelement(f"{MAIN}row", r=str(number))
        rows.insert(sum(int(each.get("r")) < number for each in rows), row)
    row.attrib.pop("spans", None)
    above = cells.get(f"{address.rstrip('0123456789')}{number - 1}", {}) if number > 2 else {}
    cell = row.makeelement(f"{MAIN}c", r=address, s=above.get("s", "0"))
    row.insert(sum(coordinate_to_tuple(each.get("r"))[1] < column for each in row.iter(f"{MAIN}c")), cell)
    return cell


def _write(book: Workbook, cell: Element, value: object) -> None:
    address, style = cell.get("r"), cell.get("s", "0")
    cell.clear()
    cell.attrib.update({"r": address, "s": style})
    match value:
        case None:
            pass
        case bool():
            set_value(cell, "b", str(int(value)))
        case int() | float() if math.isfinite(value):
            set_value(cell, "n", str(value))
        case str():
            cell.set("t", "inlineStr")
            text = etree.SubElement(etree.SubElement(cell, f"{MAIN}is"), f"{MAIN}t")
            text.text = value
            text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        case {"formula": str(formula)}:
            etree.SubElement(cell, f"{MAIN}f").text = formula.removeprefix("=")
        case {"date": str(date)}:
            from_1904 = book.root.xpath("*[@date1904='1' or @date1904='true']")
            days = to_excel(datetime.fromisoformat(date), MAC_EPOCH if from_1904 else WINDOWS_EPOCH)
            set_value(cell, "n", str(days))
            cell.set("s", _date_style(book, style))
        case _:
            raise ValueError(f'{address} takes a number, text, a boolean, null, {{"formula"}} or {{"date"}}.')


def _date_style(book: Workbook, style: str) -> str:
    [root] = map(book.xml, book.related(book.main, "styles").values())
    styles = root.find(f"{MAIN}cellXfs")
    own = {int(each.get("numFmtId")): each.get("formatCode") for each in root.iterfind(f"{MAIN}numFmts/*")}
    if is_date_format({**BUILTIN_FORMATS, **own}.get(int(styles[int(style)].get("numFmtId", 0)))):
        return style
    styles.append(copy.deepcopy(styles[int(style)]))
    styles[-1].attrib.update({"numFmtId": _LOCAL_DATE_FORMAT, "applyNumberFormat": "1"})
    styles.set("count", str(len(styles)))
    return str(len(styles) - 1)


def _forget_results(book: Workbook) -> None:
    """No result is better than one from before the change."""
    for part in book.sheets.values():
        for formula in list(book.xml(part).iter(f"{MAIN}f")):
            set_value(formula.getparent(), "n", None)
    book.calculate_on_opening()


if __name__ == "__main__":
    main()
