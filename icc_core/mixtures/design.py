"""From the measured columns to the matrices that every method shares."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from icc_core.display import ShortRepr
from icc_core.messages import InputError, Note, Progress, counted, listed, silent
from icc_core.mixtures import imputation
from icc_core.mixtures.names import by_exposure, find_name, is_named_as_logarithm
from icc_core.mixtures.panel import ExposurePanel, below_detection
from icc_core.ranks import mid_ranks
from icc_core.tables.formats.cells import Mask
from icc_core.tables.roles.words import label_key
from icc_core.tables.values.factor import Variable
from icc_core.values import Codes, Floats

_SPARE_ROWS = 20
_MUCH = 0.4  # of an exposure's values
_ALIASED = 1e-7  # what is left of a column of length 1 that others determine


@dataclass(frozen=True, eq=False)
class DesignMatrices(ShortRepr):
    """Complete rows only, with logs taken.

    Below detection, `x` holds expected values, which owe nothing to the outcome. A slope on them is unbiased,
    but they vary too little, so spreads, correlations and intervals come from `completed`. Spreads are
    medians over it, since the expected values lie at the median of the depths that it spans.
    """

    outcome: str
    exposures: tuple[str, ...]
    covariates: tuple[str, ...]
    groups: tuple[str, ...]  # an exposure that was given none is a group of its own
    group_of: Codes
    logged: frozenset[str]
    squared: tuple[str, ...]
    y: Floats
    x: Floats  # rows by exposures
    basis: Floats  # orthonormal, spanning the intercept (its first column) and the covariates
    rows: tuple[str, ...]
    ids: Mapping[str, tuple[str, ...]]
    below_detection: Mapping[str, int]  # for each column that has any
    imputed: Mask  # cells of x
    imputations: Floats  # a row of x[imputed] for each
    incomplete: int
    notes: tuple[Note, ...]

    @property
    def grouped(self) -> bool:
        return len(self.groups) < len(self.exposures)

    @property
    def group_names(self) -> dict[str, str]:
        """The group of each exposure."""
        return {name: self.groups[at] for name, at in zip(self.exposures, self.group_of, strict=True)}

    def completed(self) -> Iterator[Floats]:
        """The exposures under each imputation, or just `x` if there is none."""
        if not len(self.imputations):
            yield self.x
        for draws in self.imputations:
            x = self.x.copy()
            x[self.imputed] = draws
            yield x

    def _averaged(self, statistic: Callable[[Floats], Any]) -> Floats:
        total = sum(map(statistic, self.completed()), np.zeros(1))
        return total / max(len(self.imputations), 1)

    @cached_property
    def sd(self) -> Floats:
        return np.median([x.std(axis=0, ddof=1) for x in self.completed()], axis=0)

    @cached_property
    def correlation(self) -> Floats:
        return self._averaged(lambda x: np.corrcoef(x, rowvar=False))

    @cached_property
    def spearman(self) -> Floats:
        return self._averaged(lambda x: np.corrcoef([mid_ranks(column) for column in x.T]))

    @property
    def lowest_detected_z(self) -> Floats:
        return np.where(self.imputed, np.inf, self.z).min(axis=0)

    @property
    def z(self) -> Floats:
        return self._standardised(self.x)

    @property
    def spread_z(self) -> Floats:
        """As `z`, with people in the same order, but with the quantiles that the imputations give."""
        spread, column_of = self.x.copy(), np.nonzero(self.imputed)[1]
        for column in np.unique(column_of):
            versions = np.tile(self.x[:, column], (len(self.imputations), 1))
            versions[:, self.imputed[:, column]] = self.imputations[:, column_of == column]
            spread[self.x[:, column].argsort(kind="stable"), column] = np.median(np.sort(versions), axis=0)
        return self._standardised(spread)

    def _standardised(self, x: Floats) -> Floats:
        return (x - self.x.mean(axis=0)) / self.sd

    def as_measured(self, exposure: int, z: Floats) -> Floats:
        """From an exposure's z-scores back to its own units."""
        values = self.x[:, exposure].mean() + z * self.sd[exposure]
        return np.exp(values) if self.exposures[exposure] in self.logged else values

    def named(self, values: Floats) -> dict[str, float]:
        return dict(zip(self.exposures, values.tolist(), strict=True))


def z_scores(values: Floats) -> Floats:
    return (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)


