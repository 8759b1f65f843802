"""The XML that every part has in common."""

import html
import re
from typing import Any, NamedTuple

from lxml import etree

Element = Any  # lxml ships no types.

SCHEMAS = "http://schemas.openxmlformats.org"
NAMESPACES = {
    "a": f"{SCHEMAS}/drawingml/2006/main",
    "c": f"{SCHEMAS}/drawingml/2006/chart",
    "p": f"{SCHEMAS}/presentationml/2006/main",
    "r": f"{SCHEMAS}/officeDocument/2006/relationships",
}
RELATION_ID = f"{{{NAMESPACES['r']}}}id"
EMU_PER_CM = 360_000
POINTS_PER_CM = 72 / 2.54
RECTANGLE = '<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>'
_NO_TEXT = "<a:bodyPr/><a:p/>"


class Box(NamedTuple):
    """In centimetres, from the top left corner of the slide."""

    left: float
    top: float
    width: float
    height: float

    def xml(self, tag: str = "a:xfrm") -> str:
        x, y, width, height = (round(each * EMU_PER_CM) for each in self)
        return f'<{tag}><a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/></{tag}>'


def element(xml: str) -> Element:
    """Parses XML whose prefixes are those of NAMESPACES."""
    declarations = "".join(f' xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    return etree.fromstring(re.sub(r"^<[\w:]+", lambda tag: tag[0] + declarations, xml))


def find(parent: Element, path: str) -> list[Element]:
    return list(parent.xpath(path, namespaces=NAMESPACES))


def escape(text: object) -> str:
    return html.escape(re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", " ", str(text)))


def shape_tree(shapes: str = "") -> str:
    group = '<p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>'
    return f"<p:spTree>{group}{shapes}</p:spTree>"


def placeholder(number: int, name: str, role: str, box: Box | None = None, body: str = _NO_TEXT) -> str:
    """`role` is the attributes of p:ph, by which a shape finds the one that it inherits from."""
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="{number}" name="{escape(name)}"/>'
        f'<p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr><p:nvPr><p:ph {role}/></p:nvPr></p:nvSpPr>'
        f"<p:spPr>{box.xml() + RECTANGLE if box else ''}</p:spPr>"
        f"{body and f'<p:txBody>{body}</p:txBody>'}</p:sp>"
    )
