"""One entry point for every method."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, cast

import pandas as pd
from threadpoolctl import threadpool_limits

from icc_core.display import clipped
from icc_core.messages import InputError, Note, Progress, counted, listed, silent
from icc_core.mixtures import clusters, patterns, penalised, summary
from icc_core.mixtures.bkmr.fit import KernelFit, bkmr
from icc_core.mixtures.design import DesignMatrices, build_design
from icc_core.mixtures.detection import Limits, limit_entries, with_stated_limits
from icc_core.mixtures.names import by_exposure, find_name
from icc_core.mixtures.panel import ExposurePanel
from icc_core.mixtures.proposal import COVARIATE, EXPOSURE, OUTCOME
from icc_core.mixtures.reader import require_panel
from icc_core.mixtures.tuning import Tuning
from icc_core.mixtures.wqs import Index, wqs
from icc_core.results import Result
from icc_core.tables.entrance import Columns, TableLike, admit, check_unread, with_roles
from icc_core.tables.options import ReadOptions
from icc_core.tables.python_wording import errors_in_python
from icc_core.values import plain

Fit = (
    clusters.ExposureClusters
    | patterns.PrincipalComponents
    | patterns.Factors
    | penalised.Selection
    | Index
    | KernelFit
)

METHODS: dict[str, Callable[[DesignMatrices, Tuning, Progress], Fit]] = {
    "kmeans": clusters.kmeans,
    "hierarchical": clusters.hierarchical,
    "pca": patterns.pca,
    "efa": patterns.efa,
    "lasso": penalised.lasso,
    "elastic_net": penalised.elastic_net,
    "group_lasso": penalised.group_lasso,
    "wqs": wqs,
    "bkmr": bkmr,
}
_UNEQUAL_ICCS = 0.2


@dataclass(frozen=True, eq=False)
class MixtureResult(Result):
    """Exposures against an outcome, by one or more methods. `result["wqs"]` is that method's fit.

    Attributes
    ----------
    fits : mapping
        Each method's fit, under its name.
    design : DesignMatrices
        The complete rows as they were modelled, with the exposures' groups and rank correlations.
    tuning : Tuning
    iccs : dict
        The ICCs that were given, under the exposures' own names.
    notes : tuple of Note

    Examples
    --------
    >>> import numpy as np
    >>> logs = np.random.default_rng(0).normal(size=(50, 3))
    >>> table = pd.DataFrame(np.exp(logs), columns=["lead", "zinc", "score"])
    >>> analyse_mixture(table, "score", ["lead", "zinc"], methods="pca")
    MixtureResult(score on 2 exposures, 50 rows, by pca)
    """

    design: DesignMatrices
    tuning: Tuning
    fits: Mapping[str, Fit]
    given_iccs: Mapping[str, float]

    def __getitem__(self, method: str) -> Any:
        return self.fits[method]

    @property
    def iccs(self) -> dict[str, float]:
        return by_exposure(self.given_iccs, self.design.exposures, "ICC")[0]

    @property
    def data_notes(self) -> tuple[Note, ...]:
        """The notes that belong to no one method."""
        iccs, notes = by_exposure(self.given_iccs, self.design.exposures, "ICC")
        if iccs and max(iccs.values()) - min(iccs.values()) >= _UNEQUAL_ICCS:
            worst, *_, best = sorted(iccs, key=iccs.__getitem__)
            text = (
                f"The ICCs run from {iccs[worst]:.2f} ({worst}) to {iccs[best]:.2f} ({best}). These methods "
                "favour whichever exposure is measured with least error, so a well-measured one can take the "
                "credit for a poorly measured one that rises with it."
            )
            notes += (Note("unequal-iccs", text),)
        return (*self.design.notes, *notes)

    @property
    def notes(self) -> tuple[Note, ...]:
        of_methods = [note for fit in self.fits.values() for note in fit.notes]
        return tuple(dict.fromkeys([*self.data_notes, *of_methods]))

    def _headline(self) -> str:
        design, methods = self.design, listed(list(self.fits), len(METHODS)) or "no method"
        sizes = f"{counted(len(design.exposures), 'exposure')}, {counted(len(design.y), 'row')}"
        return f"{clipped(design.outcome)} on {sizes}, by {methods}"

    def to_frame(self) -> pd.DataFrame:
        """A row for each `method`, `quantity` and `term`, with its `estimate`, `low`, `high` and `p`.

        `icc_core.mixtures.summary.estimates_frame` lists each method's quantities.
        """
        return summary.estimates_frame(self.fits)

    def by_person(self) -> pd.DataFrame:
        """A row for each person analysed: their IDs, their place in the table, their clusters and scores."""
        return summary.people_frame(self.design, self.fits)

    def to_dict(self) -> dict[str, Any]:
        """The same object as `intraclass mixtures --json`. Values for each person are left out."""
        design = self.design
        described = {
            "rows": len(design.y),
            "incomplete_rows": design.incomplete,
            "outcome": design.outcome,
            "exposures": design.exposures,
            "groups": design.group_names,
            "covariates": design.covariates,
            "logged": sorted(design.logged),
            "squared": design.squared,
            "below_detection": design.below_detection,
            "imputations": len(design.imputations),
        }
        fits = {method: summary.json_fields(fit) for method, fit in self.fits.items()}
        spearman = dict(zip(design.exposures, map(design.named, design.spearman), strict=True))
        notes = [note.to_dict() for note in self.notes]
        rest = {"spearman": spearman, "iccs": self.iccs, "settings": self.tuning, "notes": notes}
        return plain({"design": described, **fits, **rest})


def fit_method(design: DesignMatrices, method: str, tuning: Tuning, progress: Progress = silent) -> Fit:
    if method not in METHODS:
        raise InputError(f'"{method}" is not a method. The methods are {listed(list(METHODS), 9)}.')
    # The matrices are small, so threads only slow them down.
    with threadpool_limits(1):
        return METHODS[method](design, tuning, progress)


def analyse_mixture(
    table: TableLike | ExposurePanel,
    outcome: str = "",
    exposures: Sequence[str] | Mapping[str, str] = (),
    covariates: Sequence[str] = (),
    *,
    methods: Sequence[str] | str = "wqs",
    groups: Mapping[str, str] | None = None,
    log: Sequence[str] = (),
    square: Sequence[str] = (),
    log_exposures: bool = True,
    lod: Limits = (),
    substitute: bool = False,
    iccs: Mapping[str, float] | None = None,
    progress: Progress = silent,
    options: ReadOptions | None = None,
    **tuning: float | str | None,
) -> MixtureResult:
    """Relate a panel of exposures to a continuous outcome, by any of `METHODS`.

    Parameters
    ----------
    table : path, Source, DataFrame, dict of columns, 2-D array, or the data of `read_panel`
        A row for each person. Rows with a missing value are left out.
    outcome : str
        The column of the health outcome.
    exposures : sequence of str, or mapping of str to str
        The columns of the mixture, each perhaps with its group. Once they are named, only named columns are
        used, in the order given. Otherwise exposures and covariates are worked out.
    covariates : sequence of str
        The columns to adjust for. One that a DataFrame does not store as numbers holds categories.
    methods : str or sequence of str
        Any of "kmeans", "hierarchical", "pca", "efa", "lasso", "elastic_net", "group_lasso", "wqs", "bkmr".
    groups : mapping of str to str, optional
        Each exposure's group, if `exposures` does not give it.
    log : sequence of str
        The outcome or covariates to take logarithms of.
    square : sequence of str
        The covariates whose square is adjusted for too.
    log_exposures : bool
        Take logarithms of the exposures.
    lod : mapping of str to float, sequence of str such as "lead=0.5", or float
        Detection limits, for cells such as "ND". Any number under its limit counts as below detection.
        A bare number serves the column that lacks a limit.
    substitute : bool
        Set values below detection to the limit over √2, and do not model them. This biases slopes.
        A DataFrame's pile of stand-ins then stays as it is, and is otherwise modelled too.
    iccs : mapping of str to float, optional
        Each exposure's ICC, for a note where they are measured unequally well.
    progress : callable, optional
        Called with the share that is done and a few words.
    options : ReadOptions, optional
        Further choices about reading, and the answers to the reader's questions.
    **tuning
        The fields of `Tuning`, such as `confidence` (0.5 to 0.999) and `seed`.

    Returns
    -------
    MixtureResult
        `result["wqs"]` is that method's fit.

    Raises
    ------
    InputError
        If the table leaves a question open, or a method cannot be fitted to it.

    Notes
    -----
    docs/mixtures.md gives each method's model, its sources and its settings.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> rng = np.random.default_rng(0)
    >>> table = pd.DataFrame(rng.lognormal(size=(200, 3)), columns=["lead", "zinc", "tin"])
    >>> table["score"] = 100 - 5 * np.log(table["lead"]) + rng.normal(0, 5, 200)
    >>> index = analyse_mixture(table, "score", ["lead", "zinc", "tin"], splits=20, bootstraps=20)["wqs"]
    >>> index.direction, index.found, index.leading
    ('negative', True, ('lead',))
    """
    chosen = Tuning(**cast(dict[str, Any], tuning))
    if isinstance(table, ExposurePanel):
        check_unread(options)
        panel = table
    else:
        source = admit(table)
        named: dict[str, Columns] = {
            OUTCOME: None if outcome == "" else outcome,
            EXPOSURE: list(exposures) if isinstance(exposures, Mapping) else exposures,
            COVARIATE: covariates,
        }
        panel = require_panel(source, with_roles(source, options, named), named_only=len(exposures) > 0)
    typed = groups or (exposures if isinstance(exposures, Mapping) else {})
    groups, limits = _over_listed(typed, panel), limit_entries(lod)
    with nullcontext() if panel is table else errors_in_python():
        stated = with_stated_limits(panel, limits, substitute)
        design = build_design(stated, groups, log, square, log_exposures, substitute, progress)
    wanted = dict.fromkeys([methods] if isinstance(methods, str) else methods)
    fits = {method: fit_method(design, method, chosen, progress) for method in wanted}
    result = MixtureResult(design, chosen, fits, iccs or {})
    return result.answering(
        panel,
        groups=groups,
        log=tuple(log),
        square=tuple(square),
        log_exposures=log_exposures,
        lod=limits,
        substitute=substitute,
        methods=tuple(wanted),
        iccs=result.given_iccs,
        **vars(chosen),
    )


def _over_listed(typed: Mapping[str, str], panel: ExposurePanel) -> dict[str, str]:
    """The groups of the panel's list, except where another is typed."""
    names = [column.name for column in panel.exposures]
    retyped = {find_name(name, names) or name for name in typed}
    kept = [name for name in panel.groups if (find_name(name, names) or name) not in retyped]
    return {**{name: panel.groups[name] for name in kept}, **typed}
