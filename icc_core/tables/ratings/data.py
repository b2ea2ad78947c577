"""Validated ratings: what the data step hands to the reliability analysis."""

from dataclasses import dataclass
from typing import Literal

from icc_core.display import ShortRepr
from icc_core.messages import Note
from icc_core.tables.formats.addresses import CellPositions
from icc_core.tables.source import FileRecord
from icc_core.tables.values.factor import Factor
from icc_core.values import Floats

StudyKind = Literal["raters", "trials", "occasions"]


@dataclass(frozen=True, eq=False)
class Clusters:
    """Small groups of subjects that were sampled together, such as the eyes of a patient."""

    of_subject: Factor  # a label for each subject, where other factors have one for each rating
    subject_noun: str = ""  # "eye" and "patient", where the headings say
    cluster_noun: str = ""


@dataclass(frozen=True, eq=False)
class Ratings(ShortRepr):
    """One finite score per rating.

    `rater` is None when the file does not say who rated, which leaves the one-way forms.
    `trial` is set when a rater may score a subject more than once; otherwise each pair is unique.
    """

    score: Floats
    subject: Factor
    rater: Factor | None
    trial: Factor | None = None
    cells: CellPositions | None = None
    name: str = ""  # the outcome or subgroup, when a file holds several
    unit: str = ""  # as found in the cells or the header
    notes: tuple[Note, ...] = ()
    study: StudyKind = "raters"  # what `rater` holds, going by its names
    measured: str = ""  # the outcome in `name`
    subgroup: str = ""  # the subgroup in `name`, with its column: "Site: Leeds"
    clusters: Clusters | None = None
    file: FileRecord | None = None
    unlogged: "Ratings | None" = None  # the ratings that these are the logarithms of
