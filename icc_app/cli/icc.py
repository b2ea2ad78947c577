"""`intraclass icc`: the ICC of a rating spreadsheet."""

import argparse
from collections.abc import Sequence
from typing import Any

from icc_app.analyses.reliability.report import analysis_of_fits, reliability_report
from icc_app.analyses.reliability.settings import ReliabilitySettings
from icc_app.cli.options import add_file_options, add_settings, read_options, read_settings
from icc_app.cli.output import add_output_options, emit
from icc_app.report.model import Report
from icc_app.report.record import FileRecord
from icc_core.messages import InputError
from icc_core.reliability.study import Outcome, find_outcome, fit_outcomes
from icc_core.tables.rating_reader import read_ratings
from icc_core.tables.ratings.roles import RATING_ROLES
from icc_core.tables.source import Source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, ReliabilitySettings)
    add_file_options(parser, RATING_ROLES)
    add_output_options(parser)


def run(args: argparse.Namespace) -> int:
    settings, options = read_settings(args, ReliabilitySettings), read_options(args)
    source = Source.from_path(args.file)
    data = read_ratings(source, options).require()
    outcomes = fit_outcomes(data, settings.confidence, settings.null, settings.log, settings.independent)

    def as_report() -> Report:
        return reliability_report(
            analysis_of_fits(FileRecord.of(source, options), outcomes, settings), settings
        )

    return emit(args, lambda: _as_dict(outcomes, settings), as_report)


def _as_dict(outcomes: Sequence[Outcome], settings: ReliabilitySettings) -> dict[str, Any]:
    _, fit = find_outcome(outcomes, settings.outcome)
    choice = settings.choice(fit)
    if settings.outcome or len(outcomes) == 1:
        return fit.choose(choice).to_dict()
    results = {}
    for outcome in outcomes:
        try:
            results[outcome.ratings.name] = outcome.choose(choice).to_dict()
        except InputError as error:
            results[outcome.ratings.name] = {"error": str(error)}
    return {"outcomes": results}
