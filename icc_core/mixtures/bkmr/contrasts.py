"""The questions put to the exposure-response surface, each as contrasts of h."""

import numpy as np

from icc_core.mixtures.bkmr.surface import Contrasts
from icc_core.values import Floats

OVERALL_QUANTILES = np.linspace(0.25, 0.75, 11).round(2)
QUARTILES = (0.25, 0.5, 0.75)
CURVE_POINTS = 50


class ContrastBuilder:
    def __init__(self, z: Floats, lowest_detected: Floats | None = None) -> None:
        """Curves and bends start where values are detected: below that the kernel would only extrapolate."""
        self._z = z
        self._lowest = z.min(axis=0) if lowest_detected is None else lowest_detected
        self._quartiles = np.quantile(z, QUARTILES, axis=0)

    def grid(self, exposure: int) -> Floats:
        return np.linspace(self._lowest[exposure], self._z[:, exposure].max(), CURVE_POINTS)

    def overall(self) -> Contrasts:
        """All exposures at each quantile, less all at their medians."""
        weights = np.eye(len(OVERALL_QUANTILES))
        weights[:, len(OVERALL_QUANTILES) // 2] -= 1
        return Contrasts(np.quantile(self._z, OVERALL_QUANTILES, axis=0), weights)

    def interquartile(self) -> Contrasts:
        """All exposures at their upper quartiles, less all at their lower."""
        return Contrasts(self._quartiles, np.array([[-1.0, 0, 1]]))

    def single(self, exposure: int) -> Contrasts:
        """Its interquartile effect with the others at each quartile, then the last less the first."""
        points = np.repeat(self._quartiles, 2, axis=0)
        points[:, exposure] = np.tile(self._quartiles[::2, exposure], 3)
        rises = np.kron(np.eye(3), [-1, 1])
        return Contrasts(points, np.vstack([rises, rises[2] - rises[0]]))

    def interaction(self, exposure: int) -> Contrasts:
        """The last contrast of `single`."""
        points, weights = self.single(exposure)
        return Contrasts(points[[0, 1, 4, 5]], weights[-1:, [0, 1, 4, 5]])

    def bend(self, exposure: int) -> Contrasts:
        """How far h lies above a straight line from the 5th to the 95th percentile, halfway along."""
        values = self._z[:, exposure]
        low, high = np.quantile(values[values >= self._lowest[exposure]], [0.05, 0.95])
        return Contrasts(self._along(exposure, np.linspace(low, high, 3)), np.array([[-0.5, 1, -0.5]]))

    def curve(self, exposure: int) -> Contrasts:
        """Over the exposure's range, with the others at their medians, centred."""
        return Contrasts(self._along(exposure, self.grid(exposure)), np.eye(CURVE_POINTS) - 1 / CURVE_POINTS)

    def slices(self, exposure: int, other: int) -> Contrasts:
        """The curve at each quartile of another exposure, the three centred together."""
        points = self._along(exposure, np.tile(self.grid(exposure), 3))
        points[:, other] = np.repeat(self._quartiles[:, other], CURVE_POINTS)
        return Contrasts(points, np.eye(len(points)) - 1 / len(points))

    def is_near_data(self, exposure: int, other: int) -> np.ndarray:
        """For each point of `slices`, whether someone lies within one standard deviation of it."""
        pair = [exposure, other]
        points, people = self.slices(exposure, other).points[:, pair], self._z[:, pair]
        return np.array([((people - point) ** 2).sum(axis=1).min() <= 1 for point in points])

    def pair(self, exposure: int, other: int) -> Contrasts:
        """How much one's interquartile effect changes as the other goes from its lower to upper quartile."""
        points = self._along(exposure, np.tile(self._quartiles[::2, exposure], 2))
        points[:, other] = np.repeat(self._quartiles[::2, other], 2)
        return Contrasts(points, np.array([[1.0, -1, -1, 1]]))

    def _along(self, exposure: int, values: Floats) -> Floats:
        points = np.tile(self._quartiles[1], (len(values), 1))
        points[:, exposure] = values
        return points
