"""`intraclass features`: an ICC for each row of a matrix."""

import argparse
import shlex
from collections.abc import Callable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NoReturn, TypeVar

from icc_app.analyses.features.report import features_report, sheets
from icc_app.analyses.features.settings import FeatureSettings
from icc_app.analyses.features.view import Files, Opened, View, analyse
from icc_app.cli.options import add_file_options, add_settings, read_options, read_settings
from icc_app.cli.output import add_output_options, emit, write_new
from icc_app.report.record import FileRecord
from icc_core.features.matrix import MATRIX_ROLES, read_matrix
from icc_core.features.sheet import SHEET_ROLES, read_sheet
from icc_core.messages import InputError
from icc_core.tables.options import ReadOptions, Role
from icc_core.tables.source import Source
from icc_core.tables.structure.reading import Reading

Data = TypeVar("Data")
Reader = Callable[[Source, ReadOptions], Reading[Data]]


class _FurtherOptions(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, FeatureSettings)
    add_file_options(parser, MATRIX_ROLES)
    add_output_options(parser)
    add = parser.add_argument_group("tables").add_argument
    add("--table", type=Path, metavar="OUT.csv", help="write a row for every feature")
    add(
        "--passing", type=Path, metavar="OUT.csv", help="write the rows whose lower limit reaches --threshold"
    )


def run(args: argparse.Namespace) -> int:
    settings = read_settings(args, FeatureSettings)
    if fault := settings.threshold_fault():
        raise InputError(fault)
    if len(settings.compare_options) > len(settings.compare):
        raise InputError("Each --compare-options needs its --compare.")
    file, matrix = _load(read_matrix, args.file, read_options(args))
    sheet_file = sheet = None
    if settings.samples:
        sheet_file, sheet = _load_further(
            read_sheet, SHEET_ROLES, settings.samples, settings.samples_options, "samples"
        )
    others = [
        _load_further(read_matrix, MATRIX_ROLES, path, options, "compare")
        for path, options in zip_longest(settings.compare, settings.compare_options, fillvalue="")
    ]
    files = Files(file, sheet_file, tuple(record for record, _ in others))
    analysis = analyse(files, matrix, sheet, [other for _, other in others], settings.plan())
    opened = Opened.of(analysis, matrix, settings.feature)
    if settings.feature not in ("", opened.name):
        raise InputError(f'There is no feature "{settings.feature}" among those analysed.')
    for path, table in zip((args.table, args.passing), sheets(View(analysis.study, settings)), strict=False):
        if path:
            from icc_app.export.workbook import csv_sheet

            write_new(args, path, csv_sheet(table))
    return emit(args, analysis.study.to_dict, lambda: features_report(analysis, opened, settings))


def _load(read: Reader[Data], path: str, options: ReadOptions) -> tuple[FileRecord, Data]:
    source = Source.from_path(path)
    return FileRecord.of(source, options), read(source, options).require()


def _load_further(
    read: Reader[Data], roles: Sequence[Role], path: str, options: str, option: str
) -> tuple[FileRecord, Data]:
    """A file beside the first, whose reading options come as one quoted string."""
    parser = _FurtherOptions(add_help=False, allow_abbrev=False)
    add_file_options(parser, roles)
    try:
        words = shlex.split(options)
    except ValueError:
        raise InputError(f"--{option}-options has a quotation mark that is not closed.") from None
    try:
        return _load(read, path, read_options(parser.parse_args([*words, "--", path])))
    except InputError as error:
        advice = f"\nOptions for this file go in quotes: --{option}-options='...'" * ("--" in str(error))
        raise InputError(f"{path}: {error}{advice}") from None
