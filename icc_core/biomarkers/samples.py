"""One chemical's validated measurements, and the detection limits that a user states for them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from icc_core.display import ShortRepr
from icc_core.matching import match_name
from icc_core.messages import InputError, Note, counted, listed
from icc_core.tables.formats.addresses import CellPositions
from icc_core.tables.formats.cells import Mask
from icc_core.tables.laboratory.names import is_logged
from icc_core.tables.roles.words import label_key
from icc_core.tables.source import FileRecord
from icc_core.tables.values.detection_limits import typed_limits
from icc_core.tables.values.factor import Factor
from icc_core.values import Floats


@dataclass(frozen=True, eq=False)
class Covariate(ShortRepr):
    """NaN where it is missing. With `levels`, the values are positions among those categories."""

    name: str
    values: Floats
    levels: tuple[str, ...] = ()
    logged: bool = False  # the values are base-2 logarithms, so that a slope is per doubling


@dataclass(frozen=True, eq=False)
class Samples(ShortRepr):
    """Where `below` is set, `value` is that sample's detection limit, or NaN until one is stated."""

    value: Floats
    below: Mask
    subject: Factor
    covariates: tuple[Covariate, ...] = ()
    name: str = ""
    unit: str = ""
    cells: CellPositions | None = None
    notes: tuple[Note, ...] = ()
    file: FileRecord | None = None

    @property
    def lacks_limit(self) -> Mask:
        return np.isnan(self.value)

    def places(self, where: Mask) -> str:
        """How many of the values these are, and where the first stands."""
        first = f", from {self.cells.address(int(np.argmax(where)))} on" if self.cells else ""
        return counted(int(where.sum()), "value") + first


def find_chemical(names: Sequence[str], wanted: str) -> int:
    if (found := match_name(wanted, names, label_key)) is not None:
        return found
    raise InputError(f'There is no chemical "{wanted.strip()}". The file has {listed(tuple(names), 20)}.')


def limits_by_chemical(entries: Sequence[str], chemicals: Sequence[Samples]) -> dict[str, float]:
    names = [samples.name for samples in chemicals]
    results = {samples.name: (samples.value, samples.below) for samples in chemicals}
    return typed_limits(entries, results, lambda typed: names[find_chemical(names, typed)])


def with_limit(samples: Samples, limit: float | None) -> Samples:
    """The samples with a limit for every value below detection. Any number under `limit` becomes one too."""
    if limit is None:
        if (unknown := samples.lacks_limit).any():
            raise InputError(
                f"Some results are below detection with no limit given ({samples.places(unknown)}). Enter "
                f'the detection limit under "Your study" (--lod {samples.name or "NAME"}=NUMBER), after its '
                "chemical's name if there are several, or add a column of limits. "
                "Where results read <LOQ, give that limit."
            )
        return samples
    under = (samples.value < limit) & ~samples.below
    notes = list(samples.notes)
    if under.any():
        message = f"Numbers under the limit of {limit:g} count as below detection ({samples.places(under)})."
        notes.append(Note("under-stated-limit", message))
    return replace(
        samples, value=np.fmax(samples.value, limit), below=samples.below | under, notes=tuple(notes)
    )


def on_scale(samples: Samples, log: bool) -> Floats:
    if not log:
        return samples.value
    if is_logged(samples.name):
        raise InputError(
            f'"{samples.name}" holds logarithms already, by its name. Turn off the log scale under '
            '"Your study" (--no-log), or give the concentrations themselves.'
        )
    if (bad := samples.value <= 0).any():
        raise InputError(
            f"Zero and negative values have no logarithm ({samples.places(bad)}). If they are real, turn "
            'off the log scale under "Your study" (--no-log).'
        )
    return np.log(samples.value)
