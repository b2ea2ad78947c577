"""The fewest subjects that meet a study's goal, and how many other numbers of raters would need."""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import Any

from icc_core.messages import Note, counted
from icc_core.reliability.planning.chance import chance_of_goal
from icc_core.reliability.planning.study import Study
from icc_core.results import Result
from icc_core.values import plain

FEWEST_SUBJECTS, MOST_SUBJECTS = 5, 100_000

_ENDLESS = 100_000_000
_USUAL_RATERS, _MANY_RATERS = (2, 3, 4, 5, 6, 8, 10), (15, 20, 30, 50)
_ADVISED_SUBJECTS = 30


@dataclass(frozen=True)
class Size:
    """The study that a number of raters calls for. The rest is None when no study of theirs will do."""

    raters: int
    subjects: int | None = None  # with every rating complete
    recruit: int | None = None  # before drop-out
    ratings: int | None = None
    chance: float | None = None  # of meeting the goal, so at least the assurance


@dataclass(frozen=True)
class SampleSizePlan(Result):
    study: Study
    size: Size
    trade: tuple[Size, ...]  # by number of raters, the study's own among them
    notes: tuple[Note, ...]

    def to_dict(self) -> dict[str, Any]:
        """The object that `intraclass plan --json` prints."""
        study, notes = self.study, [note.to_dict() for note in self.notes]
        method = {"interval": study.claim, "form": study.form}
        return plain(vars(self.size) | vars(study) | method | {"trade": self.trade, "notes": notes})


def plan_study(study: Study | None = None, **description: Any) -> SampleSizePlan:
    """
    >>> plan_study(icc=0.8, raters=2, lower=0.6, dropout=0.1).size.recruit
    56
    """
    study = replace(study, **description) if study else Study(**description)
    sizes = {k: study_size(replace(study, raters=k)) for k in {*_USUAL_RATERS, study.raters}}
    for k in _MANY_RATERS:
        if sum(size.subjects is not None for size in sizes.values()) < 2:
            sizes[k] = study_size(replace(study, raters=k))
    size, trade = sizes[study.raters], tuple(sizes[k] for k in sorted(sizes))
    notes = _notes(study, size.subjects) if size.subjects else [_out_of_reach(study, trade)]
    return SampleSizePlan(study, size, trade, tuple(notes)).answering(None, **vars(study))


def study_size(study: Study) -> Size:
    """
    >>> study_size(Study(icc=0.9, raters=3, lower=0.75)).subjects
    23
    """
    subjects = _fewest_subjects(study)
    if subjects is None:
        return Size(study.raters)
    recruit = math.ceil(round(subjects / (1 - study.dropout), 9))
    return Size(study.raters, subjects, recruit, subjects * study.raters, chance_of_goal(study, subjects))


def _fewest_subjects(study: Study) -> int | None:
    def enough(subjects: int) -> bool:
        return chance_of_goal(study, subjects) >= study.assurance

    # Upwards from small studies, since with rater bias the largest is not always the likeliest to succeed.
    too_few, size = FEWEST_SUBJECTS - 1, 32
    while not enough(size):
        if size == MOST_SUBJECTS:
            return None
        too_few, size = size, min(size * (2 if size < 500 else 8), MOST_SUBJECTS)
    return bisect_left(range(size), True, too_few + 1, key=enough)


def _out_of_reach(study: Study, trade: tuple[Size, ...]) -> Note:
    cause = f"The goal needs more than {MOST_SUBJECTS:,} subjects."
    if study.feels_bias and study.rater_bias and chance_of_goal(study, _ENDLESS) < study.assurance:
        cause = (
            f"With {study.raters} raters, no number of subjects gives that chance of meeting the goal. The "
            "interval allows for differences between raters, and only more raters can narrow that part of it."
        )
    remedy = "Choose an easier goal"
    if study.feels_bias and study.rater_bias:
        remedy += ", or reduce the bias by training the raters"
    for size in trade:
        if size.subjects and size.raters > study.raters:
            remedy = f"With {size.raters} raters it takes {counted(size.subjects, 'subject')}"
            break
    return Note("out-of-reach", f"{cause} {remedy}.", "warning")


def _notes(study: Study, subjects: int) -> list[Note]:
    notes = []
    if (study.interval is None or study.feels_bias) and not study.rater_bias:
        text = (
            "This plan assumes that no rater scores steadily higher than another. If the same raters score "
            "everyone and may differ, enter a rater bias: it can call for many more subjects."
        )
        notes.append(Note("no-rater-bias", text))
    if study.claim == "these-raters":
        others = chance_of_goal(replace(study, interval="other-raters"), subjects)
        chance = "under 1%" if others < 0.01 else "over 99%" if others > 0.99 else f"{others:.0%}"
        text = (
            "The plan is for a claim about the raters in the study. In the same study, the interval for "
            f"other raters like them meets the goal with a chance of {chance}."
        )
        notes.append(Note("these-raters-only", text))
    if study.rater_bias and not study.feels_bias:
        reason = (
            "consistency sets it aside"
            if study.claim == "consistency"
            else "when each subject has their own raters, it is part of the error in the expected ICC"
        )
        notes.append(Note("bias-not-used", f"Rater bias does not change this plan: {reason}."))
    if subjects < _ADVISED_SUBJECTS:
        text = (
            f"Koo and Li (2016) advise at least {_ADVISED_SUBJECTS} subjects. A smaller study leans heavily "
            "on the expected ICC being right, and on the scores being normally distributed."
        )
        notes.append(Note("few-subjects", text))
    return notes
