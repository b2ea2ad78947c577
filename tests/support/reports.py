"""Run any analysis through its spec, and look into its report."""

import pandas as pd

from icc_app import registry
from icc_app.report.model import Copyable
from icc_core import ReadOptions, Source


def as_source(table, name="data.csv"):
    """A Source as it is, a path, or a DataFrame or dict of columns saved as CSV."""
    if isinstance(table, Source):
        return table
    if isinstance(table, pd.DataFrame | dict):
        frame = pd.DataFrame(table)
        return Source(name, frame.to_csv(index=any(frame.index.names)).encode())
    return Source.from_path(table)


def run_of(command, table=None, options=None, **settings):
    analysis = registry.analysis(command)
    loaded = None if table is None else analysis.file.load(as_source(table), options or ReadOptions())
    return analysis.run(loaded, analysis.settings(**settings))


def report_of(command, table=None, options=None, **settings):
    run = run_of(command, table, options, **settings)
    return registry.analysis(command).report(run, run.settings)


def blocks(report, kind, title=""):
    return [b for b in report.blocks() if isinstance(b, kind) and getattr(b, "title", "").startswith(title)]


def paragraph(report):
    return blocks(report, Copyable)[0].text


def recorded(report):
    """The record's command line, and what its Python leaves in `result`."""
    command, python = (block.text for block in report.sections[-1].blocks if isinstance(block, Copyable))
    names = {"print": lambda *values: list(map(repr, values))}
    exec(python, names)
    return command, names["result"]
