"""A whole reliability study: every outcome fitted, and one of them examined."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from icc_core.inference import FTest
from icc_core.messages import InputError
from icc_core.reliability.analysis import fit_ratings, named_outcome, prepared
from icc_core.reliability.choice import Choice
from icc_core.reliability.design import as_analysed
from icc_core.reliability.influence import Disagreement, Refit, each_pair, most_disputed, without_each_rater
from icc_core.reliability.offsets import Offset, rater_effects
from icc_core.reliability.own_error import OwnErrors, OwnRepeats, grubbs_errors, own_repeats
from icc_core.reliability.result import IccFit, IccResult
from icc_core.reliability.scores import on_log_scale
from icc_core.tables.ratings.data import Ratings


@dataclass(frozen=True, eq=False)
class Outcome:
    """One outcome or subgroup. Among several, one that cannot be fitted has a reason in place of a fit."""

    ratings: Ratings  # on the scale of the file
    fit: IccFit | None
    reason: str = ""

    def choose(self, choice: Choice) -> IccResult:
        if self.fit is None:
            raise InputError(self.reason)
        return self.fit.choose(choice)


@dataclass(frozen=True, eq=False)
class Examination:
    """The diagnostics of one outcome, for every form, so that another choice needs no new fit."""

    ratings: Ratings  # on the scale of the file
    analysed: Ratings  # on the scale of the fit, with each factor in the part that it plays
    fit: IccFit
    rater_bias: FTest | None  # allowing for any clusters
    offsets: tuple[Offset, ...]
    own_errors: OwnErrors
    own_repeats: OwnRepeats
    without_each: tuple[Refit, ...]
    pairs: tuple[Refit, ...]
    disputed: tuple[Disagreement, ...]


@dataclass(frozen=True, eq=False)
class FittedOutcomes:
    """Every outcome, and the one that is opened in full."""

    outcomes: tuple[Outcome, ...]
    opened: Outcome
    opened_fit: IccFit
    log: bool

    @cached_property
    def examined(self) -> Examination:
        return examine(self.opened.ratings, self.opened_fit, self.log)


def fit_outcomes(
    data: Sequence[Ratings], confidence: float, null: float, *, log: bool, independent: bool, opened: str
) -> FittedOutcomes:
    """`opened` names an outcome. With no name, it is the first that has a fit."""
    outcomes = []
    for read in data:
        ratings = prepared(read, log=False, independent=independent)
        try:
            fit = fit_ratings(prepared(read, log=log, independent=independent), confidence, null)
            outcomes.append(Outcome(ratings, fit))
        except InputError as error:
            outcomes.append(Outcome(ratings, None, str(error)))
    chosen = outcomes[place_to_open(data, [outcome.reason for outcome in outcomes], opened)]
    assert chosen.fit is not None
    return FittedOutcomes(tuple(outcomes), chosen, chosen.fit, log)


def place_to_open(data: Sequence[Ratings], refusals: Sequence[str], name: str) -> int:
    """That of the named outcome, or else of the first that has a fit. One without a fit is an error."""
    place = refusals.index("") if "" in refusals else 0
    if name and not refusals[place]:
        place = data.index(named_outcome(data, name))
    if refusals[place]:
        raise InputError(refusals[place])
    return place


def examine(ratings: Ratings, fit: IccFit, log: bool) -> Examination:
    analysed = as_analysed(on_log_scale(ratings) if log else ratings)
    crossed = fit.two_way is not None
    effects, bias = rater_effects(analysed) if crossed else None, fit.rater_bias
    has_trials = fit.design.trials > 1
    return Examination(
        ratings,
        analysed,
        fit,
        rater_bias=effects.allow_for_clusters(bias) if effects and bias and fit.design.clusters else bias,
        offsets=effects.offsets(fit.confidence) if effects else (),
        own_errors=grubbs_errors(effects, fit.confidence) if effects else OwnErrors(),
        own_repeats=own_repeats(analysed, effects, fit.confidence)
        if effects and has_trials
        else OwnRepeats({}),
        without_each=without_each_rater(analysed) if crossed else (),
        pairs=each_pair(analysed) if crossed else (),
        disputed=most_disputed(analysed),
    )
