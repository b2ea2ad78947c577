"""`intraclass biomarker spot`: long-term levels from one sample for each person."""

import argparse

from icc_app.analyses.biomarkers.settings import SpotSettings
from icc_app.analyses.spot.report import analyse_spot, spot_report
from icc_app.cli.options import add_file_options, add_settings, read_options, read_settings
from icc_app.cli.output import add_output_options, emit
from icc_app.report.record import FileRecord
from icc_core.biomarkers.layout import SPOT_ROLES
from icc_core.biomarkers.reader import read_spot
from icc_core.messages import InputError
from icc_core.tables.source import Source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, SpotSettings)
    add_file_options(parser, SPOT_ROLES, optional=True)
    add_output_options(parser)
    parser.epilog = "Give a FILE, or --gm and --gsd."


def run(args: argparse.Namespace) -> int:
    settings, options = read_settings(args, SpotSettings), read_options(args)
    if args.file is None:
        analysis = analyse_spot(None, (), settings)
    elif settings.is_summary:
        raise InputError("Give a file, or --gm and --gsd, but not both.")
    else:
        source = Source.from_path(args.file)
        analysis = analyse_spot(
            FileRecord.of(source, options), read_spot(source, options).require(), settings
        )
    return emit(args, lambda: analysis.result.to_dict(settings.spot_value), lambda: spot_report(analysis))
