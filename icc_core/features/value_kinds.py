"""Whether a matrix holds counts, normalised levels, logarithms, or features to be used as they are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from icc_core.features.matrix import Matrix
from icc_core.features.orientation import SURELY_FEATURES, spaced
from icc_core.features.scaling import HIGHEST_LOG, Values
from icc_core.tables.roles import words, words_of_features
from icc_core.values import Codes, Floats

_VALUES_EXAMINED, _NAMES_EXAMINED = 200_000, 100
_FEWEST_GENES = 20
_SKEWED = 1.5  # the mean over the median
_FAINTEST, _FAINT = 0.05, 30  # a share of the features, and their mean count
_POISSON = 0.8  # the variance over the mean, less some for chance
_SAME_TOTAL = 1e-3  # relative


@dataclass(frozen=True)
class Proposal:
    values: Values
    reason: str
    is_settled: bool = True  # if not, the user must be asked
    is_small: bool = False  # as logarithms and scores are
    is_logged: bool = False  # small, and of genes or other molecules


def propose_values(matrix: Matrix, positions: Codes, is_imaging: bool) -> Proposal:
    """From the samples at `positions` alone, since a stray column of fold changes says nothing of them.

    Sequencing data are never negative, and a few features outweigh all the rest. But so it is with features
    that each have a unit of their own, so a logarithm needs more than that.
    """
    values = matrix.by_sample[positions]
    described = matrix.header_rows if matrix.samples_in_rows else matrix.annotation
    if any(_most(names, _is_radiomic) for names in (matrix.features, *described.values())):
        return Proposal("as-is", "the features are named as radiomic ones are")
    are_named = _names_molecules(matrix)
    are_molecules = are_named or (values.shape[1] > SURELY_FEATURES and not is_imaging)
    is_small = bool(np.fmax.reduce(values, axis=None) < HIGHEST_LOG)
    if reason := _unlike_levels(values, is_small):
        return Proposal("as-is", reason, is_small=is_small, is_logged=is_small and are_molecules)
    if is_imaging and not are_named:
        return Proposal("as-is", "the replicates are scans or readers")
    # A row for each sample is also how any measurements are kept, whole or many as they may be.
    is_expression = are_named or (are_molecules and not matrix.samples_in_rows)
    if _most(matrix.samples, lambda name: words.mentions(name, words_of_features.INTENSITY)):
        return Proposal("normalised", "the samples are named as intensities are", is_expression)
    whole = np.mean(_some_positive(values) % 1 == 0)
    # Salmon and RSEM share some reads between genes, so their counts are only mostly whole.
    if whole > 0.5:
        how = "mostly whole" if whole < 1 else "whole"
        is_settled = is_expression or _scatter_as_counts(values)
        return Proposal("counts", f"the values are {how}, skewed and never negative", is_settled)
    totals = np.nansum(values, axis=1)
    is_settled = is_expression or bool(np.ptp(totals) < _SAME_TOTAL * totals.mean())
    return Proposal("normalised", "the values have decimals, and are skewed and never negative", is_settled)


def _scatter_as_counts(values: Floats) -> bool:
    """The faintest genes have few reads, whose variance is at least their mean. Rounded values vary less."""
    some = pd.DataFrame(values[:, spaced(values.shape[1], SURELY_FEATURES)])
    means = some.mean()
    faintest = means[means > 0].nsmallest(max(int(_FAINTEST * len(means)), 3))
    return bool(faintest.median() < _FAINT and (some.var() / faintest).median() > _POISSON)


def _unlike_levels(values: Floats, is_small: bool) -> str:
    if np.fmin.reduce(values, axis=None) < 0:
        return "some values are negative"
    if values.shape[1] < _FEWEST_GENES:
        # Pulse, steps and grip are whole and differ in size too, and size factors would mix them up.
        return f"fewer than {_FEWEST_GENES} features are unlikely to be sequencing data"
    some = _some_positive(values)
    if is_small or not len(some):
        return f"no value reaches {HIGHEST_LOG}, as with logarithms or scores"
    if some.mean() < _SKEWED * np.median(some):
        return "the values are not skewed as expression levels are"
    return ""


def _some_positive(values: Floats) -> Floats:
    some = values.ravel("K")[:: max(values.size // _VALUES_EXAMINED, 1)]
    return some[some > 0]


def _is_radiomic(name: str) -> bool:
    return words.mentions(name, words_of_features.RADIOMIC)


def _most(names: Sequence[str], test: Callable[[str], object]) -> bool:
    some = [names[at] for at in spaced(len(names), _NAMES_EXAMINED)]
    return 2 * sum(map(bool, map(test, some))) > len(some)


def _names_molecules(matrix: Matrix) -> bool:
    titles = matrix.header_rows if matrix.samples_in_rows else matrix.annotation
    is_titled = any(words.mentions(title, words_of_features.MOLECULE) for title in titles)
    return is_titled or _most(matrix.features, words_of_features.ACCESSION.match)