def build_design(
    panel: ExposurePanel,
    groups: Mapping[str, str] | None = None,
    log: Sequence[str] = (),
    square: Sequence[str] = (),
    log_exposures: bool = True,
    substitute: bool = False,
    progress: Progress = silent,
) -> DesignMatrices:
    """`log` names further columns to log. `square` adds the squares of covariates, after any log.

    Every value below detection must have its limit. With `substitute` it becomes that limit over √2.
    """
    exposures = tuple(column.name for column in panel.exposures)
    to_log = [name for name in exposures if log_exposures and not is_named_as_logarithm(name)]
    logged = frozenset([*_resolve(log, panel.columns, "logged"), *to_log])
    squared = _resolve(square, panel.covariates, "squared")
    group_names, group_of, group_notes = _groups(groups or {}, exposures)
    complete = panel.complete
    rows = tuple(np.array(panel.rows, object)[complete])

    below = {column.name: below_detection(column)[complete] for column in panel.columns}
    censored = {name: int(cells.sum()) for name, cells in below.items() if cells.any()}

    def values(column: Variable) -> Floats:
        kept = column.values[complete] / np.where(below[column.name] & substitute, np.sqrt(2), 1)
        return _log(column.name, kept, rows, column.name in exposures) if column.name in logged else kept

    def adjusting(covariates: Iterable[Variable]) -> tuple[Floats, list[str]]:
        terms = [term for one in covariates for term in _terms(one, modelled[one.name], one.name in squared)]
        return _orthonormal(terms, len(rows))

    def block(names: Sequence[str]) -> imputation.Censored:
        cells = np.column_stack([below[name] for name in names]) & (not substitute)
        columns = np.column_stack([modelled[name] for name in names])
        are_logs = [name in logged or is_named_as_logarithm(name) for name in names]
        return imputation.Censored(columns, cells, np.array(are_logs))

    modelled = {column.name: values(column) for column in panel.columns}
    y, at_limits = modelled[panel.outcome.name], block(exposures)
    if censored and not substitute:
        names = list(dict.fromkeys([*exposures, *censored]))
        chained = block(names)
        imputation.check_detected(names, chained)
        known = adjusting(one for one in panel.covariates if one.name not in censored)[0]
        modelled |= zip(names, imputation.expected_values(chained, known, progress).T, strict=True)
    x, (basis, aliased) = block(exposures).values, adjusting(panel.covariates)
    _check_variation((panel.outcome.name, *exposures), np.column_stack([y, x]), basis)
    return DesignMatrices(
        outcome=panel.outcome.name,
        exposures=exposures,
        covariates=tuple(column.name for column in panel.covariates),
        groups=group_names,
        group_of=group_of,
        logged=logged,
        squared=squared,
        y=y,
        x=x,
        basis=basis,
        rows=rows,
        ids={name: tuple(np.array(cells, object)[complete]) for name, cells in panel.ids.items()},
        below_detection=censored,
        imputed=at_limits.below,
        imputations=imputation.draw_imputations(at_limits, basis, y, progress),
        incomplete=int((~complete).sum()),
        notes=(
            *panel.notes,
            *_notes(panel, aliased, x),
            *_log_notes([name for name in exposures if log_exposures and name not in logged]),
            *_detection_notes(censored, len(y), substitute),
            *_shape_notes(exposures, at_limits),
            *group_notes,
        ),
    )


def _resolve(typed: Sequence[str], columns: Sequence[Variable], done: str) -> tuple[str, ...]:
    names = [column.name for column in columns if not column.levels]
    found = []
    for text in typed:
        name = find_name(text, names)
        if name is None:
            allowed = f"Those that can are {listed(names, 30)}." if names else "No covariate is numeric."
            raise InputError(f'"{text}" is not a column of the model that can be {done}. {allowed}')
        found.append(name)
    return tuple(dict.fromkeys(found))


def _log(name: str, values: Floats, rows: Sequence[str], is_exposure: bool) -> Floats:
    bad = np.flatnonzero(values <= 0).tolist()
    if bad:
        remedy = (
            f'If that means below detection, enter the limit under "Your study" (--lod {name}=NUMBER). '
            'If the exposures are already logged or standardised, turn off "Log the exposures" '
            "(--no-log-exposures)."
            if is_exposure
            else "Correct those values, or do not log this column."
        )
        places = listed([rows[row] for row in bad], 4)
        raise InputError(f'"{name}" cannot be logged, as it is zero or negative in {places}. {remedy}')
    return np.log(values)


def _terms(column: Variable, values: Floats, squared: bool) -> Iterator[tuple[str, Floats]]:
    if column.levels:
        used = np.unique(values).astype(int)
        for code in used[1:] if len(used) > 1 else used:
            yield f'"{column.name}" = {column.levels[code]}', (values == code).astype(float)
        return
    yield f'"{column.name}"', values
    if squared:
        yield f'the square of "{column.name}"', (values - values.mean()) ** 2


def _left_over(values: Floats, basis: Floats) -> Floats:
    """What the basis leaves of a column, after centring it and scaling it to length 1."""
    if np.ptp(values) <= 1e-12 * np.abs(values).max():
        return np.zeros(len(values))
    rest = (values - values.mean()) / np.ptp(values)
    rest /= np.linalg.norm(rest)
    for _ in range(2):  # the second pass removes the rounding error of the first
        rest = rest - basis @ (basis.T @ rest)
    return rest


