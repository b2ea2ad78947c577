"""What is read from chains that have mixed. Effects are in standard deviations of the outcome."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from icc_core.display import ShortRepr
from icc_core.mixtures.bkmr.contrasts import OVERALL_QUANTILES, ContrastBuilder
from icc_core.mixtures.bkmr.surface import ContrastEstimates, Contrasts
from icc_core.mixtures.design import DesignMatrices
from icc_core.values import Codes, Floats, Interval

MOST_PAIRED = 3
_SHAPES = ("bend", "interaction", "pair")

# From the questions, and the positions of those whose intervals must hold all at once.
Answerer = Callable[[Sequence[Contrasts], Sequence[int]], list[ContrastEstimates]]


@dataclass(frozen=True)
class SurfaceContrast:
    estimate: float
    sd: float
    ci: Interval

    @property
    def found(self) -> bool:
        return self.ci.low > 0 or self.ci.high < 0


@dataclass(frozen=True, eq=False)
class Curve(ShortRepr):
    x: Floats  # quantiles for the overall effect, and otherwise the exposure in its own units
    h: ContrastEstimates


@dataclass(frozen=True, eq=False)
class Pair(ShortRepr):
    """`slices` is the first exposure's curve at each quartile of the second, with NaN far from the data."""

    first: str
    second: str
    interaction: SurfaceContrast
    x: Floats
    slices: Floats


@dataclass(frozen=True, eq=False)
class Surface(ShortRepr):
    """`ContrastBuilder` defines each contrast. The intervals of all bends and interactions hold at once."""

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
    answer: Answerer,
) -> Surface:
    """`answer` is called once, with every question, since each pass over the draws is costly."""
    builder, names = ContrastBuilder(design.spread_z, design.lowest_detected_z), design.exposures
    # Exposures of one unit of selection are never active together, so only each unit's leader is paired.
    leaders: dict[int, int] = {}
    for exposure in np.argsort(-pip, kind="stable").tolist():
        leaders.setdefault(units[exposure], exposure)
    pairs = list(combinations(list(leaders.values())[:MOST_PAIRED], 2))
    wanted: dict[tuple[str | int, ...], Contrasts] = {
        ("overall",): builder.overall(),
        ("all",): builder.interquartile(),
    }
    for at in range(len(names)):
        wanted |= {
            ("single", at): builder.single(at),
            ("interaction", at): builder.interaction(at),
            ("bend", at): builder.bend(at),
            ("curve", at): builder.curve(at),
        }
    for pair in pairs:
        wanted |= {("pair", *pair): builder.pair(*pair), ("slices", *pair): builder.slices(*pair)}
    jointly = [at for at, key in enumerate(wanted) if key[0] in _SHAPES]
    estimates = dict(zip(wanted, answer(list(wanted.values()), jointly), strict=True))
    grids = [design.as_measured(at, builder.grid(at)) for at in range(len(names))]

    def describe_pair(first: int, second: int) -> Pair:
        slices = np.where(
            builder.is_near_data(first, second), estimates["slices", first, second].estimate, np.nan
        )
        (interaction,) = _each(estimates["pair", first, second])
        return Pair(names[first], names[second], interaction, grids[first], slices.reshape(3, -1))

    return Surface(
        interquartile=_each(estimates["all",])[0],
        overall=Curve(OVERALL_QUANTILES, estimates["overall",]),
        single={name: _each(estimates["single", at])[:3] for at, name in enumerate(names)},
        interactions={name: _each(estimates["interaction", at])[0] for at, name in enumerate(names)},
        bends={name: _each(estimates["bend", at])[0] for at, name in enumerate(names)},
        curves={name: Curve(grids[at], estimates["curve", at]) for at, name in enumerate(names)},
        pairs=tuple(describe_pair(*pair) for pair in pairs),
    )


def _each(values: ContrastEstimates) -> tuple[SurfaceContrast, ...]:
    rows = np.column_stack([values.estimate, values.sd, values.low, values.high]).tolist()
    return tuple(SurfaceContrast(estimate, sd, Interval(low, high)) for estimate, sd, low, high in rows)
