#!/usr/bin/env python3
"""Turns a CSV file, as people save it, into a workbook. Its first row is the header."""

import argparse
import codecs
import csv
import io
import re
import sys
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font

_MOST_ROWS, _MOST_COLUMNS, _MOST_LETTERS, _MOST_DIGITS = 1_048_576, 16_384, 32_767, 15


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--encoding", help="by default UTF-8, UTF-16 or Windows-1252")
    parser.add_argument("--delimiter")
    parser.add_argument("--decimal", choices=[".", ","])
    parser.add_argument("--dates", default="%Y-%m-%d", help="such as %%d/%%m/%%Y")
    arguments = parser.parse_args()
    try:
        if arguments.output.exists():
            raise ValueError(f"{arguments.output} exists already. Choose another name, or delete it first.")
        rows, delimiter = _rows(_decode(arguments.csv.read_bytes(), arguments.encoding), arguments.delimiter)
        decimal = arguments.decimal or _decimal_mark(rows, delimiter)
        print(f"{len(rows)} rows, delimiter {delimiter!r}, decimal mark {decimal!r}")
        _workbook(rows, decimal, arguments.dates).save(arguments.output)
    except (OSError, ValueError, LookupError, TypeError, csv.Error) as error:
        sys.exit(f"Nothing was written: {error}")


def _decode(content: bytes, encoding: str | None) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16")
    try:
        return content.decode(encoding or "utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError:
        return content.decode(encoding or "cp1252")


def _rows(text: str, delimiter: str | None) -> tuple[list[list[str]], str]:
    if hint := re.match(r'"?sep=(.)"?\r?\n', text):
        text, delimiter = text[hint.end():], delimiter or hint[1]

    def fit(candidate: str) -> int:
        """How many of the first rows have the commonest number of columns, if that is more than one."""
        sample = csv.reader(io.StringIO(text[:50_000], newline=""), delimiter=candidate)
        widths = [len(row) for row in sample if row]
        return max((widths.count(width) for width in set(widths) if width > 1), default=0)

    delimiter = delimiter or max("\t;,|", key=fit)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    try:
        rows = list(reader)
    except csv.Error as error:
        raise ValueError(f"a quote is out of place at or before line {reader.line_num}: {error}.") from None
    if not any(rows) or len(rows) > _MOST_ROWS or max(map(len, rows)) > _MOST_COLUMNS:
        raise ValueError(f"a sheet takes 1 to {_MOST_ROWS:,} rows, of at most {_MOST_COLUMNS:,} columns.")
    if any(len(cell) > _MOST_LETTERS for row in rows for cell in row):
        raise ValueError(f"a cell takes at most {_MOST_LETTERS:,} characters.")
    return rows, delimiter


def _decimal_mark(rows: list[list[str]], delimiter: str) -> str:
    """The one that makes numbers of more cells. Where commas are decimal, Excel saves with semicolons."""
    marks = ",." if delimiter == ";" else ".,"
    return max(marks, key=lambda mark: sum(_is_number(cell, mark) for row in rows for cell in row))


def _is_number(text: str, decimal: str) -> bool:
    """Postcodes, phone numbers and long ids are not: they would lose a zero, a plus or their last digits."""
    group = "[.' \u00a0\u202f]" if decimal == "," else "[,']"
    shape = rf"-?(0|[1-9]\d*|[1-9]\d{{0,2}}({group}\d{{3}})+)([{decimal}]\d+)?"
    digits = sum(map(str.isdigit, text.partition(decimal)[0]))
    return bool(re.fullmatch(shape, text.strip(), re.ASCII)) and digits <= _MOST_DIGITS


def _column(texts: Sequence[str], decimal: str, dates: str) -> tuple[str, Sequence[object]]:
    """A column is converted only if all of it can be."""
    if all(_is_number(text, decimal) for text in texts if text.strip()):
        plain = [re.sub(rf"[^\d{decimal}-]", "", text).replace(",", ".") for text in texts]
        return "numbers", [float(text) if text else None for text in plain]
    try:
        moments = [datetime.strptime(text.strip(), dates) if text.strip() else None for text in texts]
    except ValueError:
        return "text", [ILLEGAL_CHARACTERS_RE.sub(" ", text) or None for text in texts]
    return "dates", [each.date() if each and ":" not in dates else each for each in moments]


def _workbook(rows: list[list[str]], decimal: str, dates: str) -> Workbook:
    book = Workbook()
    sheet = book.active
    for index in range(max(map(len, rows))):
        header, *texts = [row[index] if index < len(row) else "" for row in rows]
        kind, values = _column(texts, decimal, dates)
        print(f"{header}: {kind}")
        for number, value in enumerate([ILLEGAL_CHARACTERS_RE.sub(" ", header), *values], 1):
            cell = sheet.cell(number, index + 1, value)
            if cell.data_type in ("f", "e"):
                cell.data_type, cell.quotePrefix = "s", True
        top = sheet.cell(1, index + 1)
        top.font = Font(name=top.font.name, size=top.font.size, bold=True)
        sheet.column_dimensions[top.column_letter].width = min(60, 4 + max(map(len, [header, *texts])))
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = sheet.dimensions
    return book


if __name__ == "__main__":
    main()
