"""`intraclass biomarker synthetic` can also write its data."""

import argparse
from pathlib import Path
from typing import Any

from icc_app.analyses.synthetic.report import data_sheet
from icc_app.cli.command import AnalysisCommand
from icc_app.cli.output import write_sheet
from icc_app.spec import Run


class SyntheticCommand(AnalysisCommand):
    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--data", type=Path, metavar="OUT.csv", help="write the synthetic data to a file")

    def write_files(self, args: argparse.Namespace, run: Run[Any, Any]) -> None:
        if args.data:
            write_sheet(args, args.data, data_sheet(run.settings.samples()))
