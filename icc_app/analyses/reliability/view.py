"""What every section of the reliability report is written from."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from icc_app.analyses.reliability.settings import ReliabilitySettings
from icc_app.analyses.reliability.words import Words
from icc_app.report import numbers
from icc_app.report.view import IccView
from icc_core.messages import InputError, Note
from icc_core.reliability.bands import GUIDELINES, Guideline
from icc_core.reliability.bland_altman import BlandAltman, bland_altman
from icc_core.reliability.design import as_analysed, why_one_way
from icc_core.reliability.forms import INTRA
from icc_core.reliability.notes import OF_SHARED_RATERS, why_widened
from icc_core.reliability.phrasing import in_terms_of
from icc_core.reliability.result import Form, IccResult, RatingDesign, Reason
from icc_core.reliability.scores import on_log_scale
from icc_core.reliability.study import Examination, Outcome
from icc_core.reliability.summary import (
    ErrorKind,
    MeasurementError,
    measurement_error,
    recorded_places,
    widest_bias,
)
from icc_core.tables.ratings.data import Ratings
from icc_core.tables.ratings.scales import is_yes_or_no

_DUST = 1e-9  # of the largest SEM


class WordedView(IccView):
    """Of one outcome, with or without further facets."""

    ratings: Ratings

    @property
    @abstractmethod
    def words(self) -> Words: ...

    @property
    @abstractmethod
    def scope(self) -> str: ...

    @property
    def icc_name(self) -> str:
        return "ICC"

    def why_widened(self, reason: Reason) -> str:
        return why_widened(reason, self.words.subject.many, self.words.cluster.one)


@dataclass(frozen=True)
class OutcomeView(WordedView):
    """Any one outcome, under the answers in force."""

    ratings: Ratings  # on the scale of the file
    result: IccResult
    settings: ReliabilitySettings

    @cached_property
    def words(self) -> Words:
        sems = [form.sem for form in self.result.forms.values()]
        least = min((sem for sem in sems if sem > _DUST * max(sems)), default=0)
        # A ratio such as 1.050 says all that it has to say after the point.
        places = numbers.error_places(least, 1 if self.settings.log else recorded_places(self.ratings.score))
        return replace(Words.of(self.settings, self.design, self.ratings), places=places)

    @cached_property
    def analysed(self) -> Ratings:
        return as_analysed(on_log_scale(self.ratings) if self.settings.log else self.ratings)

    @property
    def shares_raters(self) -> bool:
        """Whether one rater can be compared with another. It is the answer that decides, not the columns."""
        return self.result.choice.model != "one-way"

    @property
    def notes(self) -> list[Note]:
        words = self.words
        return [
            replace(note, message=self.why_one_way)
            if note.code == "one-way-only"
            else in_terms_of(note, words.study, words.rater.one, words.rater.many)
            for note in self.result.notes
            if self.shares_raters or note.code not in OF_SHARED_RATERS
        ]

    @property
    def why_one_way(self) -> str:
        return why_one_way(replace(self.design, study=self.words.study))

    @cached_property
    def has_error(self) -> bool:
        """Whether an amount of error means anything."""
        return not is_yes_or_no(self.ratings)

    def error(self, kind: ErrorKind | None = None, intra: bool = False) -> MeasurementError:
        kind = kind or self.settings.error
        return measurement_error(self.result, self.analysed, kind, log=self.settings.log, intra=intra)

    @cached_property
    def agreement(self) -> BlandAltman | None:
        """The limits of agreement, where there is just one pair to compare."""
        if not (self.has_error and self.shares_raters and self.analysed.rater and self.design.raters == 2):
            return None
        first, second = self.analysed.rater.names
        try:
            return bland_altman(self.analysed, first, second, self.confidence)
        except InputError:
            return None

    @property
    def widest_bias(self) -> float:
        return widest_bias(self.analysed)

    @property
    def design(self) -> RatingDesign:
        return self.result.fit.design

    @property
    def guideline(self) -> Guideline:
        return GUIDELINES[self.settings.guideline]

    @property
    def confidence(self) -> float:
        return self.result.fit.confidence

    @property
    def scope(self) -> str:
        """ " for these raters", where the study leaves a choice of claim."""
        if self.words.study != "raters" or not self.shares_raters:
            return ""
        raters = self.words.rater.many
        return f" for these {raters}" if self.result.claim == "these-raters" else f" for {raters} in general"

    @property
    def intra(self) -> Form | None:
        return self.result.forms.get(INTRA)

    @property
    def single_key(self) -> str:
        return replace(self.result.choice, unit="single").key

    @property
    def rating(self) -> str:
        """What the ICC is the reliability of."""
        return f"{'a single' if self.result.choice.unit == 'single' else 'the mean'} {self.words.rating.one}"


@dataclass(frozen=True)
class View(OutcomeView):
    """The outcome that is opened in full."""

    examined: Examination

    @classmethod
    def of(cls, examined: Examination, settings: ReliabilitySettings) -> "View":
        return cls(examined.ratings, examined.fit.choose(settings.choice(examined.fit)), settings, examined)

    @property
    def widest_bias(self) -> float:
        offsets = [one.estimate for one in self.examined.offsets]
        return max(offsets) - min(offsets) if offsets else math.nan


@dataclass(frozen=True)
class StudyView:
    """Every outcome that has a result, and for each of the others, why it has none."""

    outcomes: Sequence[OutcomeView]
    problems: dict[str, str]

    @classmethod
    def of(cls, outcomes: Sequence[Outcome], opened: View) -> "StudyView":
        views: list[OutcomeView] = []
        problems = {}
        for outcome in outcomes:
            if outcome.ratings is opened.ratings:
                views.append(opened)
                continue
            try:
                views.append(
                    OutcomeView(outcome.ratings, outcome.choose(opened.result.choice), opened.settings)
                )
            except InputError as error:
                problems[outcome.ratings.name] = str(error)
        return cls(views, problems)

    @property
    def has_several(self) -> bool:
        return len(self.outcomes) + len(self.problems) > 1

    @cached_property
    def _digits(self) -> int:
        forms = [form for one in self.outcomes for form in (one.result.form, one.intra) if form]
        cutoffs = self.outcomes[0].guideline.cutoffs
        return max(numbers.shared_digits(form.estimate, form.ci_reported, cutoffs) for form in forms)

    def icc(self, form: Form) -> numbers.Stated:
        """To the same digits throughout the manuscript."""
        return numbers.coefficient_with(form.estimate, form.ci_reported, digits=self._digits)
