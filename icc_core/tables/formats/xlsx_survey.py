"""A quick pass over the XML of an xlsx workbook, to learn what its reader must cope with."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import fromstring

from icc_core.messages import InputError
from icc_core.tables.formats.grid import column_index
from icc_core.tables.formats.limits import MEGABYTE, check_shape

_LARGEST_RECTANGLE = 6_000_000  # cells; calamine takes about 130 bytes for each
_LARGEST_SIDE_PART = 20 * MEGABYTE  # styles and the like, which openpyxl holds as trees of objects
_SIDE_PART = re.compile(r"(styles|workbook\d*|content_types\]|docprops/\w+)\.xml$|\.rels$")
_LONG_TEXT = re.compile(rb">[^<]{300}")
_FORMULA_TAG = re.compile(rb"f[ >/](?<=[<:]..)")
_FORMULA_CELL = re.compile(
    rb"<(?:\w+:)?c\b([^<>]*)>\s*<(?:\w+:)?f\b[^<>]*?(?:/>|>[^<]*</[\w:]+>)\s*(<(?:\w+:)?(v|is)\b[^<>]*>([^<]*))?"
)
_BUILT_IN_PERCENTAGES = ("9", "10")


@dataclass
class WorkbookSurvey:
    """calamine is ten times faster than openpyxl, but turns error cells into blanks, knows no number formats,
    copies a shared text into each cell, and allocates the whole rectangle up to the farthest cell.
    """

    needs_streaming: bool = False
    cells: int = 0
    has_long_text: bool = False
    has_empty_formulas: bool = False
    formula_results: frozenset[bool] = frozenset()  # whether each is anything but 0
    asks_for_calculation: bool = False

    @property
    def has_placeholders(self) -> bool:
        """Some programs that cannot calculate save 0 for every formula, and ask Excel to do it on opening."""
        return self.asks_for_calculation and self.formula_results == {False}

    @property
    def has_unsaved_formulas(self) -> bool:
        return self.has_empty_formulas or self.has_placeholders

    @property
    def suits_calamine(self) -> bool:
        copies_too_much = self.has_long_text and self.cells > 10_000
        return not (self.needs_streaming or self.has_unsaved_formulas or copies_too_much)


def survey_workbook(archive: zipfile.ZipFile) -> WorkbookSurvey:
    usual_parts = {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"}
    survey = WorkbookSurvey(needs_streaming=not usual_parts <= set(archive.namelist()))
    for member in archive.infolist():
        name = member.filename.lower()
        if _SIDE_PART.search(name) and member.file_size > _LARGEST_SIDE_PART:
            raise InputError("The workbook holds too much formatting to be read. Save the table as .csv.")
        if name.endswith("/styles.xml"):
            survey.needs_streaming |= _has_percentages(archive.read(member))
        elif "sharedstrings" in name:
            survey.has_long_text |= any(map(_LONG_TEXT.search, _pieces(archive, member)))
        elif name.endswith(".xml") and "calcchain" not in name:
            _survey_part(survey, _pieces(archive, member))
    return survey


def is_percentage(number_format: str) -> bool:
    """A quoted or escaped sign is only a label, and scales nothing.

    >>> is_percentage("0.0%"), is_percentage('0.0"%"')
    (True, False)
    """
    return "%" in number_format and "%" in re.sub(r'"[^"]*"|[\\_*].|\[[^]]*]', "", number_format)


def _has_percentages(styles: bytes) -> bool:
    root = fromstring(styles)
    own = root.iterfind("{*}numFmts/{*}numFmt")
    wanted = {one.get("numFmtId") for one in own if is_percentage(one.get("formatCode", ""))}
    used = {style.get("numFmtId") for style in root.iterfind("{*}cellXfs/{*}xf")}
    return bool(used & wanted.union(_BUILT_IN_PERCENTAGES))


def _survey_part(survey: WorkbookSurvey, pieces: Iterator[bytes]) -> None:
    last_row = last_column = 0
    for piece in pieces:
        count = piece.count(b"<c ") + piece.count(b"<c>") + piece.count(b":c ") + piece.count(b":c>")
        survey.cells += count
        check_shape(survey.cells, 1)
        survey.asks_for_calculation |= bool(re.search(rb'fullCalcOnLoad="(?:1|true)"', piece))
        if _FORMULA_TAG.search(piece):
            _survey_formulas(survey, piece)
        survey.needs_streaming |= b't="e"' in piece or count != piece.count(b'<c r="')
        if count and not survey.needs_streaming:
            last_row = max([last_row, *map(int, set(re.findall(rb'<c r="[A-Z]+(\d+)', piece)))])
            letters = set(re.findall(rb'<c r="([A-Z]+)', piece))
            last_column = max([last_column, *(column_index(one.decode()) + 1 for one in letters)])
            survey.needs_streaming = last_row * last_column > _LARGEST_RECTANGLE


def _survey_formulas(survey: WorkbookSurvey, piece: bytes) -> None:
    for attributes, _, tag, result in _FORMULA_CELL.findall(piece):
        is_saved_text = tag == b"is" or (tag and b't="str"' in attributes)  # which may be empty
        if result.strip() or is_saved_text:
            survey.formula_results |= {result != b"0"}
        else:
            survey.has_empty_formulas = True


def _pieces(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """A member's XML in pieces that split no cell, or where there are no cells, no tag."""
    with archive.open(member) as file:
        rest = b""
        while piece := file.read(4 * MEGABYTE):
            cell_end = max(piece.rfind(b"</c>"), piece.rfind(b":c>"))
            cut = piece.index(b">", cell_end) + 1 if cell_end >= 0 else max(piece.rfind(b"<"), 0)
            yield rest + piece[:cut]
            rest = piece[cut:]
        yield rest
