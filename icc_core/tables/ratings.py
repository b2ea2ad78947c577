"""Validated ratings: what the data step hands to the reliability analysis."""

from dataclasses import dataclass
from typing import Literal

from icc_core.messages import Note
from icc_core.values import Codes, Floats

Study = Literal["raters", "trials", "occasions"]


@dataclass(frozen=True, eq=False)
class Factor:
    """A label for each value. Codes run from 0, and every name is in use."""

    codes: Codes
    names: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Cells:
    """Where each value stands in the user's sheet, counted from 0."""

    rows: Codes
    columns: Codes

    def address(self, index: int) -> str:
        return f"{column_letter(int(self.columns[index]))}{self.rows[index] + 1}"


@dataclass(frozen=True, eq=False)
class Clusters:
    """Small groups of subjects that were sampled together, such as the eyes of a patient."""

    of_subject: Factor  # a label for each subject, where other factors have one for each rating
    subject_noun: str = ""  # "eye" and "patient", where the headings say
    cluster_noun: str = ""


@dataclass(frozen=True, eq=False)
class Ratings:
    """One finite score per rating.

    `rater` is None when the file does not say who rated, which leaves the one-way forms.
    `trial` is set when a rater may score a subject more than once; otherwise each pair is unique.
    """

    score: Floats
    subject: Factor
    rater: Factor | None
    trial: Factor | None = None
    cells: Cells | None = None
    name: str = ""  # the outcome or subgroup, when a file holds several
    unit: str = ""  # as found in the cells or the header
    notes: tuple[Note, ...] = ()
    study: Study = "raters"  # what `rater` holds, going by its names
    measured: str = ""  # the outcome in `name`
    subgroup: str = ""  # the subgroup in `name`, with its column: "Site: Leeds"
    clusters: Clusters | None = None


def column_letter(index: int) -> str:
    """
    >>> column_letter(0), column_letter(27)
    ('A', 'AB')
    """
    head, tail = divmod(index, 26)
    return (column_letter(head - 1) if head else "") + chr(ord("A") + tail)
