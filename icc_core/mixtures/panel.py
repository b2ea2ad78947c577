"""The chosen columns as they were measured: what the data step hands to the mixture analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from icc_core.display import ShortRepr
from icc_core.messages import InputError, Note, counted, listed
from icc_core.tables.formats.cells import Mask
from icc_core.tables.source import FileRecord
from icc_core.tables.values.factor import Variable

FEWEST_ROWS, MOST_ROWS, MOST_EXPOSURES, MOST_COVARIATES, MOST_LEVELS = 30, 50_000, 100, 100, 50


@dataclass(frozen=True, eq=False)
class Concentration(Variable):
    """Where `below` is set, the value is that cell's detection limit, or NaN until one is stated.

    `stand_ins` are numbers that were filled in for results below a limit that the table does not give.
    """

    below: Mask = field(kw_only=True)
    stand_ins: Mask | None = field(default=None, kw_only=True)

    @property
    def lacks_limit(self) -> Mask:
        return self.below & np.isnan(self.values)


def below_detection(column: Variable) -> Mask:
    return column.below if isinstance(column, Concentration) else np.zeros(len(column.values), bool)


def _is_missing(column: Variable) -> Mask:
    return ~(np.isfinite(column.values) | below_detection(column))


@dataclass(frozen=True, eq=False)
class ExposurePanel(ShortRepr):
    """A row for each person, incomplete ones included. `rows` says where each is in the user's table."""

    outcome: Variable
    exposures: tuple[Concentration, ...]
    covariates: tuple[Variable, ...]
    rows: tuple[str, ...]
    notes: tuple[Note, ...] = ()
    file: FileRecord | None = None
    ids: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # each ID column, as written
    groups: Mapping[str, str] = field(default_factory=dict)  # from a list in a second file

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
        return ~np.any([_is_missing(column) for column in self.columns], axis=0)

    def describe_gaps(self) -> str:
        """The columns with missing values, the worst first."""
        gaps = {column.name: int(_is_missing(column).sum()) for column in self.columns}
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
