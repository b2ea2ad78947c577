"""A starting point for the next study, from a finished one."""

from dataclasses import replace

from icc_core.reliability.planning.chance import chance_of_goal
from icc_core.reliability.planning.study import MOST_BIAS, MOST_RATERS, PlannedInterval, Study
from icc_core.reliability.projection import projected_icc, variance_shares
from icc_core.reliability.result import IccResult

_ROUND_GOALS = (0.9, 0.75, 0.6, 0.5, 0.4, 0.25, 0.0)
_FEASIBLE_SUBJECTS = 100
_NOTABLE_BIAS = 0.1


def next_study(result: IccResult) -> Study | None:
    """A study like this one, with the highest round lower limit that 100 subjects could clear.

    None when the result gives no reason to expect an ICC above zero.
    """
    variance, choice = result.model.variance, result.choice
    single = round(float(projected_icc(variance, choice.type == "agreement", 1)), 2)
    if not single > 0:
        return None
    claim: PlannedInterval = "consistency" if choice.type == "consistency" else choice.claim
    if choice.model == "one-way":
        claim = "one-way"
    errors = {part.source: part.share for part in variance_shares(variance) if part.source != "subject"}
    bias = errors["rater"] / sum(errors.values()) if claim == choice.claim and errors["rater"] else 0.0

    def aiming_at(lower: float) -> Study:
        return Study(
            icc=min(single, 0.99),
            raters=min(max(2, round(result.fit.design.k)), MOST_RATERS),
            lower=lower,
            confidence=result.fit.confidence,
            rater_bias=min(round(bias, 2), MOST_BIAS),
            interval=claim,
        )

    def feasible(study: Study) -> bool:
        # The one-way chance has a formula, and every report asks for it.
        return chance_of_goal(replace(study, interval="one-way"), _FEASIBLE_SUBJECTS) >= study.assurance

    studies = [aiming_at(lower) for lower in _ROUND_GOALS if lower < single]
    worthy = [study for study in studies if feasible(study)] or studies[-1:]
    # Rater bias lowers the goal by one step. Beyond that, the remedy is more raters or training.
    return worthy[0] if bias < _NOTABLE_BIAS else worthy[:2][-1]
