"""Validated visits, and the choices that come before any fit: where time starts, and who takes part."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from icc_core.display import ShortRepr
from icc_core.matching import match_name
from icc_core.messages import InputError, Note, counted, listed
from icc_core.tables.formats.cells import Mask
from icc_core.tables.options import ReadOptions
from icc_core.tables.source import FileRecord
from icc_core.tables.values.factor import Factor, Variable
from icc_core.tables.values.labels import Labels, spelling_key
from icc_core.values import Codes, Floats

Origin = Literal["first-visit", "zero"]

DAYS_PER_YEAR = 365.25
PER_YEAR = {
    "year": 1,
    "month": 12,
    "week": DAYS_PER_YEAR / 7,
    "day": DAYS_PER_YEAR,
    "hour": 24 * DAYS_PER_YEAR,
    "minute": 24 * 60 * DAYS_PER_YEAR,
}
FIRST_YEAR, LAST_YEAR = 1800, 2200  # times between them are calendar years
MOST_GROUPS = 12
_PLURALS = {
    **{"child": "children", "person": "people", "family": "families", "mouse": "mice", "class": "classes"},
    **{"foot": "feet", "tooth": "teeth", "artery": "arteries", "vertebra": "vertebrae", "batch": "batches"},
}
EVERYONE = "all"  # the name of the only group, where the data have none


@dataclass(frozen=True)
class SheetColumn:
    name: str
    heading: str  # the name, unless several columns share their heading
    role: str
    span: tuple[float, float] | None  # of a column of numbers
    is_whole: bool
    is_text: bool


@dataclass(frozen=True)
class SheetLayout:
    """How the study's sheet was read, so that rows copied from it can be read alike."""

    columns: tuple[SheetColumn, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True, eq=False)
class Visits(ShortRepr):
    """`time`, `value` and `subject` have an entry for each visit, and the others one for each subject."""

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
    cluster: Factor | None = None
    covariates: tuple[Variable, ...] = ()
    subject_noun: str = "subject"
    cluster_noun: str = "cluster"
    layout: SheetLayout = field(default_factory=SheetLayout)

    @property
    def headcount(self) -> str:
        """Such as "120 eyes of 60 patients"."""
        subjects = count_of(len(self.subject.names), self.subject_noun)
        return (
            f"{subjects} of {count_of(len(self.cluster.names), self.cluster_noun)}"
            if self.cluster
            else subjects
        )

    @property
    def counts(self) -> Codes:
        return np.bincount(self.subject.codes)

    @property
    def first_times(self) -> Floats:
        first = np.full(len(self.subject.names), np.inf)
        np.minimum.at(first, self.subject.codes, self.time)
        return first

    @property
    def last_times(self) -> Floats:
        return -replace(self, time=-self.time).first_times

    @property
    def on_calendar(self) -> bool:
        """Whether the times are dates or years such as 2019.5, whose zero says nothing of a subject."""
        return self.dated or bool(self.time.min() >= FIRST_YEAR and self.time.max() <= LAST_YEAR)

    def counted_from(self, origin: Origin) -> "Visits":
        if origin == "zero":
            return self
        unit = self.time_unit or ("year" if self.on_calendar else "")
        return replace(self, time=self.time - self.first_times[self.subject.codes], time_unit=unit)

    def in_unit(self, unit: str) -> "Visits":
        if unit == self.time_unit:
            return self
        return replace(self, time=self.time * PER_YEAR[unit] / PER_YEAR[self.time_unit], time_unit=unit)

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
            cluster=self.cluster and Labels(self.cluster.codes, self.cluster.names).factor(kept),
            covariates=tuple(replace(one, values=one.values[kept]) for one in self.covariates),
        )

    def with_reference(self, name: str) -> "Visits":
        """The same visits with the named group first."""
        first = position(name, self.group.names, "group")
        order = [first, *(code for code in range(len(self.group.names)) if code != first)]
        names = tuple(self.group.names[code] for code in order)
        return replace(self, group=Factor(np.argsort(order)[self.group.codes], names))


def count_of(count: int, noun: str) -> str:
    return counted(count, noun, _PLURALS.get(noun))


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
