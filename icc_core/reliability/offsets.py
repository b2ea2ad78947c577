"""How much higher or lower each rater scores than the others."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from icc_core.inference import FTest, t_quantile
from icc_core.reliability.scores import PairMeans, cluster_codes, clustered_variance, pair_means
from icc_core.tables.ratings.data import Ratings
from icc_core.values import Floats, Interval

MOST_RATERS_COMPARED = 500


@dataclass(frozen=True)
class Offset:
    rater: str
    subjects: int
    estimate: float
    ci: Interval


@dataclass(frozen=True, eq=False)
class RaterEffects:
    """Least-squares rater effects, adjusted for which subjects each rater saw. Trials are averaged first.

    The effects sum to zero within each panel of raters linked by shared subjects.
    """

    names: tuple[str, ...]
    pairs: PairMeans
    effects: Floats
    residuals: Floats  # one for each pair
    df: int  # of the residuals
    variances: Floats  # of the effects, were subjects independent. Zero for a rater who shares no subject.
    design_effects: Floats  # what clusters multiply those by
    cluster_df: float  # infinite without clusters

    def offsets(self, confidence: float) -> tuple[Offset, ...]:
        t = t_quantile(min(self.df, self.cluster_df), confidence)
        margins, subjects = t * np.sqrt(self.variances * self.design_effects), np.bincount(self.pairs.rater)
        shared = np.bincount(self.pairs.rater, np.bincount(self.pairs.subject)[self.pairs.subject] > 1)
        return tuple(
            Offset(name, int(count), effect, Interval(effect - margin, effect + margin))
            for name, count, effect, margin, is_compared in zip(
                self.names, subjects, self.effects, margins, shared, strict=True
            )
            if is_compared
        )

    def allow_for_clusters(self, test: FTest) -> FTest:
        """The test of bias, divided by the mean design effect and on the clusters' df."""
        f, df2 = test.f / float(self.design_effects.mean()), min(test.df2, test.df1 * self.cluster_df)
        return FTest.of(f, test.df1, df2)


def rater_effects(ratings: Ratings) -> RaterEffects | None:
    """None without raters, with too many of them, or without error to judge them by."""
    if ratings.rater is None or len(ratings.rater.names) > MOST_RATERS_COMPARED:
        return None
    pairs = pair_means(ratings)
    per_subject, per_rater = np.bincount(pairs.subject), np.bincount(pairs.rater)
    seen = sparse.csr_array((np.ones(len(pairs.mean)), (pairs.subject, pairs.rater)))
    overlap = (seen.T @ seen.multiply(1 / per_subject[:, None])).toarray()
    panels, panel = connected_components(overlap > 0)
    df = len(pairs.mean) - len(per_subject) - len(per_rater) + panels
    if df < 1:
        return None
    # Adding the projection onto panel means makes the normal equations invertible.
    projection = (panel[:, None] == panel) / np.bincount(panel)[panel]
    inverse = np.linalg.inv(np.diag(per_rater) - overlap + projection) - projection

    def within_subjects(values: Floats) -> Floats:
        return values - (np.bincount(pairs.subject, values) / per_subject)[pairs.subject]

    effects = inverse @ np.bincount(pairs.rater, within_subjects(pairs.mean))
    residuals = within_subjects(pairs.mean - effects[pairs.rater])
    variances = np.maximum(np.diag(inverse), 0) * (residuals @ residuals) / df
    design_effects, cluster_df = np.ones(len(effects)), np.inf
    if (cluster := cluster_codes(ratings)) is not None:
        sums = sparse.csr_array((residuals, (cluster[pairs.subject], pairs.rater)))
        np.divide(clustered_variance(sums @ inverse), variances, out=design_effects, where=variances > 0)
        design_effects, cluster_df = np.maximum(design_effects, 1), int(cluster.max())
    return RaterEffects(
        ratings.rater.names, pairs, effects, residuals, df, variances, design_effects, cluster_df
    )
