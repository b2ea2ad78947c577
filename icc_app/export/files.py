"""A report as a file, by the ending of its name. Each writer is imported only when it is needed."""

from pathlib import Path

from icc_app.report.model import Report
from icc_core.messages import InputError

SUFFIXES = (".html", ".xlsx")
WRONG_SUFFIX = "the name must end in .html or .xlsx (Word comes from the app)"


def report_file(report: Report, suffix: str) -> bytes:
    if suffix.lower() == ".html":
        from icc_app.export.html import html_document

        return html_document(report)
    if suffix.lower() == ".xlsx":
        from icc_app.export.workbook import excel_workbook

        return excel_workbook(report)
    raise InputError(f"To save a report, {WRONG_SUFFIX}.")


def write_file(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
