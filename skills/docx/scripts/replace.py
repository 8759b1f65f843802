#!/usr/bin/env python3
"""Replaces text in a Word file, keeping its look. Standard input is a JSON object of old and new texts."""

import argparse
import io
import json
import re
import sys
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

from lxml import etree

Element = Any  # lxml ships no types.

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_STORY = re.compile(r"word/(document|header|footer|footnotes|endnotes)\d*\.xml")
_SIGNS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
# Word swaps these in as one types, and nobody can tell them apart in a request.
_PLAIN = str.maketrans("\u00a0\u202f‘’“”", "  ''\"\"")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("document", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    try:
        changes = _changes()
        content, counts = _edit(arguments.document, changes)
        if missing := [old for old in changes if not counts[old]]:
            raise ValueError(f"not found within a paragraph: {missing}. Copy the text from read_file.")
        with arguments.output.open("xb") as file:
            file.write(content)
    except FileExistsError:
        sys.exit(f"{arguments.output} exists already. Choose another name, or delete it first.")
    except (zipfile.BadZipFile, etree.XMLSyntaxError):
        sys.exit(f"{arguments.document} is an old .doc, locked or damaged. Ask for a plain .docx.")
    except (OSError, ValueError) as error:
        sys.exit(f"Nothing was written: {error}")
    print(json.dumps(counts, ensure_ascii=False))


def _changes() -> dict[str, str]:
    given = json.loads(sys.stdin.buffer.read())
    if not isinstance(given, dict) or not given or "" in given:
        raise ValueError('give a JSON object such as {"old": "new"}.')
    return {old.translate(_PLAIN): "" if new is None else str(new) for old, new in given.items()}


def _edit(path: Path, changes: dict[str, str]) -> tuple[bytes, Counter[str]]:
    # One pass, so that new text is never taken for old.
    pattern = re.compile("|".join(map(re.escape, sorted(changes, key=len, reverse=True))))
    counts: Counter[str] = Counter()
    result = io.BytesIO()
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            content = source.read(name)
            if _STORY.fullmatch(name):
                root = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
                paragraphs = list(root.iter(f"{_W}p"))
                found = [old for each in paragraphs for old in _replace(each, pattern, changes)]
                counts.update(found)
                content = etree.tostring(root, encoding="UTF-8", standalone=True) if found else content
            target.writestr(name, content)
    return result.getvalue(), counts


def _replace(paragraph: Element, pattern: re.Pattern[str], changes: dict[str, str]) -> list[str]:
    """Word splits a sentence into runs at will. New text joins the run in which the old began."""
    pieces = [
        piece
        for piece in paragraph.iter(f"{_W}t", *_SIGNS)
        if piece.getparent().tag == f"{_W}r"
        and next(piece.iterancestors(f"{_W}p", f"{_W}del", f"{_W}moveFrom")) is paragraph
    ]
    texts = [_SIGNS.get(piece.tag) or piece.text or "" for piece in pieces]
    owners = [n for n, text in enumerate(texts) for _ in text]
    letters = list("".join(texts))
    matches = list(pattern.finditer("".join(texts).translate(_PLAIN)))
    touched = set()
    for match in matches:
        start, end, new = _differing(match, changes[match[0]])
        letters[start:end] = [new] + [""] * (end - start - 1)
        touched.update(owners[start:end])
    for n in touched:
        _write(pieces[n], "".join(letter for letter, owner in zip(letters, owners) if owner == n))
    return [match[0] for match in matches]


def _differing(match: re.Match[str], new: str) -> tuple[int, int, str]:
    """Leaves out the words that both begin or end with, so that those keep their own look."""
    start, end = match.span()
    before, after = (re.findall(r"\w+|\W", text) for text in (match[0], new))
    while len(before) > 1 and after and before[0] == after[0].translate(_PLAIN):
        start += len(before.pop(0))
        after.pop(0)
    while len(before) > 1 and after and before[-1] == after[-1].translate(_PLAIN):
        end -= len(before.pop())
        after.pop()
    return start, end, "".join(after)


def _write(piece: Element, text: str) -> None:
    for part in filter(None, re.split(r"([\t\n])", text.replace("\r\n", "\n"))):
        tag = {"\t": "tab", "\n": "br"}.get(part, "t")
        new = piece.makeelement(_W + tag)
        if tag == "t":
            new.text = part
            new.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        piece.addprevious(new)
    piece.getparent().remove(piece)


if __name__ == "__main__":
    main()
