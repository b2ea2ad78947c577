"""What is read from chains that have mixed. Effects are in standard deviations of the outcome."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from icc_core.mixtures.bkmr.contrasts import OVERALL_QUANTILES, Questions
from icc_core.mixtures.bkmr.surface import ContrastEstimates, Contrasts
from icc_core.mixtures.design import DesignMatrices
from icc_core.values import Codes, Floats, Interval

MOST_PAIRED = 3


@dataclass(frozen=True)
class SurfaceContrast:
    estimate: float
    sd: float
    ci: Interval

    @property
    def found(self) -> bool:
        return self.ci.low > 0 or self.ci.high < 0


@dataclass(frozen=True, eq=False)
class Curve:
    x: Floats  # quantiles for the overall effect, and otherwise the exposure in its own units
    h: ContrastEstimates


@dataclass(frozen=True, eq=False)
class Pair:
    """`slices` is the first exposure's curve at each quartile of the second, with NaN far from the data."""

    first: str
    second: str
    interaction: SurfaceContrast
    x: Floats
    slices: Floats


@dataclass(frozen=True, eq=False)
class Surface:
    """`Questions` defines each contrast."""

    interquartile: SurfaceContrast
    overall: Curve
    single: dict[
        str, tuple[SurfaceContrast, ...]
    ]  # with the others at their lower quartile, median and upper
    interactions: dict[str, SurfaceContrast]
    bends: dict[str, SurfaceContrast]
    curves: dict[str, Curve]
    pairs: tuple[Pair, ...]  # among the exposures most often included


def read_surface(
    design: DesignMatrices,
    units: Codes,
    pip: Floats,
    answer: Callable[[Sequence[Contrasts]], list[ContrastEstimates]],
) -> Surface:
    """`answer` is called once, with every question, since each pass over the draws is costly."""
    ask, names = Questions(design.z), design.exposures
    # Exposures of one unit of selection are never active together, so only each unit's leader is paired.
    leaders: dict[int, int] = {}
    for exposure in np.argsort(-pip, kind="stable").tolist():
        leaders.setdefault(units[exposure], exposure)
    pairs = list(combinations(list(leaders.values())[:MOST_PAIRED], 2))
    asked: dict[tuple[str | int, ...], Contrasts] = {
        ("overall",): ask.overall(),
        ("all",): ask.interquartile(),
    }
    for at in range(len(names)):
        asked |= {("single", at): ask.single(at), ("bend", at): ask.bend(at), ("curve", at): ask.curve(at)}
    for pair in pairs:
        asked |= {("pair", *pair): ask.pair(*pair), ("slices", *pair): ask.slices(*pair)}
    told = dict(zip(asked, answer(list(asked.values())), strict=True))
    grids = [design.as_measured(at, ask.grid(at)) for at in range(len(names))]

    def describe_pair(first: int, second: int) -> Pair:
        slices = np.where(ask.is_near_data(first, second), told["slices", first, second].estimate, np.nan)
        (interaction,) = _each(told["pair", first, second])
        return Pair(names[first], names[second], interaction, grids[first], slices.reshape(3, -1))

    return Surface(
        interquartile=_each(told["all",])[0],
        overall=Curve(OVERALL_QUANTILES, told["overall",]),
        single={name: _each(told["single", at])[:3] for at, name in enumerate(names)},
        interactions={name: _each(told["single", at])[3] for at, name in enumerate(names)},
        bends={name: _each(told["bend", at])[0] for at, name in enumerate(names)},
        curves={name: Curve(grids[at], told["curve", at]) for at, name in enumerate(names)},
        pairs=tuple(describe_pair(*pair) for pair in pairs),
    )


def _each(values: ContrastEstimates) -> tuple[SurfaceContrast, ...]:
    rows = np.column_stack([values.estimate, values.sd, values.low, values.high]).tolist()
    return tuple(SurfaceContrast(estimate, sd, Interval(low, high)) for estimate, sd, low, high in rows)
