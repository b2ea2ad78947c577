"""A report as a Word document, with tables ruled as journals set them."""

import io
from collections.abc import Mapping, Sequence
from itertools import count

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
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

_PAGE, _MARGIN = (21.0, 29.7), 2.2  # cm
_UPRIGHT_WIDTH, _SIDEWAYS_WIDTH = (side - 2 * _MARGIN for side in _PAGE)
_NARROW_LETTER, _LETTER, _CAPITAL, _CELL_PADDING = 0.095, 0.165, 0.22, 0.46  # cm, in a table
_LEAST_PROSE, _LONGEST_WORD = 20, 30  # letters on a line of a cell
_MOST_ROWS_KEPT_TOGETHER = 14


def word_document(report: Report, pictures: Mapping[str, bytes]) -> bytes:
    """`pictures` holds a PNG for each figure's title. The user's browser draws them."""
    writer = _Writer(report.title, pictures)
    writer.paragraph(report.subtitle)
    for block in report.lead:
        writer.add(block)
    for section in report.chapters:
        writer.turn_for(section.blocks[0] if section.blocks else None)
        writer.paragraph(section.title, "Heading 1")
        for block in section.blocks:
            writer.add(block)
    file = io.BytesIO()
    writer.document.save(file)
    return file.getvalue()


class _Writer:
    def __init__(self, title: str, pictures: Mapping[str, bytes]) -> None:
        self.document = docx.Document()
        self._pictures, self._is_sideways = pictures, False
        self._table_numbers, self._figure_numbers = count(1), count(1)
        page = self.document.sections[0]
        page.page_width, page.page_height = map(Cm, _PAGE)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(_MARGIN)
        footer = page.footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
        footer._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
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

    def turn_for(self, block: Block | None) -> None:
        """A table that is too wide for the page gets a sideways one, and all else an upright one."""
        sideways = isinstance(block, model.Table) and sum(_least_widths(block)) > _UPRIGHT_WIDTH
        if sideways == self._is_sideways:
            return
        self._is_sideways, page = sideways, self.document.add_section()
        page.orientation = WD_ORIENT.LANDSCAPE if sideways else WD_ORIENT.PORTRAIT
        page.page_width, page.page_height = map(Cm, _PAGE[::-1] if sideways else _PAGE)

    def add(self, block: Block) -> None:
        if not isinstance(block, model.Controls | model.Action):
            self.turn_for(block)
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
                self.paragraph(
                    f"{'Warning' if block.note.level == 'warning' else 'Note'}. {block.note.message}"
                ).runs[0].italic = True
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
            code = self.paragraph(block.text, size=8.5)
            code.runs[0].font.name, code.paragraph_format.keep_together = "Consolas", True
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
        holder.add_run().add_picture(io.BytesIO(self._pictures[block.title]), width=Cm(_UPRIGHT_WIDTH))
        self.paragraph(block.how_to_read, size=9)

    def _table(self, block: model.Table) -> None:
        self._caption(f"Table {next(self._table_numbers)}. {block.title}")
        lines = [block.header, *block.rows]
        table = self.document.add_table(len(lines), len(block.header))
        table.autofit = False
        widths = _column_widths(block, _SIDEWAYS_WIDTH if self._is_sideways else _UPRIGHT_WIDTH)
        for column, width in zip(table.columns, widths, strict=True):
            column.width = width
        for index, (row, texts) in enumerate(zip(table.rows, lines, strict=True)):
            last = index == len(block.rows)
            row._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit"))
            for at, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
                cell.width = widths[at]
                paragraph = cell.paragraphs[0]
                run = paragraph.add_run(printable(text))
                run.font.size, run.bold = Pt(9), index == 0 or index - 1 == block.highlight
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if at >= block.text_columns else None
                layout = paragraph.paragraph_format
                layout.space_before = layout.space_after = Pt(2)
                layout.keep_with_next = (
                    bool(block.note) if last else index < 2 or len(lines) <= _MOST_ROWS_KEPT_TOGETHER
                )
                if index == 0 or last:
                    _rule(cell, ("top", "bottom") if index == 0 else ("bottom",))
                if index == 0:
                    cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM
        table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        self.paragraph(block.note, size=9).paragraph_format.space_before = Pt(3)


def _width(text: str) -> float:
    widths = (
        _NARROW_LETTER if one in " .,()-ijl" else _CAPITAL if one.isupper() or one in "mw%" else _LETTER
        for one in text
    )
    return _CELL_PADDING + sum(widths)


def _least_widths(block: model.Table) -> list[float]:
    """Numbers and single words never wrap, and prose keeps a few words to a line."""
    least = []
    for at, name in enumerate(block.header):
        cells = [row[at] for row in block.rows]
        if at < block.text_columns:
            cells = [*" ".join(cells).split(), *(cell[:_LEAST_PROSE] for cell in cells)]
        least.append(max(_width(text[:_LONGEST_WORD]) for text in ["", *name.split(), *cells]))
    return least


def _column_widths(block: model.Table, total: float) -> list[Cm]:
    """Longer text shares what room is left."""
    least = _least_widths(block)
    longest = (max(map(_width, column)) for column in zip(block.header, *block.rows, strict=True))
    wanted = [0.01 + most - low for most, low in zip(longest, least, strict=True)]
    room = max(0, total - sum(least))
    widths = [low + min(more, room * more / sum(wanted)) for low, more in zip(least, wanted, strict=True)]
    return [Cm(total * width / sum(widths)) for width in widths]


def _rule(cell: _Cell, edges: Sequence[str]) -> None:
    borders = OxmlElement("w:tcBorders")
    for edge in edges:
        borders.append(OxmlElement(f"w:{edge}", {qn("w:val"): "single", qn("w:sz"): "6"}))
    cell._tc.get_or_add_tcPr().append(borders)
