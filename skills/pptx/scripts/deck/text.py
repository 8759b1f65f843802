"""Paragraphs: reading, writing and replacing them, and how much room they take."""

import copy
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Union

from .markup import POINTS_PER_CM, Element, element, escape, find

# A list inside a list is one level deeper.
Text = Union[str, Sequence["Text"]]


def paragraphs(text: Text, style: str = "", font: str = "<a:rPr/>") -> str:
    xml = "".join(
        f'<a:p><a:pPr lvl="{level}" {style}/><a:r>{font}<a:t>{escape(line)}</a:t></a:r></a:p>'
        for level, line in _lines([text] if isinstance(text, str) else text, 0)
    )
    return xml or "<a:p/>"


def read(parent: Element) -> str:
    return "\n".join(map(_text_of, find(parent, ".//a:p")))


def rewrite(body: Element, text: Text) -> None:
    """Each new paragraph looks like the first old one of its level."""
    old = find(body, "a:p")
    for paragraph in list(element(f"<p:txBody>{paragraphs(text)}</p:txBody>")):
        for model in [each for each in old if level_of(each) == level_of(paragraph)][:1]:
            for path in ("a:pPr", "a:r[1]/a:rPr"):
                for plain, styled in zip(find(paragraph, path), find(model, path)):
                    plain.getparent().replace(plain, copy.deepcopy(styled))
        body.append(paragraph)
    for paragraph in old:
        body.remove(paragraph)


def replace(paragraph: Element, old: str, new: str) -> int:
    """The new text takes the look of the run in which the old began."""
    pieces = find(paragraph, "a:r/a:t | a:br")
    texts = [(each.text or "") if each.tag.endswith("}t") else "\0" for each in pieces]
    owners = [n for n, text in enumerate(texts) for _ in text]
    letters = list("".join(texts))
    matches = list(re.finditer(re.escape(old), "".join(texts)))
    for match in matches:
        letters[match.start():match.end()] = [new] + [""] * (len(old) - 1)
    for n in {owners[at] for match in matches for at in range(*match.span())}:
        pieces[n].text = "".join(letter for letter, owner in zip(letters, owners) if owner == n)
    return len(matches)


def level_of(paragraph: Element) -> int:
    return int("".join(find(paragraph, "a:pPr/@lvl")) or 0)


def height(text: str, points: float, width: float) -> float:
    """An estimate in centimetres: a letter is half as wide as the font is high, and an ideograph as wide."""
    em = points / POINTS_PER_CM
    widths = (
        em * sum(1 if unicodedata.east_asian_width(letter) in "WF" else 0.5 for letter in line)
        for line in text.split("\n")
    )
    return 1.2 * em * sum(max(1, math.ceil(each / max(width, em))) for each in widths)


def _text_of(paragraph: Element) -> str:
    pieces = find(paragraph, ".//a:t | a:br")
    return "".join((each.text or "") if each.tag.endswith("}t") else "\n" for each in pieces)


def _lines(items: Sequence[Text], level: int) -> Iterator[tuple[int, str]]:
    for item in items:
        if isinstance(item, (list, tuple)):
            yield from _lines(item, min(level + 1, 8))
        else:
            yield from ((level, line) for line in str(item).splitlines() or [""])
