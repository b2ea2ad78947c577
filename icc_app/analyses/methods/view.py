"""A comparison, with the words and digits that the report uses for it."""

import math
from dataclasses import dataclass
from functools import cached_property

from icc_app.analyses.methods.settings import MethodsSettings
from icc_app.report import numbers
from icc_app.report.view import IntervalView
from icc_app.report.wording import Noun, with_unit
from icc_core.methods.comparison import Comparison
from icc_core.methods.estimate import Estimate
from icc_core.methods.limits import Limits
from icc_core.methods.pairs import Pairs
from icc_core.reliability.summary import recorded_places

PAIR = Noun.of("pair")
_VERDICTS = {
    "inside": "acceptable",
    "possibly-inside": "uncertain",
    "possibly-outside": "uncertain",
    "outside": "not acceptable",
}


@dataclass(frozen=True)
class View(IntervalView):
    comparison: Comparison
    settings: MethodsSettings

    @property
    def confidence(self) -> float:
        return self.comparison.confidence

    @property
    def pairs(self) -> Pairs:
        return self.comparison.pairs

    @property
    def limits(self) -> Limits:
        return self.comparison.limits

    @property
    def unit(self) -> str:
        return self.settings.score_unit or self.pairs.ratings.unit

    @property
    def difference_unit(self) -> str:
        return unit_of_differences(self.unit)

    @property
    def limit_unit(self) -> str:
        return "" if self.limits.are_ratios else self.difference_unit

    @property
    def test(self) -> str:
        return self._without_unit(self.pairs.test)

    @property
    def reference(self) -> str:
        return self._without_unit(self.pairs.reference)

    def _without_unit(self, name: str) -> str:
        return name.removesuffix(f"({self.unit})").strip() or name

    @property
    def subject(self) -> Noun:
        clusters = self.pairs.ratings.clusters
        return Noun.of(self.settings.subject_noun or (clusters and clusters.subject_noun) or "subject")

    @property
    def cluster(self) -> Noun:
        clusters = self.pairs.ratings.clusters
        return Noun.of(self.settings.cluster_noun or (clusters and clusters.cluster_noun) or "cluster")

    @property
    def sample(self) -> str:
        pairs = self.pairs
        people = self.subject.count(len(pairs.subjects))
        if pairs.cluster is not None:
            people += f" of {self.cluster.count(pairs.groups)}"
        if pairs.repeats == "replicates":
            return f"{people}, with replicate readings"
        return f"{PAIR.count(len(pairs))} from {people}" if pairs.repeats else people

    @property
    def direction(self) -> str:
        return f"{self.test} {'over' if self.limits.are_ratios else 'minus'} {self.reference}"

    @property
    def bias_name(self) -> str:
        return "geometric mean ratio" if self.limits.are_ratios else "bias"

    @property
    def at_size(self) -> str:
        size = self.limits.size
        return "" if size is None else f" at the median size of {self.value(size)}"

    @cached_property
    def places(self) -> int:
        """The same for every difference, so that the bias and its limits can be read together."""
        error = self.comparison.accuracy.root_mean_square_error.estimate
        spread = self.limits.sd if not self.limits.are_ratios and self.limits.sd > 1e-9 * error else error
        return numbers.error_places(spread, recorded_places(self.pairs.ratings.score))

    def difference(self, value: float) -> str:
        return numbers.to_places(value, self.places)

    def limit(self, value: float) -> str:
        """On the scale of the limits."""
        if not self.limits.are_ratios:
            return self.difference(value)
        return numbers.fixed(value, 4 if self.limits.sd < 0.005 else 3)

    def limit_with(self, found: Estimate) -> numbers.Stated:
        # An order statistic beyond the data gives no limit, which a ratio shows as 0.
        floor = 0 if self.limits.are_ratios else -math.inf
        low, high = ("open" if end in (floor, math.inf) else self.limit(end) for end in found.ci)
        return numbers.Stated(self.limit(found.estimate), f"{low} to {high}")

    def difference_with(self, found: Estimate) -> numbers.Stated:
        return numbers.quantity_with(found.estimate, found.ci, self.places)

    def amount(self, text: str) -> str:
        return f"{text} {self.unit}".rstrip()

    def difference_amount(self, text: str) -> str:
        return f"{text} {self.difference_unit}".rstrip()

    def value(self, size: float) -> str:
        return self.amount(numbers.significant(size))

    def scale(self, title: str) -> str:
        return with_unit(title, self.unit)

    def difference_scale(self, title: str) -> str:
        return with_unit(title, self.difference_unit)

    @property
    def limits_span(self) -> str:
        return f"{self.limit(self.limits.lower.estimate)} to {self.limit(self.limits.upper.estimate)}"

    @property
    def verdict(self) -> str:
        """On the agreement, or nothing where there is no bound."""
        bound = self.comparison.bound
        if bound and bound.verdict == "outside" and bound.inside_for:
            return "not acceptable at some sizes"
        return _VERDICTS[bound.verdict] if bound else ""

    @property
    def bound(self) -> str:
        bound = self.comparison.bound
        assert bound is not None
        size = f"±{bound.value:,.10g}"
        return f"{size}%" if bound.is_percent else self.difference_amount(size)


def unit_of_differences(unit: str) -> str:
    """Between two percentages, "3% above" would be read as a ratio."""
    return "percentage points" if unit.strip().casefold() in ("%", "percent", "per cent") else unit


def coefficient(found: Estimate) -> numbers.Stated:
    return numbers.coefficient_with(found.estimate, found.ci)


def slope(found: Estimate) -> numbers.Stated:
    return numbers.quantity_with(found.estimate, found.ci, 3)


def share(found: Estimate) -> numbers.Stated:
    def show(value: float) -> str:
        return "> 99.9%" if 0.999 < value < 1 - 1e-12 else numbers.percent(value, 1)

    return numbers.Stated(show(found.estimate), numbers.span(found.ci, show))


def percentage(found: Estimate) -> numbers.Stated:
    """Of a value that is in percent already."""

    def show(value: float) -> str:
        return numbers.percent(value / 100, 1)

    return numbers.Stated(show(found.estimate), numbers.span(found.ci, show))
