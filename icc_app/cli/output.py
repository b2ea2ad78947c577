"""How every analysis command hands over its result."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from icc_app.export.files import SUFFIXES, WRONG_SUFFIX, report_file, write_file
from icc_app.report.model import Report, Sheet
from icc_core.messages import InputError


def add_output_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print the result as JSON")
    add("--full", action="store_true", help="print every section of the report")
    add("--report", type=_report_path, metavar="OUT.html|OUT.xlsx", help="also write the report to a file")


def _report_path(text: str) -> Path:
    if Path(text).suffix.lower() not in SUFFIXES:
        raise argparse.ArgumentTypeError(WRONG_SUFFIX)
    return Path(text)


def emit(args: argparse.Namespace, as_dict: Callable[[], Any], as_report: Callable[[], Report]) -> int:
    """Print the result, and write the report if one was asked for. Only what is needed is built."""
    report = as_report() if args.report or not args.json else None
    if report and args.report:
        write_new(args, args.report, report_file(report, args.report.suffix))
    if report and not args.json:
        from icc_app.export.text import terminal_text

        print(terminal_text(report, args.full))
    else:
        print(json.dumps(as_dict(), indent=2, allow_nan=False))
    return 0


def write_sheet(args: argparse.Namespace, path: Path, sheet: Sheet) -> None:
    from icc_app.export.workbook import csv_sheet

    write_new(args, path, csv_sheet(sheet))


def write_new(args: argparse.Namespace, path: Path, content: bytes) -> None:
    """Write an output file, but never over a file that the command was given to read."""
    values = [
        item for value in vars(args).values() for item in (value if isinstance(value, list) else [value])
    ]
    if any(isinstance(value, str) and _same_file(path, value) for value in values):
        raise InputError(f"{path} is an input of this analysis. Give the output another name.")
    write_file(path, content)


def _same_file(path: Path, other: str) -> bool:
    try:
        return path.samefile(other)
    except (OSError, ValueError):
        return False
