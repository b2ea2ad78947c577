"""What every section of the reliability report is written from."""

from dataclasses import dataclass

from icc_app.reports import numbers
from icc_app.reports.reliability.settings import ReliabilitySettings
from icc_app.reports.reliability.words import Words
from icc_core.reliability.bands import GUIDELINES, Guideline
from icc_core.reliability.result import Design, IccResult
from icc_core.reliability.study import Examination
from icc_core.values import Interval


@dataclass(frozen=True)
class View:
    examined: Examination
    result: IccResult
    settings: ReliabilitySettings
    words: Words

    @classmethod
    def of(cls, examined: Examination, settings: ReliabilitySettings) -> "View":
        fit = examined.fit
        words = Words.of(settings, fit.design, examined.ratings.unit)
        return cls(examined, fit.choose(settings.choice(fit)), settings, words)

    @property
    def design(self) -> Design:
        return self.result.fit.design

    @property
    def guideline(self) -> Guideline:
        return GUIDELINES[self.settings.guideline]

    @property
    def ci(self) -> str:
        """ "95% CI" """
        return f"{numbers.level(self.result.fit.confidence)} CI"

    @property
    def new_raters(self) -> Interval | None:
        """The interval for other raters, where the chosen form makes a claim about them."""
        return self.result.form.ci_new_raters if self.result.choice.model == "two-way-random" else None

    @property
    def single_key(self) -> str:
        return self.result.choice.key.replace(",k)", ",1)")

    def icc(self, value: float) -> str:
        """With a third digit where two would make the interval look like a point."""
        low, high = self.result.ci
        return numbers.coefficient(value, self.guideline.cutoffs, 3 if 0 < high - low < 0.01 else 2)

    def limits(self, interval: Interval) -> str:
        return numbers.span(interval, self.icc)
