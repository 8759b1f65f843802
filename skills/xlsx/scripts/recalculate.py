#!/usr/bin/env python3
"""Computes a workbook's formulas with Gnumeric, and stores their results in it. All else stays."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import openpyxl
from openpyxl.utils import rows_from_range

from workbook import MAIN, Element, Workbook, set_value

_MOST_SHOWN = 20
# What Gnumeric writes for a formula that it could not parse.
_UNPARSED = "_xlfngnumeric.ERROR("


class Unsupported(Exception):
    """Any result might then be wrong, so none is stored."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workbook", type=Path)
    path = parser.parse_args().workbook
    try:
        book = Workbook(path)
        _check(book)
        results = list(_store(book, _compute(path)))
        book.calculate_on_opening()
        book.save(path)
    except Unsupported as error:
        sys.exit(f"Nothing was changed: Gnumeric cannot compute {error}. Work out what you need in Python.")
    except (OSError, ValueError) as error:
        sys.exit(f"Nothing was changed: {error}")
    errors = [f"{place}: {value}" for place, kind, value in results if kind == "e"]
    print(f"Results stored: {len(results)}. Errors: {len(errors)}.", *errors[:_MOST_SHOWN], sep="\n")
    sys.exit(1 if errors else 0)


def _check(book: Workbook) -> None:
    if book.related(book.main, "externalLink"):
        raise Unsupported("links to other workbooks")
    formulas = [each for part in book.sheets.values() for each in book.xml(part).iter(f"{MAIN}f")]
    if any(each.get("t") == "dataTable" for each in formulas):
        raise Unsupported("a what-if table")
    # IFERROR would hide an unknown function behind a likely result, so each is tried alone.
    texts = {each.text or "" for each in (*formulas, *book.root.iter(f"{MAIN}definedName"))}
    unquoted = re.sub(r"\"[^\"]*\"|'[^']*'", "", " ".join(texts))
    names = sorted(set(re.findall(r"([A-Za-z_][\w.]*)\(", unquoted)))
    probe = openpyxl.Workbook()
    for name in names:
        probe.active.append([f"={name}(1)"])
    with tempfile.NamedTemporaryFile(suffix=".xlsx") as file:
        probe.save(file.name)
        answers = _compute(Path(file.name)).cells(probe.active.title).values()
    if unknown := [name for name, cell in zip(names, answers) if cell.findtext(f"{MAIN}v") == "#NAME?"]:
        raise Unsupported(", ".join(unknown))


def _compute(path: Path) -> Workbook:
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "result.xlsx")
        command = ["ssconvert", "--recalc", "-T", "Gnumeric_Excel:xlsx2", str(path.resolve()), str(result)]
        env = {**os.environ, "LC_ALL": "C.UTF-8", "GSETTINGS_BACKEND": "memory"}
        try:
            subprocess.run(command, env=env, capture_output=True, check=True)
        except FileNotFoundError:
            raise ValueError("ssconvert is missing: sudo apt-get install gnumeric") from None
        except subprocess.CalledProcessError as error:
            raise Unsupported(f"this file: {error.stderr[-300:].decode(errors='replace')}") from None
        return Workbook(result)


def _store(book: Workbook, computed: Workbook) -> Iterator[tuple[str, str, str | None]]:
    tables = map(computed.xml, computed.related(computed.main, "sharedStrings").values())
    strings = [_text(each) for table in tables for each in table]
    for sheet in book.sheets:
        cells, results = book.cells(sheet), computed.cells(sheet) if sheet in computed.sheets else {}
        for address in _computed_addresses(cells):
            result = results.get(address)
            if result is None or _UNPARSED in result.findtext(f"{MAIN}f", ""):
                raise Unsupported(f"the formula in {sheet}!{address}")
            kind, value = result.get("t", "n"), result.findtext(f"{MAIN}v")
            if kind in ("s", "inlineStr"):
                kind, value = "str", strings[int(value)] if kind == "s" else _text(result)
            set_value(cells[address], kind, value)
            yield f"{sheet}!{address}", kind, value


def _computed_addresses(cells: dict[str, Element]) -> Iterator[str]:
    for address, cell in cells.items():
        for formula in cell.findall(f"{MAIN}f"):
            area = formula.get("ref", address) if formula.get("t") == "array" else address
            yield from (each for row in rows_from_range(area) for each in row if each in cells)


def _text(string: Element) -> str:
    return "".join(each.text or "" for each in string.iter(f"{MAIN}t"))


if __name__ == "__main__":
    main()
