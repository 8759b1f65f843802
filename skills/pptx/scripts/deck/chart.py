"""A native chart, with the workbook that "Edit Data" opens."""

import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from .content import Spot
from .markup import element, escape
from .package import OFFICE


@dataclass
class Chart:
    """None in a series is a gap."""

    kind: Literal["column", "bar", "line", "pie"]
    categories: Sequence[object]
    series: Mapping[str, Sequence[float | None]]
    number_format: str = "General"
    stacked: bool = False

    def xml(self, spot: Spot) -> str:
        self._check()
        legend = '<c:legend><c:legendPos val="b"/><c:overlay val="0"/></c:legend>'
        chart = element(
            '<c:chartSpace><c:roundedCorners val="0"/><c:chart><c:autoTitleDeleted val="1"/>'
            f'<c:plotArea>{self._plot()}</c:plotArea>{legend}<c:plotVisOnly val="1"/>'
            '<c:dispBlanksAs val="gap"/></c:chart><c:txPr><a:bodyPr/><a:p><a:pPr><a:defRPr sz="1600"/>'
            "</a:pPr></a:p></c:txPr></c:chartSpace>"
        )
        package = spot.package
        part = package.add("ppt/charts/chart{}.xml", f"{OFFICE}.drawingml.chart+xml", chart)
        data = package.add("ppt/embeddings/data{}.xlsx", f"{OFFICE}.spreadsheetml.sheet", self._workbook())
        chart.append(element(f'<c:externalData r:id="{package.relate(part, "package", data)}"/>'))
        return spot.frame("chart", f'<c:chart r:id="{package.relate(spot.slide, "chart", part)}"/>')

    def _check(self) -> None:
        if self.kind not in ("column", "bar", "line", "pie"):
            raise ValueError("A chart is a column, bar, line or pie. Draw any other kind as a picture.")
        if not 1 <= len(self.series) <= (1 if self.kind == "pie" else 25):
            raise ValueError("A pie has one series, and any other chart has 1 to 25.")
        for name, values in self.series.items():
            numbers = all(not isinstance(each, str) and math.isfinite(each or 0) for each in values)
            if len(values) != len(self.categories) or not numbers:
                raise ValueError(f"{name} needs a number or None for each of the categories.")

    def _plot(self) -> str:
        series = "".join(self._series(n, *each) for n, each in enumerate(self.series.items()))
        if self.kind == "pie":
            return f'<c:pieChart><c:varyColors val="1"/>{series}</c:pieChart>'
        grouping = "stacked" if self.stacked else "standard" if self.kind == "line" else "clustered"
        common = f'<c:grouping val="{grouping}"/><c:varyColors val="0"/>{series}'
        ids = '<c:axId val="1"/><c:axId val="2"/>'
        if self.kind == "line":
            return f'<c:lineChart>{common}<c:marker val="1"/>{ids}</c:lineChart>{self._axes()}'
        return (
            f'<c:barChart><c:barDir val="{self.kind[:3]}"/>{common}<c:gapWidth val="70"/>'
            f'<c:overlap val="{100 if self.stacked else 0}"/>{ids}</c:barChart>{self._axes()}'
        )

    def _series(self, n: int, name: str, values: Sequence[float | None]) -> str:
        column, last = chr(ord("B") + n), len(values) + 1
        look = f'<c:spPr>{_fill(n)}</c:spPr><c:invertIfNegative val="0"/>'
        if self.kind == "line":
            look = f'<c:spPr><a:ln w="34925">{_fill(n)}</a:ln></c:spPr><c:marker><c:symbol val="circle"/>'
            look += f"<c:spPr>{_fill(n)}</c:spPr></c:marker>"
        elif self.kind == "pie":
            look = "".join(
                f'<c:dPt><c:idx val="{each}"/><c:spPr>{_fill(each)}</c:spPr></c:dPt>'
                for each in range(len(values))
            )
            shown = ("LegendKey", "Val", "CatName", "SerName", "Percent", "BubbleSize")
            flags = "".join(f'<c:show{each} val="{each == "Percent":d}"/>' for each in shown)
            look += f'<c:dLbls><c:dLblPos val="outEnd"/>{flags}</c:dLbls>'
        straight = '<c:smooth val="0"/>' if self.kind == "line" else ""
        return (
            f'<c:ser><c:idx val="{n}"/><c:order val="{n}"/>'
            f'<c:tx>{_cells("str", f"${column}$1", [name])}</c:tx>{look}'
            f'<c:cat>{_cells("str", f"$A$2:$A${last}", self.categories)}</c:cat>'
            f'<c:val>{_cells("num", f"${column}$2:${column}${last}", values)}</c:val>{straight}</c:ser>'
        )

    def _axes(self) -> str:
        # Bars would otherwise run from the bottom up, against the order of reading.
        order, names, numbers = ("maxMin", "l", "t") if self.kind == "bar" else ("minMax", "b", "l")
        ticks = '<c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="low"/>'
        grey = '<c:spPr><a:ln><a:solidFill><a:srgbClr val="D9D9D9"/></a:solidFill></a:ln></c:spPr>'
        return (
            f'<c:catAx><c:axId val="1"/><c:scaling><c:orientation val="{order}"/></c:scaling>'
            f'<c:delete val="0"/><c:axPos val="{names}"/>{ticks}<c:crossAx val="2"/>'
            '<c:crosses val="autoZero"/></c:catAx><c:valAx><c:axId val="2"/><c:scaling/><c:delete val="0"/>'
            f'<c:axPos val="{numbers}"/><c:majorGridlines>{grey}</c:majorGridlines>'
            f'<c:numFmt formatCode="{escape(self.number_format)}" sourceLinked="0"/>{ticks}'
            '<c:crossAx val="1"/><c:crosses val="autoZero"/><c:crossBetween val="between"/></c:valAx>'
        )

    def _workbook(self) -> bytes:
        from openpyxl import Workbook  # Slow to load, and only charts need it.

        book, content = Workbook(), io.BytesIO()
        book.active.append([None, *self.series])
        for row in zip(map(str, self.categories), *self.series.values()):
            book.active.append(row)
        for cell in (*book.active[1][1:], *book.active["A"][1:]):
            cell.data_type = "s"  # A label that starts with = is no formula.
        book.save(content)
        return content.getvalue()


def _cells(kind: str, cells: str, values: Sequence[object]) -> str:
    points = "".join(
        f'<c:pt idx="{n}"><c:v>{escape(each)}</c:v></c:pt>'
        for n, each in enumerate(values)
        if each is not None
    )
    cache = f'<c:{kind}Cache><c:ptCount val="{len(values)}"/>{points}</c:{kind}Cache>'
    return f"<c:{kind}Ref><c:f>Sheet!{cells}</c:f>{cache}</c:{kind}Ref>"


def _fill(n: int) -> str:
    darker = f'<a:lumMod val="{100_000 // (n // 6 + 1)}"/>'
    return f'<a:solidFill><a:schemeClr val="accent{n % 6 + 1}">{darker}</a:schemeClr></a:solidFill>'
