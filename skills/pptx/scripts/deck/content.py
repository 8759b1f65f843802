"""Pictures and tables."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, Image, ImageOps

from . import text
from .markup import EMU_PER_CM, RECTANGLE, SCHEMAS, Box, escape
from .package import Package

# "No Style, No Grid". Cells bring their own colours, since not every viewer draws PowerPoint's styles.
_TABLE_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
_HEADER_FILL = '<a:solidFill><a:schemeClr val="accent1"/></a:solidFill>'
_BAND_FILL = '<a:solidFill><a:schemeClr val="accent1"><a:alpha val="12000"/></a:schemeClr></a:solidFill>'


class Spot(NamedTuple):
    """Where a new shape goes. `role` is its p:ph element, or empty outside a placeholder."""

    package: Package
    slide: str
    number: int
    role: str
    box: Box

    def frame(self, kind: str, graphic: str) -> str:
        return (
            f'<p:graphicFrame><p:nvGraphicFramePr><p:cNvPr id="{self.number}" name="{kind.title()}"/>'
            f"<p:cNvGraphicFramePr/><p:nvPr>{self.role}</p:nvPr></p:nvGraphicFramePr>{self.box.xml('p:xfrm')}"
            f'<a:graphic><a:graphicData uri="{SCHEMAS}/drawingml/2006/{kind}">{graphic}</a:graphicData>'
            "</a:graphic></p:graphicFrame>"
        )


@dataclass
class Picture:
    """It keeps its proportions, in the middle of its place."""

    path: str | Path
    description: str = ""

    def xml(self, spot: Spot) -> str:
        content, kind, (across, down) = self._load()
        part = spot.package.add(f"ppt/media/image{{}}.{kind}", f"image/{kind}", content)
        name = spot.package.relate(spot.slide, "image", part)
        left, top, width, height = spot.box
        scale = min(width / across, height / down)
        across, down = across * scale, down * scale
        box = Box(left + (width - across) / 2, top + (height - down) / 2, across, down)
        return (
            f'<p:pic><p:nvPicPr><p:cNvPr id="{spot.number}" name="Picture" '
            f'descr="{escape(self.description)}"/><p:cNvPicPr><a:picLocks noChangeAspect="1"/></p:cNvPicPr>'
            f'<p:nvPr>{spot.role}</p:nvPr></p:nvPicPr><p:blipFill><a:blip r:embed="{name}"/>'
            f"<a:stretch><a:fillRect/></a:stretch></p:blipFill>"
            f"<p:spPr>{box.xml()}{RECTANGLE}</p:spPr></p:pic>"
        )

    def _load(self) -> tuple[bytes, str, tuple[float, float]]:
        with Image.open(self.path) as image:
            upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
            if upright and image.format in ("PNG", "JPEG", "GIF"):
                return Path(self.path).read_bytes(), image.format.lower(), image.size
            # Not every viewer turns a phone's photo, or knows the newer formats.
            kind, mode = ("png", "RGBA") if image.has_transparency_data else ("jpeg", "RGB")
            turned, content = ImageOps.exif_transpose(image).convert(mode), io.BytesIO()
            turned.save(content, kind, quality=92)
            return content.getvalue(), kind, turned.size


@dataclass
class Table:
    """The first row is the header. `align` has an l, c or r for each column; by default numbers go right."""

    rows: Sequence[Sequence[object]]
    align: str = ""
    points: int = 18

    def xml(self, spot: Spot) -> str:
        if len({len(row) for row in self.rows}) != 1 or not self.rows[0]:
            raise ValueError("A table needs rows, each with the same number of cells.")
        align = self.align or ["r" if isinstance(cell, (int, float)) else "l" for cell in self.rows[-1]]
        if len(align) != len(self.rows[0]) or set(align) - set("lcr"):
            raise ValueError(f"align needs an l, c or r for each of the {len(self.rows[0])} columns.")
        rows = [["" if cell is None else str(cell) for cell in row] for row in self.rows]
        shares = [min(max(map(len, column)), 40) + 4 for column in zip(*rows)]
        widths = [spot.box.width * share / sum(shares) for share in shares]
        heights = [
            0.4 + max(text.height(cell, self.points, width - 0.5) for cell, width in zip(row, widths))
            for row in rows
        ]
        grid = "".join(f'<a:gridCol w="{round(width * EMU_PER_CM)}"/>' for width in widths)
        body = "".join(
            f'<a:tr h="{round(height * EMU_PER_CM)}">{self._cells(index, row, align)}</a:tr>'
            for index, (row, height) in enumerate(zip(rows, heights))
        )
        return spot._replace(box=spot.box._replace(height=sum(heights))).frame(
            "table",
            f'<a:tbl><a:tblPr firstRow="1" bandRow="1"><a:tableStyleId>{_TABLE_STYLE}</a:tableStyleId>'
            f"</a:tblPr><a:tblGrid>{grid}</a:tblGrid>{body}</a:tbl>",
        )

    def _cells(self, index: int, row: list[str], align: Sequence[str]) -> str:
        ink = f'<a:solidFill><a:schemeClr val="{"tx1" if index else "bg1"}"/></a:solidFill>'
        font = f'<a:rPr sz="{round(self.points * 100)}" b="{index == 0:d}">{ink}</a:rPr>'
        fill = "<a:noFill/>" if index % 2 else _BAND_FILL if index else _HEADER_FILL
        sides = (f'algn="{side.replace("c", "ctr")}"' for side in align)
        return "".join(
            f"<a:tc><a:txBody><a:bodyPr/>{text.paragraphs(cell, side, font)}</a:txBody>"
            f'<a:tcPr anchor="ctr">{fill}</a:tcPr></a:tc>'
            for cell, side in zip(row, sides)
        )
