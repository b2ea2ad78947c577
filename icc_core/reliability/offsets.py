"""How much higher or lower each rater scores than the others."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special
from scipy.sparse.csgraph import connected_components

from icc_core.reliability.scores import pair_means
from icc_core.tables.ratings import Ratings
from icc_core.values import Interval

MOST_RATERS_COMPARED = 500


@dataclass(frozen=True)
class Offset:
    rater: str
    subjects: int
    estimate: float
    ci: Interval


def rater_offsets(ratings: Ratings, confidence: float) -> tuple[Offset, ...]:
    """Least-squares rater effects, adjusted for which subjects each rater saw.

    The effects sum to zero within each panel of raters linked by shared subjects. Trials are averaged
    first. A rater who shares no subject has no offset, and there are none without error to judge them by.
    """
    if ratings.rater is None or len(ratings.rater.names) > MOST_RATERS_COMPARED:
        return ()
    pairs = pair_means(ratings)
    per_subject, per_rater = np.bincount(pairs.subject), np.bincount(pairs.rater)
    seen = sparse.csr_array((np.ones(len(pairs.mean)), (pairs.subject, pairs.rater)))
    overlap = (seen.T @ seen.multiply(1 / per_subject[:, None])).toarray()
    panels, panel = connected_components(overlap > 0)
    df = len(pairs.mean) - len(per_subject) - len(per_rater) + panels
    if df < 1:
        return ()
    # Adding the projection onto panel means makes the normal equations invertible.
    panel_size = np.bincount(panel)[panel]
    projection = (panel[:, None] == panel) / panel_size
    inverse = np.linalg.inv(np.diag(per_rater) - overlap + projection) - projection

    def within_subjects(values: np.ndarray) -> np.ndarray:
        return values - (np.bincount(pairs.subject, values) / per_subject)[pairs.subject]

    effects = inverse @ np.bincount(pairs.rater, within_subjects(pairs.mean))
    residuals = within_subjects(pairs.mean - effects[pairs.rater])
    variances = np.maximum(np.diag(inverse), 0) * (residuals @ residuals) / df
    margins = special.stdtrit(df, (1 + confidence) / 2) * np.sqrt(variances)
    return tuple(
        Offset(
            name,
            int(per_rater[at]),
            effects[at],
            Interval(effects[at] - margins[at], effects[at] + margins[at]),
        )
        for at, name in enumerate(ratings.rater.names)
        if panel_size[at] > 1
    )
