"""A layout's placeholders, and what a slide's shapes inherit from it and from its master."""

from .markup import EMU_PER_CM, Box, Element, escape, find
from .package import Package

_MARGINAL = ("dt", "ftr", "hdr", "sldNum")


class Layout:
    def __init__(self, package: Package, part: str) -> None:
        self.part = part
        self.root = package.xml(part)
        self.name = "".join(find(self.root, "p:cSld/@name"))
        self._master = package.xml(package.first(part, "slideMaster"))

    def places(self) -> list[Element]:
        """The placeholders that take content, the title first."""
        shapes = [each for each in _placeholders(self.root) if kind_of(each) not in _MARGINAL]
        return sorted(shapes, key=lambda each: (kind_of(each) != "title", _index_of(each)))

    def box(self, shape: Element) -> Box | None:
        for each in self._lineage(shape):
            for frame in find(each, "(*/a:xfrm | p:xfrm)[a:off and a:ext]"):
                numbers = (find(frame, f"*/@{name}")[0] for name in ("x", "y", "cx", "cy"))
                return Box(*(int(number) / EMU_PER_CM for number in numbers))
        return None

    def points(self, shape: Element, level: int) -> float:
        size = f"a:lvl{level + 1}pPr/a:defRPr/@sz"
        style = {"title": "title", "": "other"}.get(kind_of(shape), "body")
        sizes = [found for each in self._lineage(shape) for found in find(each, f"*/a:lstStyle/{size}")]
        return int([*sizes, *find(self._master, f"p:txStyles/p:{style}Style/{size}"), 1800][0]) / 100

    def namesakes(self, shape: Element) -> list[Element]:
        """The placeholders that a shape may stand for: several where LibreOffice left their numbers out."""
        same = [each for each in _placeholders(self.root) if _index_of(each) == _index_of(shape)]
        return sorted(same, key=lambda each: kind_of(each) != kind_of(shape))

    def _lineage(self, shape: Element) -> list[Element]:
        if not kind_of(shape):
            return [shape]
        kind = kind_of(shape) if kind_of(shape) in ("title", *_MARGINAL) else "body"
        in_master = [each for each in _placeholders(self._master) if kind_of(each) == kind]
        return [shape, *self.namesakes(shape), *in_master]


def kind_of(shape: Element) -> str:
    """Empty for a shape that is no placeholder."""
    kinds = [str(each.get("type", "obj")) for each in find(shape, "*/p:nvPr/p:ph")]
    return "".join(kinds).replace("ctrTitle", "title")


def role_of(shape: Element) -> str:
    """The attributes with which a slide's shape takes this placeholder."""
    attributes = find(shape, "*/p:nvPr/p:ph")[0].items()
    return " ".join(f'{name}="{escape(value)}"' for name, value in attributes if name != "hasCustomPrompt")


def name_of(shape: Element) -> str:
    return "".join(find(shape, "*/p:cNvPr/@name"))


def _placeholders(root: Element) -> list[Element]:
    return find(root, "p:cSld/p:spTree/*[*/p:nvPr/p:ph]")


def _index_of(shape: Element) -> int:
    return int("".join(find(shape, "*/p:nvPr/p:ph/@idx")) or 0)
