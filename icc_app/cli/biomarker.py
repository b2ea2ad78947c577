"""`intraclass biomarker`: repeat measurements."""

import argparse

from icc_app.analyses.biomarkers.report import analyse, repeats_report
from icc_app.analyses.biomarkers.settings import RepeatSettings
from icc_app.cli.options import add_file_options, add_settings, read_options, read_settings
from icc_app.cli.output import add_output_options, emit
from icc_app.report.record import FileRecord
from icc_core.biomarkers.layout import REPEAT_ROLES
from icc_core.biomarkers.reader import read_repeats
from icc_core.tables.source import Source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, RepeatSettings)
    add_file_options(parser, REPEAT_ROLES)
    add_output_options(parser)
    parser.epilog = f"See also: {parser.prog} spot --help, and {parser.prog} synthetic --help."


def run(args: argparse.Namespace) -> int:
    settings, options = read_settings(args, RepeatSettings), read_options(args)
    source = Source.from_path(args.file)
    analysis = analyse(FileRecord.of(source, options), read_repeats(source, options).require(), settings)
    shown = analysis.panel.result(settings.chemical) if settings.chemical else analysis.panel
    return emit(args, shown.to_dict, lambda: repeats_report(analysis, settings))
