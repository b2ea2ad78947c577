"""Validated visits, and the choices that come before any fit: where time starts, and who takes part."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from icc_core.display import ShortRepr
from icc_core.matching import match_name
from icc_core.messages import InputError, Note, listed
from icc_core.tables.formats.cells import Mask
from icc_core.tables.source import FileRecord
from icc_core.tables.values.factor import Factor
from icc_core.tables.values.labels import Labels, spelling_key
from icc_core.values import Codes, Floats

Origin = Literal["first-visit", "zero"]

DAYS_PER_YEAR = 365.25
MOST_GROUPS = 12
EVERYONE = "all"  # the name of the only group, where the data have none


@dataclass(frozen=True, eq=False)
class Visits(ShortRepr):
    """`time`, `value` and `subject` have an entry for each visit, and `group` one for each subject."""

    time: Floats
    value: Floats
    subject: Factor
    group: Factor
    dated: bool = False  # the times were dates, and are now years
    time_unit: str = ""  # singular: "year"
    name: str = ""
    unit: str = ""
    notes: tuple[Note, ...] = ()
    file: FileRecord | None = None

    @property
    def counts(self) -> Codes:
        return np.bincount(self.subject.codes)

    @property
    def first_times(self) -> Floats:
        first = np.full(len(self.subject.names), np.inf)
        np.minimum.at(first, self.subject.codes, self.time)
        return first

    @property
    def on_calendar(self) -> bool:
        """Whether the times are dates or years such as 2019.5, whose zero says nothing of a subject."""
        return self.dated or bool(self.time.min() >= 1800 and self.time.max() <= 2200)

    def counted_from(self, origin: Origin) -> "Visits":
        if origin == "zero":
            return self
        unit = self.time_unit or ("year" if self.on_calendar else "")
        return replace(self, time=self.time - self.first_times[self.subject.codes], time_unit=unit)

    def of_subjects(self, kept: Mask) -> "Visits":
        """The visits of some subjects, each one's together and in order of time. All groups stay named."""
        rows = np.lexsort((self.time, self.subject.codes))
        rows = rows[kept[self.subject.codes[rows]]]
        return replace(
            self,
            time=self.time[rows],
            value=self.value[rows],
            subject=Labels(self.subject.codes, self.subject.names).factor(rows),
            group=Factor(self.group.codes[kept], self.group.names),
        )

    def with_reference(self, name: str) -> "Visits":
        """The same visits with the named group first."""
        first = position(name, self.group.names, "group")
        order = [first, *(code for code in range(len(self.group.names)) if code != first)]
        names = tuple(self.group.names[code] for code in order)
        return replace(self, group=Factor(np.argsort(order)[self.group.codes], names))


def position(name: str, names: tuple[str, ...], noun: str) -> int:
    """Where a name stands, whatever its case and spacing."""
    if (found := match_name(name, names, lambda text: spelling_key(text.strip()))) is not None:
        return found
    raise InputError(f'There is no {noun} "{name}". The {noun}s are {listed(names, MOST_GROUPS)}.')


def subject_groups(subject: Codes, group: Codes) -> tuple[Codes, Mask]:
    """Each subject's first stated group, or -1, and the rows that state another."""
    stated = np.flatnonzero(group >= 0)
    subjects, first = np.unique(subject[stated], return_index=True)
    groups = np.full(int(subject.max()) + 1, -1)
    groups[subjects] = group[stated[first]]
    return groups, (group >= 0) & (group != groups[subject])


def one_group(subject: Factor) -> Factor:
    return Factor(np.zeros(len(subject.names), np.intp), (EVERYONE,))
