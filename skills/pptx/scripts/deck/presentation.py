"""A whole deck, and the order of its slides."""

import sys
from pathlib import Path

from . import text
from .blank import add_part, blank
from .layout import Layout, kind_of, name_of
from .markup import EMU_PER_CM, RELATION_ID, Element, element, find, shape_tree
from .package import Package
from .slide import Content, Slide

_SECTIONS = "p:extLst//*[local-name()='section']/*[local-name()='sldIdLst']"


class Deck:
    def __init__(self, path: str | Path | None = None) -> None:
        """Opens a .pptx or a .potx. With no path, starts a plain 16:9 deck."""
        self._package = blank() if path is None else Package(path)
        self._main = self._package.first("", "officeDocument")
        sizes = find(self._package.xml(self._main), "p:sldSz") if self._main else []
        if not sizes:
            raise ValueError(f"{path} is not a PowerPoint presentation. Ask for a .pptx.")
        self._root = self._package.xml(self._main)
        self.width, self.height = (int(sizes[0].get(side)) / EMU_PER_CM for side in ("cx", "cy"))
        if not find(self._root, "p:sldIdLst"):
            sizes[0].addprevious(element("<p:sldIdLst/>"))
        [self._order] = find(self._root, "p:sldIdLst")

    @property
    def slides(self) -> list[Slide]:
        parts = self._package.related(self._main, "slide")
        return [Slide(self._package, parts[entry.get(RELATION_ID)]) for entry in self._order]

    @property
    def layouts(self) -> list[Layout]:
        package = self._package
        masters = package.related(self._main, "slideMaster").values()
        parts = [part for master in masters for part in package.related(master, "slideLayout").values()]
        return [Layout(package, part) for part in parts]

    def add_slide(self, layout: str, *contents: Content | None, notes: str = "") -> Slide:
        """The contents fill the layout's placeholders in order, and None skips one."""
        chosen = next((each for each in self.layouts if each.name.casefold() == layout.casefold()), None)
        if not chosen:
            raise ValueError(f"No layout is named {layout!r}. Use one of {[e.name for e in self.layouts]}.")
        places = chosen.places()
        if len(contents) > len(places):
            raise ValueError(f"{layout} has room for {[*map(name_of, places)]}. Use slide.add for more.")
        part = add_part(self._package, "slide", f"<p:sld><p:cSld>{shape_tree()}</p:cSld></p:sld>")
        self._package.relate(part, "slideLayout", chosen.part)
        slide = Slide(self._package, part)
        for place, content in zip(places, contents):
            if content is not None:
                slide.fill(place, content)
        slide.show_number()
        if notes:
            slide.notes = notes
        number = 1 + max((int(entry.get("id")) for entry in self._order), default=255)
        name = self._package.relate(self._main, "slide", part)
        self._order.append(element(f'<p:sldId id="{number}" r:id="{name}"/>'))
        self._join_section(self._order[-1])
        return slide

    def move(self, slide: Slide, index: int) -> None:
        entry = self._entry(slide)
        self._order.remove(entry)
        self._order.insert(index, entry)
        self._join_section(entry)

    def remove(self, slide: Slide) -> None:
        self._leave_section(self._entry(slide))
        self._package.remove(slide.part)

    def replace(self, old: str, new: str) -> int:
        """In slides, their tables and their notes. Gives the number of places."""
        if not old or "\n" in old + new:
            raise ValueError("replace works within a line. For whole paragraphs use slide.set_text.")
        parts = [slide.part for slide in self.slides]
        parts += [notes for part in parts if (notes := self._package.first(part, "notesSlide"))]
        lines = [line for part in parts for line in find(self._package.xml(part), "//a:p")]
        if count := sum(text.replace(line, old, new) for line in lines):
            return count
        raise ValueError(f"{old!r} is on no slide. Copy it from deck.outline().")

    def outline(self) -> str:
        lines = [f"{self.width:.1f} x {self.height:.1f} cm"]
        for layout in self.layouts:
            places = ", ".join(f"{name_of(each)} ({kind_of(each)})" for each in layout.places())
            lines.append(f"layout {layout.name!r}: {places}")
        for index, slide in enumerate(self.slides):
            lines += [f"slides[{index}], layout {slide.layout.name!r}", *slide.outline()]
        return "\n".join(lines)

    def save(self, path: str | Path) -> None:
        """Warns on standard error about what does not fit."""
        if Path(path).suffix.lower() == ".pptx":
            self._package.retype(".template.main", ".presentation.main")
        self._package.save(path)
        for index, slide in enumerate(self.slides):
            for problem in slide.overflows(self.width, self.height):
                print(f"Warning: on slides[{index}], {problem}.", file=sys.stderr)

    def _entry(self, slide: Slide) -> Element:
        for entry, each in zip(self._order, self.slides):
            if each.root is slide.root:
                return entry
        raise ValueError("That slide is not in this deck.")

    def _join_section(self, entry: Element) -> None:
        """Sections list the slides a second time, and the two lists must agree."""
        self._leave_section(entry)
        for first in find(self._root, _SECTIONS)[:1]:
            member = first.makeelement(first.tag.removesuffix("Lst"), id=entry.get("id"))
            first.insert(0, member)
            if entry.getprevious() is not None:
                for neighbour in self._members(entry.getprevious()):
                    neighbour.addnext(member)

    def _leave_section(self, entry: Element) -> None:
        for member in self._members(entry):
            member.getparent().remove(member)

    def _members(self, entry: Element) -> list[Element]:
        return find(self._root, f"{_SECTIONS}/*[@id='{int(entry.get('id'))}']")
