"""The free coordinates in which a trend model's variances are searched.

A group's `spreads` are (baseline SD, slope SD, correlation, error SD). They are sinh, sinh, sin and exp of
free coordinates, which makes an SD of zero and a correlation of ±1 ordinary minima.
"""

from dataclasses import dataclass

import numpy as np

from icc_core.values import Codes, Floats

BASELINE, SLOPE, CORRELATION, ERROR = range(4)

Rows = list[list[float]]


def as_variances(spreads: Floats) -> Floats:
    baseline, slope, correlation, error = spreads.T
    return np.column_stack([baseline**2, correlation * baseline * slope, slope**2, error**2])


@dataclass(frozen=True, eq=False)
class Space:
    """The free coordinates of a model. `uses` has a row for each spread of each group, with a 1 or none."""

    kinds: Codes
    uses: Floats
    scales: Floats

    @classmethod
    def of(cls, scales: Floats, shared: tuple[int, ...], zero: tuple[int, ...]) -> "Space":
        owners = np.arange(scales.size).reshape(scales.shape)
        owners[:, shared] = owners[0, shared]
        free = np.unique(np.delete(owners, zero, axis=1))
        uses = (owners.reshape(-1, 1) == free).astype(float)
        return cls(free % 4, uses, scales.ravel() @ uses / uses.sum(axis=0))

    def inside(self, spreads: Floats) -> Floats:
        """Coordinates near these spreads, and clear of the boundary, where a search could not start."""
        scaled = spreads.ravel() @ self.uses / self.uses.sum(axis=0) / self.scales
        sd = np.arcsinh(np.maximum(scaled, 0.2))
        correlation = np.arcsin(np.clip(scaled, -0.999, 0.999))
        return np.choose(self.kinds, [sd, sd, correlation, np.log(np.maximum(scaled, 1e-3))])

    def curves(self, point: Floats) -> Floats:
        """Each coordinate's spread, with its first and second derivative."""
        sd = [np.sinh(point), np.cosh(point), np.sinh(point)]
        correlation = [np.sin(point), np.cos(point), -np.sin(point)]
        return self.scales * np.choose(self.kinds, np.array([sd, sd, correlation, [np.exp(point)] * 3]))

    def spreads(self, point: Floats) -> Floats:
        return (self.uses @ self.curves(point)[0]).reshape(-1, 4)

    def snapped(self, point: Floats) -> Floats:
        """The point, put exactly on any boundary that only the tolerance kept it from."""
        point = np.where((self.kinds <= SLOPE) & (np.abs(point) < 1e-4), 0, point)
        is_perfect = (self.kinds == CORRELATION) & (np.abs(np.cos(point)) < 1e-4)
        return np.where(is_perfect, np.copysign(np.pi / 2, np.sin(point)), point)

    def variances(self, values: Floats) -> Floats:
        return as_variances(values)

    def derivatives(self, values: list[float], gradient: list[float]) -> tuple[Rows, Rows]:
        """For one group: the Jacobian of its variances, and their Hessians weighted by `gradient`."""
        (a, b, r, e), (aa, ab, bb, ee) = values, gradient
        first = [[2 * a, 0, 0, 0], [r * b, r * a, a * b, 0], [0, 2 * b, 0, 0], [0, 0, 0, 2 * e]]
        return first, [
            [2 * aa, ab * r, ab * b, 0],
            [ab * r, 2 * bb, ab * a, 0],
            [ab * b, ab * a, 0, 0],
            [0, 0, 0, 2 * ee],
        ]


@dataclass(frozen=True, eq=False)
class DistantSpace(Space):
    """For a shared SD at a baseline that lies `lever` before the visits, as birth does when time is age.

    Seen from there, the SDs and correlation that fit lie in a narrow, curved valley. So a group's values are
    (a, u, v, error SD): a subject's level is a x at baseline and u x + v y amid the visits, for independent
    standard normal x and y. Spreads and variances are those amid the visits.
    """

    lever: float

    @classmethod
    def before(cls, scales: Floats, lever: float) -> "DistantSpace":
        level, slope, _, error = scales.T
        plain = Space.of(
            np.column_stack([np.hypot(level, lever * slope), level, level, error]), (BASELINE,), ()
        )
        return cls(np.where(plain.kinds == ERROR, ERROR, BASELINE), plain.uses, plain.scales, lever)

    def inside(self, spreads: Floats) -> Floats:
        level, slope, correlation, error = spreads.T
        along = level - self.lever * slope * correlation
        a = np.hypot(along, self.lever * slope * np.sqrt(1 - correlation**2))
        u = np.divide(level * along, a, out=np.zeros_like(a), where=a > 0)
        values = np.column_stack([a, u, np.sqrt(np.maximum(level**2 - u**2, 0)), error])
        signs = np.where(values.ravel() @ self.uses < 0, -1, 1)
        return signs * super().inside(np.abs(values))

    def spreads(self, point: Floats) -> Floats:
        values = super().spreads(point)
        level, covariance, slope, error = self.variances(values).T
        correlation = covariance / np.sqrt(np.where(level * slope > 0, level * slope, np.inf))
        is_perfect = values[:, 0] * values[:, 2] == 0
        correlation = np.where(is_perfect, np.sign(correlation), correlation)
        return np.column_stack([np.sqrt(level), np.sqrt(slope), correlation, np.sqrt(error)])

    def variances(self, values: Floats) -> Floats:
        a, u, v, error = values.T
        p, q = (u - a) / self.lever, v / self.lever
        return np.column_stack([u**2 + v**2, u * p + v * q, p**2 + q**2, error**2])

    def derivatives(self, values: list[float], gradient: list[float]) -> tuple[Rows, Rows]:
        (a, u, v, e), (aa, ab, bb, ee), k = values, gradient, 1 / self.lever
        p, q = (u - a) * k, v * k
        first = [
            [0, 2 * u, 2 * v, 0],
            [-u * k, p + u * k, 2 * q, 0],
            [-2 * p * k, 2 * p * k, 2 * q * k, 0],
            [0, 0, 0, 2 * e],
        ]
        mixed, own = -ab * k - 2 * bb * k**2, 2 * (aa + ab * k + bb * k**2)
        return first, [[2 * bb * k**2, mixed, 0, 0], [mixed, own, 0, 0], [0, 0, own, 0], [0, 0, 0, 2 * ee]]
