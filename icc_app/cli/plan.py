"""`intraclass plan`: how many subjects a reliability study needs."""

import argparse

from icc_app.analyses.planning.report import PlanSettings, plan_report
from icc_app.cli.options import add_settings, read_settings
from icc_app.cli.output import add_output_options, emit
from icc_core.reliability.planning.plan import plan_study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Give --icc and one goal, --lower or --width: intraclass plan --icc 0.8 --lower 0.6"
    add_settings(parser, PlanSettings)
    add_output_options(parser)


def run(args: argparse.Namespace) -> int:
    settings = read_settings(args, PlanSettings)
    return emit(args, lambda: plan_study(settings.study()).to_dict(), lambda: plan_report(settings))
