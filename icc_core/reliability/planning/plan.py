"""The fewest subjects that meet a study's goal, and how many other numbers of raters would need."""

import math
from bisect import bisect_left
from dataclasses import astuple, dataclass, fields, replace
from typing import TYPE_CHECKING, Any, Unpack

from icc_core.messages import Note, counted
from icc_core.reliability.planning.chance import chance_of_goal
from icc_core.reliability.planning.study import Study, StudyKeywords
from icc_core.results import Result, frame_of
from icc_core.values import plain

if TYPE_CHECKING:
    import pandas as pd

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
    """How many subjects a reliability study needs.

    Attributes
    ----------
    study : Study
        What was planned for.
    size : Size
        The `subjects` to analyse, the number to `recruit`, the `ratings` in all, and the `chance` of meeting
        the goal. Each is None if the goal is out of reach, and a note then says why.
    trade : tuple of Size
        The same for several numbers of raters, the study's own among them.
    notes : tuple of Note

    Examples
    --------
    >>> plan_study(icc=0.8, lower=0.6).to_frame()[["raters", "subjects", "ratings"]].head(2)
       raters  subjects  ratings
    0       2        50      100
    1       3        33       99
    """

    study: Study
    size: Size
    trade: tuple[Size, ...]
    notes: tuple[Note, ...]

    def _headline(self) -> str:
        study, size = self.study, self.size
        needed = counted(size.subjects, "subject") if size.subjects else "out of reach"
        if size.recruit != size.subjects:
            needed += f" ({size.recruit:,} to recruit)"
        goal = (
            f"a lower limit above {study.lower:g}"
            if study.width is None
            else f"a width within {study.width:g}"
        )
        return (
            f"{needed} with {size.raters} raters, for {100 * study.assurance:g}% assurance of {goal} "
            f"if {study.form} = {study.icc:g}"
        )

    def to_frame(self) -> "pd.DataFrame":
        """A row for each number of `raters`: `subjects`, `recruit`, `ratings`, `chance` and `chosen`.

        Where the goal is out of reach, the four in the middle are missing.
        """
        rows = [(*astuple(size), size.raters == self.size.raters) for size in self.trade]
        table = frame_of(rows, [*(field.name for field in fields(Size)), "chosen"])
        return table.astype({"subjects": "Int64", "recruit": "Int64", "ratings": "Int64", "chance": float})

    def to_dict(self) -> dict[str, Any]:
        """The object that `intraclass plan --json` prints."""
        study, notes = self.study, [note.to_dict() for note in self.notes]
        method = {"interval": study.claim, "form": study.form}
        return plain(vars(self.size) | vars(study) | method | {"trade": self.trade, "notes": notes})


def plan_study(study: Study | None = None, **description: Unpack[StudyKeywords]) -> SampleSizePlan:
    """The fewest subjects that give a reliability study a good chance of meeting its goal.

    Parameters
    ----------
    study : Study, optional
        The whole description at once. Keywords replace its fields.
    icc : float
        The expected ICC of a single rating.
    raters : int, default 2
        Raters, or repeats, for each subject.
    lower, width : float
        The goal: a lower confidence limit to clear, or the interval's greatest full width. Give one.
    assurance : float, default 0.8
        The wanted chance of meeting the goal.
    confidence : float, default 0.95
        Of the two-sided interval.
    dropout : float, default 0
        The share of recruits who give no ratings.
    rater_bias : float, default 0
        The rater variance over the rater and residual variance together.
    interval : {"one-way", "these-raters", "other-raters", "consistency"}, optional
        Which interval has to meet the goal: by default "one-way" or, with rater bias, "these-raters".

    Returns
    -------
    SampleSizePlan
        A goal that is out of reach is an answer too, with `size.subjects` None.

    Raises
    ------
    InputError
        If a value is out of range, or there is not exactly one goal.

    Notes
    -----
    With n subjects and k raters, let r(ICC) = (1 + (k - 1) ICC) / (1 - ICC). The subjects' mean square over
    the error's is r(icc) times an F variable, so the chance that the lower limit clears `lower` is::

        P(F > q r(lower) / r(icc))

    where q is the (1 + confidence) / 2 quantile of F. Its degrees of freedom are n - 1 and n (k - 1), or
    (n - 1)(k - 1) for consistency. The chance of a width is exact too. That of an agreement interval is
    integrated numerically. Plans are for normally distributed scores and the textbook intervals.

    Examples
    --------
    >>> plan = plan_study(icc=0.8, raters=2, lower=0.6, dropout=0.1)
    >>> plan.size.subjects, plan.size.recruit
    (50, 56)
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
