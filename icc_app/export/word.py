"""A report as a Word document, with tables ruled as journals set them."""

import io
from collections.abc import Mapping, Sequence
from itertools import count

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor
from docx.table import _Cell
from docx.text.paragraph import Paragraph

from icc_app.export.markup import FIGURE_FAILED
from icc_app.export.text import fact_line, headline_line, printable
from icc_app.report import model
from icc_app.report.model import Block, Report
from icc_app.report.record import SOFTWARE

_TEXT_WIDTH = Cm(16.6)
_LETTER_WIDTH, _CELL_PADDING = 0.165, 0.6  # cm, in a table


def word_document(report: Report, pictures: Mapping[str, bytes]) -> bytes:
    """`pictures` holds a PNG for each figure's title. The user's browser draws them."""
    writer = _Writer(report.title, pictures)
    writer.paragraph(report.subtitle)
    for block in report.lead:
        writer.add(block)
    for section in report.sections:
        writer.paragraph(section.title, "Heading 1")
        for block in section.blocks:
            writer.add(block)
    file = io.BytesIO()
    writer.document.save(file)
    return file.getvalue()


class _Writer:
    def __init__(self, title: str, pictures: Mapping[str, bytes]) -> None:
        self.document = docx.Document()
        self._pictures = pictures
        self._table_numbers, self._figure_numbers = count(1), count(1)
        page = self.document.sections[0]
        page.page_width, page.page_height = Cm(21), Cm(29.7)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2.2)
        for name, size in (
            ("Normal", 10.5),
            ("Title", 20),
            ("Heading 1", 14),
            ("Heading 2", 11.5),
            ("Caption", 10),
        ):
            font = self.document.styles[name].font
            font.name, font.size, font.color.rgb = "Calibri", Pt(size), RGBColor(0x1C, 0x2B, 0x36)
        properties = self.document.core_properties
        properties.author, properties.comments, properties.title = SOFTWARE, "", printable(title)[:255]
        self.paragraph(title, "Title")

    def paragraph(self, text: str, style: str | None = None, size: float | None = None) -> Paragraph:
        paragraph = self.document.add_paragraph(style=style)
        paragraph.add_run(printable(text)).font.size = Pt(size) if size else None
        return paragraph

    def add(self, block: Block) -> None:
        match block:
            case model.Prose():
                self.paragraph(block.text, size=9 if block.quiet else None)
            case model.Heading():
                self.paragraph(block.text, "Heading 2")
            case model.Bullets():
                self._bullets(block.items)
            case model.Facts():
                self._bullets([fact_line(fact) for fact in block.items])
            case model.Headline():
                self.paragraph(block.label, "Heading 2")
                self.paragraph(headline_line(block), size=16).runs[0].bold = True
                self.paragraph(block.sentence)
            case model.Callout():
                self.paragraph(f"Note. {block.note.message}").runs[0].italic = True
            case model.Table():
                self._table(block)
            case model.Figure():
                self._figure(block)
            case model.Copyable():
                self._copyable(block)

    def _bullets(self, items: Sequence[str]) -> None:
        for item in items:
            self.paragraph(item, "List Bullet")

    def _copyable(self, block: model.Copyable) -> None:
        self.paragraph(block.title, "Heading 2")
        if block.code:
            self.paragraph(block.text, size=8.5).runs[0].font.name = "Consolas"
        else:
            for part in block.text.split("\n\n"):
                self.paragraph(part)

    def _caption(self, text: str) -> None:
        layout = self.paragraph(text, "Caption").paragraph_format
        layout.keep_with_next, layout.space_before, layout.space_after = True, Pt(10), Pt(4)

    def _figure(self, block: model.Figure) -> None:
        self._caption(f"Figure {next(self._figure_numbers)}. {block.title}")
        if block.title not in self._pictures:
            self.paragraph(FIGURE_FAILED)
            return
        holder = self.document.add_paragraph()
        holder.paragraph_format.keep_with_next, holder.paragraph_format.space_after = True, Pt(0)
        holder.add_run().add_picture(io.BytesIO(self._pictures[block.title]), width=_TEXT_WIDTH)
        self.paragraph(block.how_to_read, size=9)

    def _table(self, block: model.Table) -> None:
        self._caption(f"Table {next(self._table_numbers)}. {block.title}")
        lines = [block.header, *block.rows]
        table = self.document.add_table(len(lines), len(block.header))
        table.autofit = False
        widths = _column_widths(block)
        for column, width in zip(table.columns, widths, strict=True):
            column.width = width
        for index, (row, texts) in enumerate(zip(table.rows, lines, strict=True)):
            last = index == len(block.rows)
            for at, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
                cell.width = widths[at]
                paragraph = cell.paragraphs[0]
                run = paragraph.add_run(printable(text))
                run.font.size, run.bold = Pt(9), index == 0 or index - 1 == block.highlight
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if at >= block.text_columns else None
                layout = paragraph.paragraph_format
                layout.space_before = layout.space_after = Pt(2)
                layout.keep_with_next = len(lines) < 30 and (not last or bool(block.note))
                if index == 0 or last:
                    _rule(cell, ("top", "bottom") if index == 0 else ("bottom",))
        table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        self.paragraph(block.note, size=9).paragraph_format.space_before = Pt(3)


def _column_widths(block: model.Table) -> list[Cm]:
    """Numbers and single words never wrap. Longer text shares what room is left."""
    least, wanted = [], []
    for at, name in enumerate(block.header):
        cells = [row[at] for row in block.rows]
        unbroken = cells if at >= block.text_columns else " ".join(cells).split()
        least.append(_CELL_PADDING + _LETTER_WIDTH * min(30, max(map(len, ["", *name.split(), *unbroken]))))
        wanted.append(0.01 + _CELL_PADDING + _LETTER_WIDTH * max(map(len, [name, *cells])) - least[-1])
    room = max(0, _TEXT_WIDTH.cm - sum(least))
    widths = [low + min(more, room * more / sum(wanted)) for low, more in zip(least, wanted, strict=True)]
    return [Cm(_TEXT_WIDTH.cm * width / sum(widths)) for width in widths]


def _rule(cell: _Cell, edges: Sequence[str]) -> None:
    borders = OxmlElement("w:tcBorders")
    for edge in edges:
        borders.append(OxmlElement(f"w:{edge}", {qn("w:val"): "single", qn("w:sz"): "6"}))
    cell._tc.get_or_add_tcPr().append(borders)
