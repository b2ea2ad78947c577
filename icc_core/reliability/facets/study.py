"""A whole study with facets: every outcome and subgroup fitted, and one of them opened."""

from collections.abc import Sequence
from dataclasses import dataclass

from icc_core.messages import InputError
from icc_core.reliability.analysis import prepared
from icc_core.reliability.choice import IccModel
from icc_core.reliability.facets.design import as_stated
from icc_core.reliability.facets.fit import fit_facets
from icc_core.reliability.facets.result import FacetFit
from icc_core.reliability.study import place_to_open
from icc_core.tables.ratings.data import Ratings, StudyKind


@dataclass(frozen=True, eq=False)
class FacetOutcome:
    """Among several, one that cannot be fitted has a reason in place of a fit."""

    ratings: Ratings  # on the scale of the file
    fit: FacetFit | None
    reason: str = ""


@dataclass(frozen=True, eq=False)
class FacetOutcomes:
    outcomes: tuple[FacetOutcome, ...]
    opened: FacetOutcome
    opened_fit: FacetFit


def fit_facet_outcomes(
    data: Sequence[Ratings],
    confidence: float,
    *,
    model: IccModel | None,
    study: StudyKind | None,
    log: bool,
    independent: bool,
    opened: str,
) -> FacetOutcomes:
    """`opened` names an outcome. With no name, it is the first that has a fit."""
    outcomes = []
    for read in data:
        ratings = prepared(read, log=False, independent=independent)
        try:
            fit = fit_facets(
                as_stated(prepared(read, log=log, independent=independent), model, study), confidence
            )
            outcomes.append(FacetOutcome(ratings, fit))
        except InputError as error:
            outcomes.append(FacetOutcome(ratings, None, str(error)))
    chosen = outcomes[place_to_open(data, [outcome.reason for outcome in outcomes], opened)]
    assert chosen.fit is not None
    return FacetOutcomes(tuple(outcomes), chosen, chosen.fit)
