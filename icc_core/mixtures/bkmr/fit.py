"""Run the chains, judge whether they have mixed, and only then summarise them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from icc_core.messages import InputError, Note, listed
from icc_core.mixtures.bkmr.findings import Surface, read_surface
from icc_core.mixtures.bkmr.kernel import KernelModel, spread_knots
from icc_core.mixtures.bkmr.mixing import Mixing, inclusion_mixing, mixing_of
from icc_core.mixtures.bkmr.sampler import Chain, run_chain
from icc_core.mixtures.bkmr.surface import Contrasts, Estimates, averaged, draw_weights, plugged_in
from icc_core.mixtures.design import Design, z_scores
from icc_core.mixtures.tuning import Progress, Tuning
from icc_core.values import Codes, Floats

SUMMARY_DRAWS = 2_000
MOST_PLUG_IN_ROWS = 5_000
_MOST_KEPT_VALUES, _TRACE_POINTS, _SAMPLING_SHARE = 50_000_000, 250, 0.9


@dataclass(frozen=True, eq=False)
class KernelFit:
    """Unless `mixed`, everything after `diagnostics` that would be a conclusion is None."""

    hierarchical: bool
    knots: int
    draws: int
    outcome_sd: float
    mixed: bool
    worst_rhat: float
    least_ess: float
    diagnostics: dict[str, Mixing]
    trace_iterations: Codes = field(repr=False)
    traces: Floats = field(repr=False)  # of λ: chains by iterations
    notes: tuple[Note, ...] = field(repr=False)
    pip: dict[str, float] | None = None
    group_pip: dict[str, float] | None = None
    conditional_pip: dict[str, float] | None = None
    posterior_means: dict[str, float] | None = None
    surface: Surface | None = None


def kernel_model(design: Design, knots: int) -> KernelModel:
    """h carries the level, so there is no intercept. Centred covariates make reference levels irrelevant."""
    return KernelModel(design.z, z_scores(design.y), design.basis[:, 1:], spread_knots(design.z, knots))


def bkmr(design: Design, tuning: Tuning, progress: Progress) -> KernelFit:
    _check_feasible(design, tuning)
    hierarchical = design.grouped and tuning.selection != "per-exposure"
    model, discard = kernel_model(design, tuning.knots), int(tuning.warm_up * tuning.iterations)
    *streams, rng = np.random.default_rng(tuning.seed).spawn(tuning.chains + 1)

    def reached(chain: int, iteration: int) -> None:
        done = (chain + iteration / tuning.iterations) / tuning.chains
        progress(_SAMPLING_SHARE * done, f"chain {chain + 1} of {tuning.chains}")

    units = design.group_of if hierarchical else np.arange(len(design.exposures))
    chains = [
        run_chain(model, units, tuning.iterations, discard, stream, partial(reached, chain))
        for chain, stream in enumerate(streams)
    ]
    included = np.array([chain.r > 0 for chain in chains])
    in_group: dict[str, Any] = {
        name: included[..., design.group_of == at].any(axis=2) for at, name in enumerate(design.groups)
    }
    diagnostics = _diagnostics(design, chains, included, in_group if design.grouped else {})
    shown = np.unique(np.linspace(0, included.shape[1] - 1, _TRACE_POINTS).astype(int))
    fit = KernelFit(
        hierarchical=hierarchical,
        knots=len(model.knots),
        draws=included[..., 0].size,
        outcome_sd=float(design.y.std(ddof=1)),
        mixed=all(one.mixed for one in diagnostics.values()),
        worst_rhat=float(np.nanmax([one.rhat for one in diagnostics.values()])),
        least_ess=float(np.nanmin([one.ess for one in diagnostics.values()])),
        diagnostics=diagnostics,
        trace_iterations=discard + shown + 1,
        traces=np.array([chain.scale[shown] for chain in chains]),
        notes=tuple(_notes(diagnostics, tuning)),
    )
    if not fit.mixed:
        return fit
    pooled = Chain(
        *(np.concatenate(parts) for parts in zip(*(vars(one).values() for one in chains), strict=True))
    )
    pip, group_pip = included.mean(axis=(0, 1)), {name: float(one.mean()) for name, one in in_group.items()}
    of_own_group = np.array(list(group_pip.values()))[design.group_of]
    return replace(
        fit,
        pip=design.named(pip),
        group_pip=group_pip,
        conditional_pip=design.named(pip / np.where(of_own_group > 0, of_own_group, np.nan)),
        posterior_means={"lambda": float(pooled.scale.mean()), "sigma2": float(pooled.variance.mean())},
        surface=read_surface(design, pip, partial(_answer, model, pooled, tuning, rng, progress)),
    )


def _check_feasible(design: Design, tuning: Tuning) -> None:
    if tuning.selection == "hierarchical" and not design.grouped:
        raise InputError(
            "Hierarchical selection needs groups of exposures. Give some, or select per exposure."
        )
    if tuning.summary == "plug-in" and len(design.y) > MOST_PLUG_IN_ROWS:
        raise InputError(f"Plug-in summaries take at most {MOST_PLUG_IN_ROWS:,} rows. Average over draws.")
    if tuning.chains * tuning.iterations > (most := _MOST_KEPT_VALUES // (len(design.exposures) + 10)):
        raise InputError(f"With these exposures, chains times iterations can be at most {most:,}.")


def _diagnostics(
    design: Design, chains: list[Chain], included: np.ndarray, in_group: dict[str, np.ndarray]
) -> dict[str, Mixing]:
    return {
        "lambda": mixing_of(np.array([chain.scale for chain in chains])),
        "residual variance": mixing_of(np.array([chain.variance for chain in chains])),
        "log likelihood": mixing_of(np.array([chain.log_likelihood for chain in chains])),
        **{f"inclusion of group {name}": inclusion_mixing(one) for name, one in in_group.items()},
        **{
            f"inclusion of {name}": inclusion_mixing(included[..., at])
            for at, name in enumerate(design.exposures)
        },
    }


def _answer(
    model: KernelModel,
    pooled: Chain,
    tuning: Tuning,
    rng: np.random.Generator,
    progress: Progress,
    questions: Sequence[Contrasts],
) -> list[Estimates]:
    def last_stretch(share: float, message: str) -> None:
        progress(_SAMPLING_SHARE + (1 - _SAMPLING_SHARE) * share, message)

    last_stretch(0, "averaging over draws")
    used = np.linspace(0, len(pooled.r) - 1, min(SUMMARY_DRAWS, len(pooled.r))).astype(int)
    draws = draw_weights(model, pooled.r[used], pooled.scale[used], rng)
    if tuning.summary == "draws":
        return averaged(model.knots, draws, questions, tuning.confidence, last_stretch)
    means = pooled.r.mean(axis=0), float(pooled.scale.mean()), float(pooled.variance.mean())
    return plugged_in(model.z, draws.residual, *means, questions, tuning.confidence)


def _notes(diagnostics: dict[str, Mixing], tuning: Tuning) -> Iterator[Note]:
    if stuck := [name for name, one in diagnostics.items() if not one.mixed]:
        yield Note(
            "not-mixed",
            f"The BKMR chains have not settled on {listed(stuck, 4)}, so no finding is shown. Run more "
            f"iterations (try {3 * tuning.iterations:,}), or put exposures that rise together in one group.",
            "warning",
        )
    if tuning.chains == 1:
        yield Note("one-chain", "One BKMR chain can be compared only with itself. Four are safer.", "warning")
    if tuning.summary == "plug-in":
        text = "Plug-in intervals ignore the doubt about which exposures are active, and are too narrow."
        yield Note("plug-in", text, "warning")
