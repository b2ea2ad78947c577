"""Hand a file to the reader of its format."""

import gzip
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from icc_core.messages import InputError
from icc_core.tables.formats.delimited import text_sheet
from icc_core.tables.formats.excel import xls_sheets, xlsx_sheets
from icc_core.tables.formats.limits import MEGABYTE, check_file_size, check_unpacked_size
from icc_core.tables.formats.opendocument import ods_sheets
from icc_core.tables.formats.sheet import Worksheet
from icc_core.tables.formats.statistical import statistical_format, statistical_sheet
from icc_core.tables.options import ReadOptions

_ADVICE = "Save the table as .xlsx or .csv, and try again."
_WORKBOOK_TYPE = re.compile(rb"(?:spreadsheetml|ms-excel)\.(?:sheet|template)(?:\.macroEnabled)?\.main\+xml")
_NOT_A_TABLE = re.compile(
    rb"%PDF|\x89PNG|\xff\xd8\xff|\{\\rtf|(?:\xef\xbb\xbf)?\s*<(?i:\?xml|!doctype|html|table)"
)


def open_sheets(content: bytes, options: ReadOptions) -> list[Worksheet]:
    check_file_size(len(content))
    if content.startswith(b"\x1f\x8b"):
        content = _gunzipped(content)
    if not content or content.isspace():
        raise InputError("The file is empty.")
    if content.startswith(b"PK\x03\x04"):
        return _zipped_sheets(content)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        return xls_sheets(content)
    if kind := statistical_format(content):
        return [statistical_sheet(content, kind, options)]
    if _NOT_A_TABLE.match(content):
        raise InputError(f"The file is a document, picture or web page, not a spreadsheet. {_ADVICE}")
    return [text_sheet(content, options)]


@contextmanager
def damage_reported() -> Iterator[None]:
    """The libraries raise all manner of errors on a damaged file, and their text may quote its data."""
    try:
        yield
    except (InputError, ImportError):
        raise
    except MemoryError:
        raise InputError(
            "The file needs more memory than there is. Save only the part that you need."
        ) from None
    except Exception as error:
        raise InputError(f"The file cannot be read: it is damaged or has a password. {_ADVICE}") from error


def _gunzipped(content: bytes) -> bytes:
    unpacked = io.BytesIO()
    with gzip.open(io.BytesIO(content)) as file:
        while piece := file.read(8 * MEGABYTE):
            check_unpacked_size(unpacked.tell() + len(piece))
            unpacked.write(piece)
    return unpacked.getvalue()


def _zipped_sheets(content: bytes) -> list[Worksheet]:
    archive = zipfile.ZipFile(io.BytesIO(content))
    check_unpacked_size(sum(member.file_size for member in archive.infolist()))
    names = archive.namelist()
    if "content.xml" in names:
        return ods_sheets(archive)
    if "xl/workbook.xml" in names or (
        "[Content_Types].xml" in names and _WORKBOOK_TYPE.search(archive.read("[Content_Types].xml"))
    ):
        return xlsx_sheets(content, archive)
    raise InputError(f"The file is an archive or document, not an xlsx or ods workbook. {_ADVICE}")
