"""What python-docx leaves out: a modern blank document, tidy tables, links and lists that count anew."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timezone
from typing import Literal

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor
from docx.table import Table
from docx.text.paragraph import Paragraph

_PAPER_MM = {"A4": (210, 297), "Letter": (215.9, 279.4)}


def new_document(paper: Literal["A4", "Letter"] = "A4", language: str = "en-GB") -> Document:
    """With page numbers, and without the author and the date of python-docx's own template."""
    document = docx.Document()
    properties = document.core_properties
    properties.author = properties.comments = ""
    properties.created = properties.modified = datetime.now(timezone.utc)
    section = document.sections[0]
    section.page_width, section.page_height = map(Mm, _PAPER_MM[paper])
    section.left_margin = section.right_margin = Mm(25)
    document.styles["Normal"].font.name = "Calibri"
    for setting in document.styles.element.xpath("w:docDefaults//w:lang"):
        setting.set(qn("w:val"), language)
    # Below 15, Word opens the file in Compatibility Mode.
    for setting in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")
    footer = section.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    number = OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"})
    number.append(footer.add_run("1")._r)
    footer._p.append(number)
    return document


def add_table(
    document: Document, rows: Sequence[Sequence[object]], style: str | None = "Table Grid"
) -> Table:
    """The first row is a header that repeats on each page. Columns that end in a number are set right."""
    if len({len(row) for row in rows}) != 1:
        raise ValueError("A table needs rows, each with the same number of cells.")
    table = document.add_table(0, len(rows[0]), style)
    for index, values in enumerate(rows):
        for cell, value, last in zip(table.add_row().cells, values, rows[-1]):
            paragraph = cell.paragraphs[0]
            paragraph.add_run("" if value is None else str(value)).bold = index == 0 or None
            paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(2)
            if isinstance(last, (int, float)):
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
    return table


def add_steps(document: Document, steps: Iterable[str]) -> None:
    """A list that starts at 1. With the style alone, it would go on from the last one."""
    numbering = document.part.numbering_part.element
    styled = numbering.num_having_numId(document.styles["List Number"].element.pPr.numPr.numId.val)
    own = numbering.add_num(styled.abstractNumId.val)
    own.add_lvlOverride(0).add_startOverride(1)
    for step in steps:
        settings = document.add_paragraph(step, "List Number")._p.get_or_add_pPr().get_or_add_numPr()
        settings.get_or_add_ilvl().val = 0
        settings.get_or_add_numId().val = own.numId


def add_link(paragraph: Paragraph, text: str, url: str) -> None:
    name = paragraph.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    run = paragraph.add_run(text)
    run.underline, run.font.color.rgb = True, RGBColor(0x25, 0x63, 0xA8)
    link = OxmlElement("w:hyperlink", {qn("r:id"): name})
    link.append(run._r)
    paragraph._p.append(link)
