"""The chosen columns as they were measured: what the data step hands to the mixture analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from icc_core.messages import InputError, Note, counted, listed
from icc_core.tables.source import FileRecord
from icc_core.values import Floats

FEWEST_ROWS, MOST_ROWS, MOST_EXPOSURES, MOST_COVARIATES, MOST_LEVELS = 30, 50_000, 100, 100, 50


@dataclass(frozen=True, eq=False)
class Variable:
    """NaN is missing. With `levels`, the values are positions in it."""

    name: str
    values: Floats
    levels: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class ExposurePanel:
    """A row for each person, incomplete ones included. `rows` says where each is in the user's table."""

    outcome: Variable
    exposures: tuple[Variable, ...]
    covariates: tuple[Variable, ...]
    rows: tuple[str, ...]
    notes: tuple[Note, ...] = ()
    file: FileRecord | None = None

    def __post_init__(self) -> None:
        check_size(len(self.rows), len(self.exposures), len(self.covariates))
        for column in self.covariates:
            if len(column.levels) > MOST_LEVELS:
                raise InputError(
                    f'The covariate "{column.name}" has {len(column.levels):,} categories, and the limit is '
                    f"{MOST_LEVELS}. Merge some, or leave it out."
                )
        complete = self.complete
        if complete.sum() < FEWEST_ROWS:
            gaps = f" Values are missing in {self.describe_gaps()}." if not complete.all() else ""
            raise InputError(
                f"A mixture analysis needs at least {FEWEST_ROWS} complete rows, and this table has "
                f"{complete.sum()}.{gaps}"
            )
        if len(np.unique(self.outcome.values[complete])) <= 2:
            raise InputError(
                f'The outcome "{self.outcome.name}" takes at most two values. These methods need a '
                "continuous outcome, such as a blood pressure or a test score."
            )

    @property
    def columns(self) -> tuple[Variable, ...]:
        return (self.outcome, *self.exposures, *self.covariates)

    @property
    def complete(self) -> np.ndarray:
        return np.all([np.isfinite(column.values) for column in self.columns], axis=0)

    def describe_gaps(self) -> str:
        """The columns with missing values, the worst first."""
        gaps = {column.name: int(np.isnan(column.values).sum()) for column in self.columns}
        worst_first = sorted(filter(gaps.get, gaps), key=lambda name: -gaps[name])
        return listed([f'"{name}" ({counted(gaps[name], "row")})' for name in worst_first])


def check_size(rows: int, exposures: int, covariates: int) -> None:
    if exposures < 2:
        raise InputError("A mixture needs at least two exposures. Choose their columns (--exposure COLUMN).")
    limits = {
        "rows": (rows, MOST_ROWS),
        "exposures": (exposures, MOST_EXPOSURES),
        "covariates": (covariates, MOST_COVARIATES),
    }
    for noun, (count, most) in limits.items():
        if count > most:
            raise InputError(f"There are {count:,} {noun}, and a mixture analysis takes at most {most:,}.")


def panel_from_frame(
    frame: pd.DataFrame,
    outcome: str,
    exposures: Sequence[str] | Mapping[str, str],
    covariates: Sequence[str] = (),
) -> ExposurePanel:
    """A covariate whose type is not numeric is taken as categories."""
    names = [outcome, *exposures, *covariates]
    for name in names:
        if list(frame.columns).count(name) != 1:
            columns = listed([str(column) for column in frame.columns], 40)
            raise InputError(f'There must be exactly one column "{name}". The columns are {columns}.')
        if names.count(name) > 1:
            raise InputError(f'"{name}" is named twice. A column can play one part only.')
    return ExposurePanel(
        _numeric(frame[outcome]),
        tuple(_numeric(frame[name]) for name in exposures),
        tuple(_covariate(frame[name]) for name in covariates),
        tuple(f"row {label}" for label in frame.index),
    )


def _numeric(series: pd.Series) -> Variable:
    if not pd.api.types.is_numeric_dtype(series):
        raise InputError(f'"{series.name}" must hold numbers, with NaN for a missing value.')
    values = series.to_numpy(float, na_value=np.nan)
    if np.isinf(values).any():
        raise InputError(f'"{series.name}" is infinite in row {series.index[np.isinf(values)][0]}.')
    return Variable(str(series.name), values)


def _covariate(series: pd.Series) -> Variable:
    if pd.api.types.is_numeric_dtype(series):
        return _numeric(series)
    codes, levels = pd.factorize(series)
    return Variable(str(series.name), np.where(codes < 0, np.nan, codes), tuple(map(str, levels)))