def _orthonormal(terms: Sequence[tuple[str, Floats]], rows: int) -> tuple[Floats, list[str]]:
    if rows < len(terms) + _SPARE_ROWS:
        raise InputError(
            f"The covariates take {len(terms)} coefficients, too many for {rows} complete rows. "
            "Leave some out, or merge categories."
        )
    basis, aliased = np.full((rows, 1), rows**-0.5), []
    for name, values in terms:
        rest = _left_over(values, basis)
        if (length := np.linalg.norm(rest)) > _ALIASED:
            basis = np.column_stack([basis, rest / length])
        else:
            aliased.append(name)
    return basis, aliased


def _check_variation(names: Sequence[str], columns: Floats, basis: Floats) -> None:
    for name, values in zip(names, columns.T, strict=True):
        if np.linalg.norm(_left_over(values, basis)) <= _ALIASED:
            why = "is the same in every complete row" if not np.ptp(values) else "follows from the covariates"
            raise InputError(f'"{name}" {why}, so nothing can be learnt from it. Change its role.')
    same = np.argwhere(np.triu(np.abs(np.corrcoef(columns, rowvar=False)), 1) > 1 - 1e-10)
    if len(same):
        first, second = (names[column] for column in same[0])
        raise InputError(f'"{first}" and "{second}" are perfectly correlated. Leave one of them out.')


def _groups(
    given: Mapping[str, str], exposures: Sequence[str]
) -> tuple[tuple[str, ...], Codes, tuple[Note, ...]]:
    matched, notes = by_exposure(given, exposures, "group")
    spellings: dict[str, str] = {}
    labels = [
        spellings.setdefault(label_key(matched[name]), matched[name]) if name in matched else name
        for name in exposures
    ]
    codes, names = pd.factorize(np.array(labels, object))
    if matched and (alone := [name for name in exposures if name not in matched]):
        notes += (Note("ungrouped", f"Given no group, and so each a group of its own: {listed(alone)}."),)
    return tuple(names), codes, notes


def _notes(panel: ExposurePanel, aliased: list[str], x: Floats) -> Iterator[Note]:
    if lost := len(panel.rows) - len(x):
        yield Note(
            "incomplete-rows",
            f"{counted(lost, 'incomplete row')} of {len(panel.rows):,} {'was' if lost == 1 else 'were'} left "
            f"out. Values are missing in {panel.describe_gaps()}.",
            "warning" if lost > 0.1 * len(panel.rows) else "info",
        )
    if aliased:
        yield Note("redundant-covariates", f"Constant, or implied by other covariates: {listed(aliased)}.")
    rare = [
        f'"{level}" in "{column.name}"'
        for column in panel.covariates
        for code, level in enumerate(column.levels)
        if (column.values == code).sum() == 1
    ]
    if rare:
        text = f"One person alone has each of these categories, which may be misspelt: {listed(rare)}."
        yield Note("lone-category", text, "warning")
    at_floor = (x == x.min(axis=0)).mean(axis=0)
    if floored := [one.name for one, share in zip(panel.exposures, at_floor, strict=True) if share > _MUCH]:
        yield Note(
            "many-at-floor",
            f"Over {_MUCH:.0%} of the values of {listed(floored)} equal the lowest, as at a detection limit. "
            "Effects at low exposure cannot be seen there.",
            "warning",
        )


def _log_notes(unlogged: list[str]) -> Iterator[Note]:
    if unlogged:
        yield Note("already-logged", f"Named as logarithms, and so not logged again: {listed(unlogged, 20)}.")


def _shape_notes(names: Sequence[str], data: imputation.Censored) -> Iterator[Note]:
    if misfits := imputation.not_log_normal(names, data):
        yield Note(
            "not-log-normal",
            f"The detected values of {listed(misfits)} do not look log-normal, so the rest were modelled by "
            "the shape that they do have.",
        )


def _detection_notes(counts: Mapping[str, int], rows: int, substitute: bool) -> Iterator[Note]:
    if not counts:
        return
    where = listed([f"{name} ({count:,} of {rows:,})" for name, count in counts.items()], 20)
    if substitute:
        text = f"Values below a detection limit were set to that limit over √2, which biases slopes: {where}."
        yield Note("below-limit", text, "warning")
        return
    yield Note("below-limit", f"Values below a detection limit were modelled: {where}.")
    if much := [name for name, count in counts.items() if count > _MUCH * rows]:
        yield Note(
            "much-below-limit",
            f"Over {_MUCH:.0%} of the values of {listed(much)} are below detection. What is found there "
            "rests on the distribution and the effect going on as they do above the limit.",
            "warning",
        )
