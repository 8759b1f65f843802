#!/usr/bin/env python3
"""Lists a PDF form's fields. Given OUTPUT, fills them from a JSON object on standard input."""

import argparse
import json
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pypdf import PdfWriter
from pypdf.generic import NameObject, TextStringObject

import document

_RADIO, _PUSH_BUTTON, _FREE_CHOICE = 1 << 15, 1 << 16, 1 << 18


@dataclass
class Field:
    kind: str
    page: int
    box: list[int]
    label: str
    value: str
    max_length: int | None
    options: list[str] = field(default_factory=list)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("form", type=Path)
    parser.add_argument("output", type=Path, nargs="?")
    arguments = parser.parse_args()
    pdf = document.load(arguments.form)
    fields = _fields(pdf)
    if not fields:
        sys.exit("This PDF has no fields that can be filled here. Write on its pages instead.")
    if not arguments.output:
        for name, each in fields.items():
            facts = {key: value for key, value in asdict(each).items() if value}
            print(json.dumps({"name": name, **facts}, ensure_ascii=False))
        return
    try:
        given = dict(json.loads(sys.stdin.buffer.read()))
        values = {name: _checked(name, value, fields) for name, value in given.items()}
    except (ValueError, TypeError) as error:
        sys.exit(f"Nothing was written. Give a JSON object of fields and values: {error}")
    _fill(pdf, values, fields)
    document.save(pdf, arguments.output)
    for name, value in values.items():
        if fields[name].kind == "text" and value.encode("cp1252", "replace").decode("cp1252") != value:
            print(f"Warning: the form's font may lack letters of {name}. Look at its page.", file=sys.stderr)


def _fields(pdf: PdfWriter) -> dict[str, Field]:
    fields: dict[str, Field] = {}
    for page, name, lineage in _widgets(pdf):
        entries = {key: each[key] for each in reversed(lineage) for key in each}
        flags = entries.get("/Ff", 0)
        button = "radio" if flags & _RADIO else "checkbox"
        choice = "text" if flags & _FREE_CHOICE else "choice"
        kind = {"/Tx": "text", "/Btn": button, "/Ch": choice}.get(entries.get("/FT", ""))
        if not kind or flags & _PUSH_BUTTON:
            continue
        box = [round(each.get_object()) for each in entries["/Rect"]]
        value = str(entries.get("/V", ""))
        found = Field(kind, page, box, str(entries.get("/TU", "")), value, entries.get("/MaxLen"))
        found = fields.setdefault(name, found)
        if kind == button:
            found.value = value.removeprefix("/")
            found.options += [state[1:] for state in _states(lineage[0]) if state != "/Off"]
        else:
            options = [each.get_object() for each in entries.get("/Opt", [])]
            found.options = [str(each[0] if isinstance(each, list) else each) for each in options]
    return fields


def _checked(name: str, value: object, fields: dict[str, Field]) -> str:
    if name not in fields:
        raise ValueError(f"there is no field {name!r}. Run this with no output to list them.")
    found = fields[name]
    if found.kind == "checkbox" and isinstance(value, bool):
        return found.options[0] if value and found.options else "Off"
    text = "" if value is None else str(value)
    if found.kind != "text" and text not in found.options:
        raise ValueError(f"{name} takes one of {found.options}.")
    if found.max_length and len(text) > found.max_length:
        raise ValueError(f"{name} takes at most {found.max_length} characters.")
    return text


def _fill(pdf: PdfWriter, values: dict[str, str], fields: dict[str, Field]) -> None:
    texts = {name: value for name, value in values.items() if fields[name].kind in ("text", "choice")}
    pdf.update_page_form_field_values(None, texts, auto_regenerate=True)
    for _, name, lineage in _widgets(pdf):
        if name not in values:
            continue
        value = TextStringObject(values[name]) if name in texts else NameObject(f"/{values[name]}")
        next(each for each in lineage if "/T" in each)[NameObject("/V")] = value
        if name not in texts:
            lineage[0][NameObject("/AS")] = value if value in _states(lineage[0]) else NameObject("/Off")
    # Acrobat would show this second copy of the form, which still has the old values.
    pdf.root_object["/AcroForm"].pop("/XFA", None)


def _widgets(pdf: PdfWriter) -> list[tuple[int, str, list[Any]]]:
    """Each box on a page: the page's number, the field's full name, and the box with its ancestors."""
    widgets = []
    for number, page in enumerate(pdf.pages, 1):
        for annotation in page.annotations or []:
            lineage = [annotation.get_object()]
            while "/Parent" in lineage[-1] and len(lineage) < 50:
                lineage.append(lineage[-1]["/Parent"])
            name = ".".join(each["/T"] for each in reversed(lineage) if "/T" in each)
            if name and lineage[0].get("/Subtype") == "/Widget":
                widgets.append((number, name, lineage))
    return widgets


def _states(widget: Any) -> list[str]:
    return list(widget["/AP"]["/N"]) if "/AP" in widget and "/N" in widget["/AP"] else []


if __name__ == "__main__":
    main()
