"""`intraclass biomarker`: repeat measurements or, after the word spot or synthetic, those parts."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from icc_app.cli.options import add_file_options, add_settings, read_options, read_settings
from icc_app.cli.output import add_output_options, emit, write_new
from icc_app.reports.biomarkers.report import analyse, repeats_report
from icc_app.reports.biomarkers.settings import RepeatSettings, SpotSettings, SyntheticSettings
from icc_app.reports.biomarkers.spot import analyse_spot, spot_report
from icc_app.reports.biomarkers.synthetic import data_sheet, synthetic_report
from icc_app.reports.record import FileRecord
from icc_core.biomarkers.analysis import biomarker_icc
from icc_core.biomarkers.layout import REPEAT_ROLES, SPOT_ROLES
from icc_core.biomarkers.reader import read_repeats, read_spot
from icc_core.biomarkers.synthetic import compare_estimators, synthetic_samples
from icc_core.messages import InputError
from icc_core.tables.source import Source
from icc_core.values import plain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, RepeatSettings)
    add_file_options(parser, REPEAT_ROLES)
    add_output_options(parser)
    parser.epilog = f"See also: {parser.prog} spot --help, and {parser.prog} synthetic --help."
    parts = {"spot": _spot_parser(parser.prog), "synthetic": _synthetic_parser(parser.prog)}
    parse_repeats: Callable[..., Any] = parser.parse_known_args

    # argparse has no optional subcommand, so the first word is looked at here.
    def parse(words: Sequence[str], namespace: Any) -> Any:
        if words and words[0] in parts:
            return parts[words[0]].parse_known_args(words[1:], namespace)
        return parse_repeats(words, namespace)

    vars(parser)["parse_known_args"] = parse


def _spot_parser(command: str) -> argparse.ArgumentParser:
    purpose = "long-term levels from one sample for each person: give a FILE, or --gm and --gsd"
    parser = argparse.ArgumentParser(f"{command} spot", description=purpose, allow_abbrev=False)
    add_settings(parser, SpotSettings)
    add_file_options(parser, SPOT_ROLES)
    file = next(action for action in parser._actions if action.dest == "file")
    file.nargs, file.required = "?", False
    add_output_options(parser)
    parser.set_defaults(run=_spot)
    return parser


def _synthetic_parser(command: str) -> argparse.ArgumentParser:
    purpose = "make a synthetic study, or compare the three estimators on many"
    parser = argparse.ArgumentParser(f"{command} synthetic", description=purpose, allow_abbrev=False)
    add_settings(parser, SyntheticSettings)
    parser.add_argument("--data", type=Path, metavar="OUT.csv", help="write the synthetic data to a file")
    add_output_options(parser)
    parser.set_defaults(run=_synthetic)
    return parser


def run(args: argparse.Namespace) -> int:
    settings, options = read_settings(args, RepeatSettings), read_options(args)
    source = Source.from_path(args.file)
    analysis = analyse(FileRecord.of(source, options), read_repeats(source, options).require(), settings)
    shown = analysis.panel.result(settings.chemical) if settings.chemical else analysis.panel
    return emit(args, shown.to_dict, lambda: repeats_report(analysis, settings))


def _spot(args: argparse.Namespace) -> int:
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


def _synthetic(args: argparse.Namespace) -> int:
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
