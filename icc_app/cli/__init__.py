"""The `intraclass` command. Each subcommand is a module with `add_arguments(parser)` and `run(args)`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from icc_core.messages import InputError
from icc_core.version import __version__

COMMANDS = {
    "serve": "run the app",
    "icc": "the ICC of a rating spreadsheet",
    "plan": "how many subjects a reliability study needs",
    "biomarker": "how well one sample of a biomarker stands for a person",
    "biomarker spot": "long-term levels from one sample for each person",
    "biomarker synthetic": "make a synthetic study, or compare the three estimators on many",
    "features": "an ICC for each of many genes or other features",
    "trends": "who is changing over time, and how fast",
    "mixtures": "what a panel of exposures does to a health outcome",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv) or ["serve", "--open"]
    if " ".join(words[:2]) in COMMANDS:
        words[:2] = [" ".join(words[:2])]
    parser = argparse.ArgumentParser(
        prog="intraclass",
        description="The intraclass correlation, from spreadsheet to manuscript. Alone, it opens the app.",
    )
    parser.add_argument("--version", action="version", version=f"intraclass {__version__}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        # Only the command in use is imported, which keeps start-up quick.
        if name == words[0]:
            module = import_module(f"{__name__}.{name.replace(' ', '_')}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        return args.run(args)
    except InputError as error:
        from icc_app.export.text import printable

        print(f"intraclass: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has left. Python would complain again as it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
