"""`intraclass mixtures`: what a panel of exposures does to a health outcome."""

import argparse
import sys
from dataclasses import replace
from functools import partial

from icc_app.analyses.mixtures.report import gather, mixture_report, prepare
from icc_app.analyses.mixtures.settings import MixtureSettings
from icc_app.cli.options import add_file_options, add_settings, read_options, read_settings
from icc_app.cli.output import add_output_options, emit
from icc_app.report.record import FileRecord
from icc_core.messages import InputError
from icc_core.mixtures.analysis import fit_method
from icc_core.mixtures.reader import EXPOSURE, PANEL_ROLES, read_exposure_list, read_panel
from icc_core.tables.options import IGNORE, ReadOptions
from icc_core.tables.source import Source
from icc_core.tables.structure.opening import open_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--exposures", metavar="FILE", help="a list of the exposures, with any groups in a second column"
    )
    add_settings(parser, MixtureSettings)
    add_file_options(parser, PANEL_ROLES)
    add_output_options(parser)


def run(args: argparse.Namespace) -> int:
    settings, options = read_settings(args, MixtureSettings), read_options(args)
    source = Source.from_path(args.file)
    if args.exposures:
        settings, options = _with_listed(Source.from_path(args.exposures), source, settings, options)
    prepared = prepare(FileRecord.of(source, options), read_panel(source, options).require(), settings)
    # Every setting is checked, and the slowest method runs last, so that a slip costs no long wait.
    tuning = settings.tuning(settings.methods)
    gather(prepared, {}, settings).to_dict()
    fits = {}
    try:
        for method in sorted(dict.fromkeys(settings.methods), key="bkmr".__eq__):
            fits[method] = fit_method(prepared.design, method, tuning, partial(_show_progress, method))
    finally:
        _overwrite("")
    return emit(
        args, gather(prepared, fits, settings).to_dict, partial(mixture_report, prepared, fits, settings)
    )


def _with_listed(
    listing: Source, source: Source, settings: MixtureSettings, options: ReadOptions
) -> tuple[MixtureSettings, ReadOptions]:
    """The list as roles and groups, which is also how the report's record states it."""
    table = open_table(source, options)
    if table.findings.error:
        raise InputError(table.findings.error)
    listed = read_exposure_list(listing, table)
    for name, role in options.roles.items():
        column = table.find(name)
        if column is not None and table.names[column] in listed and role != EXPOSURE:
            if role != IGNORE:
                raise InputError(f'"{name}" is an exposure in {listing.name}, and also --{role}. Choose one.')
            del listed[table.names[column]]
    groups = (*(f"{name}={group}" for name, group in listed.items() if group), *settings.groups)
    return replace(settings, groups=groups), options.merged(
        ReadOptions(roles=dict.fromkeys(listed, EXPOSURE))
    )


def _show_progress(method: str, share: float, message: str) -> None:
    _overwrite(f"{method}: {share:.0%}, {message}")


def _overwrite(line: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{line:<60}\r", end="", file=sys.stderr, flush=True)
