"""`intraclass biomarker synthetic`: make a synthetic study, or compare the estimators on many."""

import argparse
from pathlib import Path
from typing import Any

from icc_app.analyses.biomarkers.settings import SyntheticSettings
from icc_app.analyses.synthetic.report import data_sheet, synthetic_report
from icc_app.cli.options import add_settings, read_settings
from icc_app.cli.output import add_output_options, emit, write_new
from icc_core.biomarkers.analysis import biomarker_icc
from icc_core.biomarkers.synthetic import compare_estimators, synthetic_samples
from icc_core.messages import InputError
from icc_core.values import plain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, SyntheticSettings)
    parser.add_argument("--data", type=Path, metavar="OUT.csv", help="write the synthetic data to a file")
    add_output_options(parser)


def run(args: argparse.Namespace) -> int:
    settings = read_settings(args, SyntheticSettings)
    samples = synthetic_samples(settings.study(), settings.seed)
    comparison = compare_estimators(settings.runs, settings.comparison_seed) if settings.compare else None
    if args.data:
        from icc_app.export.workbook import csv_sheet

        write_new(args, args.data, csv_sheet(data_sheet(samples)))

    def as_dict() -> dict[str, Any]:
        try:
            result = biomarker_icc(samples).to_dict()
        except InputError as error:
            result = {"error": str(error)}
        study = {"study": plain(settings.study()), "seed": settings.seed}
        return {**study, "result": result, "comparison": comparison and comparison.to_dict()}

    return emit(args, as_dict, lambda: synthetic_report(settings, comparison))
