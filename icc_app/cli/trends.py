"""`intraclass trends`: who is changing over time, and how fast."""

import argparse

from icc_app.analyses.trends.report import add_patient, analyse, study_result, trends_report
from icc_app.analyses.trends.settings import TrendSettings
from icc_app.cli.options import add_file_options, add_settings, read_options, read_settings
from icc_app.cli.output import add_output_options, emit
from icc_app.report.record import FileRecord
from icc_core.tables.source import Source
from icc_core.trends.columns import VISIT_ROLES
from icc_core.trends.reader import read_visits
from icc_core.trends.visits import position


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, TrendSettings)
    add_file_options(parser, VISIT_ROLES)
    add_output_options(parser)


def run(args: argparse.Namespace) -> int:
    settings, options = read_settings(args, TrendSettings), read_options(args)
    source = Source.from_path(args.file)
    analysis = analyse(FileRecord.of(source, options), read_visits(source, options).require(), settings)
    # The report only warns of an unreadable patient or an unknown ID. A script needs the exit status.
    result = add_patient(study_result(analysis, settings), analysis, settings)
    if settings.show:
        position(settings.show, analysis.fit.visits.subject.names, "subject")
    return emit(args, result.to_dict, lambda: trends_report(analysis, settings, patient_first=True))
