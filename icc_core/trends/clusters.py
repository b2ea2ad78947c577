"""What it costs that subjects come in clusters, such as the two eyes of a patient.

The model is fitted as if they did not, which leaves its estimates consistent. Means then take the
bias-reduced sandwich covariance and degrees of freedom of Bell and McCaffrey (2002). Whatever is made from
variances takes a design effect, from how alike the subjects of a cluster pull on them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from icc_core.tables.formats.cells import Mask
from icc_core.trends.influence import Influence
from icc_core.trends.likelihood import Evaluation, Whitened
from icc_core.values import Codes, Floats

_ALONE = 1e-9  # a leverage this near 1 means that one cluster fixes a coefficient


@dataclass(frozen=True, eq=False)
class Clustering:
    """`root` turns weights on the coefficients into a frame where the model's own covariance is I."""

    root: Floats
    leverages: Floats  # a matrix for each cluster
    stretches: Floats  # (I - leverage) to the power -1/2
    covariance: Floats  # of the coefficients
    codes: Codes  # the cluster of each row of `influence`
    influence: Floats  # of each subject on the variances of all groups

    @classmethod
    def of(
        cls,
        clusters: Codes,
        groups: Sequence[Mask],
        cohorts: Sequence[Whitened],
        influences: Sequence[Influence],
        design: Floats,
        found: Evaluation,
    ) -> "Clustering":
        root = np.asarray(np.linalg.cholesky(found.covariance), float)
        width, count = design.shape[2], clusters.max() + 1
        leverages, pulls, influence = np.zeros((count, width, width)), np.zeros((count, width)), []
        for code, (members, whitened) in enumerate(zip(groups, cohorts, strict=True)):
            residuals = whitened.residuals(design[code] @ found.coefficients)
            rows = whitened.fixed.transpose(2, 0, 1) @ (design[code] @ root)
            np.add.at(leverages, clusters[members], rows.swapaxes(1, 2) @ rows)
            np.add.at(pulls, clusters[members], np.einsum("nab,an->nb", rows, residuals))
            influence.append(np.kron(np.eye(len(groups))[code], influences[code].moves))
        shares, axes = np.linalg.eigh(leverages)
        powers = np.where(shares < 1 - _ALONE, 1 - shares, np.inf) ** -0.5
        stretches = axes * powers[:, None] @ axes.swapaxes(1, 2)
        moves = np.einsum("cab,cb->ca", stretches, pulls) @ root.T
        codes = np.concatenate([clusters[members] for members in groups])
        return cls(root, leverages, stretches, moves.T @ moves, codes, np.vstack(influence))

    def df(self, weights: Floats) -> float:
        """Satterthwaite's, for the sandwich variance of a weighted sum of the coefficients."""
        stretched = self.stretches @ (weights @ self.root)
        shared = np.einsum("cab,cb->ca", self.leverages, stretched)
        own, overlap = (stretched * shared).sum(axis=1), (shared**2).sum(axis=1)
        squares = (own**2 - 2 * own * overlap).sum() + ((shared.T @ shared) ** 2).sum()
        return float((own - overlap).sum() ** 2 / squares)

    def design_effect(self, weights: Floats) -> float:
        """By how much, on average, clusters raise the variance of these weighted sums of the variances."""
        moves = self.influence @ np.atleast_2d(weights).T
        basis = np.linalg.qr(moves)[0]
        totals = [np.bincount(self.codes, column) for column in basis.T]
        return max(float(np.square(totals).sum()) / len(totals), 1.0)
