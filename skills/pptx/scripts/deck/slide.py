"""One slide: its shapes and its notes."""

import copy
from collections.abc import Iterator

from . import text
from .blank import add_part, notes_master, slide_image
from .chart import Chart
from .content import Picture, Spot, Table
from .layout import Layout, kind_of, name_of, role_of
from .markup import RECTANGLE, Box, Element, element, find, placeholder, shape_tree
from .package import Package

Content = text.Text | Picture | Table | Chart
_NOTES = "//p:sp[p:nvSpPr/p:nvPr/p:ph/@type='body']/p:txBody"


class Slide:
    def __init__(self, package: Package, part: str) -> None:
        self.part = part
        self.root = package.xml(part)
        self.layout = Layout(package, package.first(part, "slideLayout"))
        self._package = package

    def add(self, content: Content, box: Box, points: int = 18) -> None:
        """Puts something outside the placeholders. `points` is the size of text."""
        if min(box.width, box.height) <= 0:
            raise ValueError("A box needs a width and a height above 0.")
        if isinstance(content, (Picture, Table, Chart)):
            return self._append(content.xml(Spot(self._package, self.part, self._next_id(), "", box)))
        lines = text.paragraphs(content, font=f'<a:rPr sz="{round(points * 100)}"/>')
        self._append(
            f'<p:sp><p:nvSpPr><p:cNvPr id="{self._next_id()}" name="Text"/><p:cNvSpPr txBox="1"/><p:nvPr/>'
            f"</p:nvSpPr><p:spPr>{box.xml()}{RECTANGLE}</p:spPr>"
            f'<p:txBody><a:bodyPr wrap="square"/>{lines}</p:txBody></p:sp>'
        )

    def fill(self, place: Element, content: Content) -> None:
        """Puts something in one of the layout's placeholders."""
        number, role, box = self._next_id(), role_of(place), self.layout.box(place)
        if not isinstance(content, (Picture, Table, Chart)):
            body = f"<a:bodyPr/>{text.paragraphs(content)}"
            own_box = box if len(self.layout.namesakes(place)) > 1 else None
            return self._append(placeholder(number, name_of(place), role, own_box, body))
        if not box:
            raise ValueError(f"{name_of(place)} has no position in its layout. Use slide.add with a Box.")
        fits = kind_of(place) in ("obj", {Picture: "pic", Table: "tbl", Chart: "chart"}[type(content)])
        self._append(content.xml(Spot(self._package, self.part, number, f"<p:ph {role}/>" * fits, box)))

    def show_number(self) -> None:
        for shape in find(self.layout.root, "//p:sp[p:nvSpPr/p:nvPr/p:ph/@type='sldNum']"):
            self._append(placeholder(self._next_id(), name_of(shape), role_of(shape)))
            [paragraph] = find(self._shapes()[-1], "p:txBody/a:p")
            paragraph.extend(map(copy.deepcopy, find(shape, ".//a:fld")))

    def shape(self, number: int) -> Element:
        """By the id that the outline shows."""
        for shape in self._shapes():
            if _id_of(shape) == number:
                return shape
        raise ValueError(f"This slide has no shape {number}. It has: {[*map(_id_of, self._shapes())]}.")

    def set_text(self, number: int, content: text.Text) -> None:
        bodies = find(self.shape(number), "p:txBody")
        if not bodies:
            raise ValueError(f"Shape {number} holds no text of its own. For a table, use deck.replace.")
        text.rewrite(bodies[0], content)

    def remove(self, number: int) -> None:
        shape = self.shape(number)
        if find(self.root, f"p:timing//*[@spid='{number}']"):
            raise ValueError(f"Shape {number} is animated, and the file would break without it.")
        shape.getparent().remove(shape)

    @property
    def notes(self) -> str:
        part = self._package.first(self.part, "notesSlide")
        return "".join(map(text.read, find(self._package.xml(part), _NOTES))) if part else ""

    @notes.setter
    def notes(self, content: str) -> None:
        root = self._package.xml(self._package.first(self.part, "notesSlide") or self._add_notes())
        if not find(root, _NOTES):
            _insert(root, placeholder(_next_id(root), "Notes", 'type="body" idx="1"'))
        text.rewrite(find(root, _NOTES)[0], content)

    def outline(self) -> Iterator[str]:
        for shape in self._shapes():
            box = ", ".join(f"{each:.1f}" for each in self.layout.box(shape) or ())
            yield f"  shape {_id_of(shape)} {name_of(shape)!r} Box({box}) {text.read(shape)!r}"
        if self.notes:
            yield f"  notes {self.notes!r}"

    def overflows(self, slide_width: float, slide_height: float) -> Iterator[str]:
        for shape in find(self.root, "p:cSld/p:spTree/*[*/p:cNvPr]"):
            if not (box := self.layout.box(shape)):
                continue
            needed = sum(self._height(shape, each, box) for each in find(shape, "p:txBody/a:p"))
            if box.left + box.width > slide_width + 0.1 or box.top + box.height > slide_height + 0.1:
                yield f"{name_of(shape)} runs off the slide"
            elif needed > box.height + 0.5:
                yield f"the text of {name_of(shape)} is probably too long"

    def _height(self, shape: Element, paragraph: Element, box: Box) -> float:
        level = text.level_of(paragraph)
        sizes = [int(each) / 100 for each in find(paragraph, "a:r/a:rPr/@sz")]
        points = max(sizes, default=self.layout.points(shape, level))
        return 0.25 + text.height("".join(find(paragraph, ".//a:t/text()")), points, box.width - 1 - level)

    def _add_notes(self) -> str:
        xml = f"<p:notes><p:cSld>{shape_tree(slide_image())}</p:cSld></p:notes>"
        part = add_part(self._package, "notesSlide", xml)
        self._package.relate(part, "notesMaster", notes_master(self._package))
        self._package.relate(part, "slide", self.part)
        self._package.relate(self.part, "notesSlide", part)
        return part

    def _shapes(self) -> list[Element]:
        return find(self.root, "p:cSld/p:spTree//*[*/p:cNvPr]")

    def _next_id(self) -> int:
        return _next_id(self.root)

    def _append(self, xml: str) -> None:
        _insert(self.root, xml)


def _insert(root: Element, xml: str) -> None:
    find(root, "p:cSld/p:spTree/*[not(self::p:extLst)]")[-1].addnext(element(xml))


def _next_id(root: Element) -> int:
    return 1 + max(map(int, find(root, "//p:cNvPr/@id")))


def _id_of(shape: Element) -> int:
    return int(find(shape, "*/p:cNvPr/@id")[0])
