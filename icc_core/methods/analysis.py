"""From ratings to the comparison of each method with the reference."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from icc_core.messages import InputError, UnansweredError, listed
from icc_core.methods.comparison import Comparison, compare_pairs
from icc_core.methods.feasibility import check_comparable, check_same_unit
from icc_core.methods.limits import LimitKind
from icc_core.methods.pairs import RepeatKind, pair_up
from icc_core.methods.reading import (
    SAME_UNIT,
    in_one_unit,
    methods_in,
    named_method,
    place_names,
    reference_by_name,
)
from icc_core.methods.result import MethodsResult, Refusal
from icc_core.reliability.analysis import named_outcome
from icc_core.tables.entrance import Column, Columns, TableLike, admit, check_unread, column_names, with_roles
from icc_core.tables.options import ReadOptions
from icc_core.tables.rating_reader import require_ratings
from icc_core.tables.ratings.data import Ratings
from icc_core.values import check_confidence

MOST_COMPARISONS = 500


def compare_methods(
    table: TableLike | Ratings | Sequence[Ratings],
    *,
    reference: Columns = None,
    test: Columns = None,
    subject: Columns = None,
    score: Columns = None,
    cluster: Columns | Literal[False] = None,
    bound: float | None = None,
    bound_percent: bool = False,
    limits: LimitKind | None = None,
    log: bool = False,
    repeats: RepeatKind | None = None,
    error_ratio: float | None = None,
    decision_points: float | Sequence[float] = (),
    same_unit: bool = False,
    confidence: float = 0.95,
    outcome: str = "",
    method: Column = "",
    options: ReadOptions | None = None,
) -> MethodsResult:
    """The bias and limits of agreement of one or more methods against a reference.

    Parameters
    ----------
    table : path, Source, DataFrame, dict of columns, or the data of `read_ratings`
        Wide (a column for each method) or long (a row for each value).
    reference : column or label, optional
        The reference's column or, in a long table, its name in the column of methods. By default,
        the one method with a name such as "Reference" or "Gold standard".
    test : column, label or list of them, optional
        The methods to compare with it. By default, all the others.
    subject, score : column or list of columns, optional
        Who was measured and, in a long table, the values. They are worked out unless named.
    cluster : column, list of columns or False, optional
        What groups the subjects, as for `icc`.
    bound : float, optional
        The largest difference that would not matter in practice.
    bound_percent : bool
        The bound is a percentage of the reference, and not in the unit of the values.
    limits : {"constant", "ratio", "regression", "percentile"}, optional
        By default, the simplest kind that fits the differences.
    log : bool
        Give the bias and the limits as ratios.
    repeats : {"pairs", "replicates"}, optional
        Whether a subject's repeats are paired in time, or are readings of one unchanging value.
    error_ratio : float, optional
        For Deming regression, the reference's error variance over the test method's. By default it comes
        from replicates, or is 1.
    decision_points : float or list of float
        Values of the reference at which to estimate the bias.
    same_unit : bool
        Go on even if the values look as though they were in different units.
    confidence : float
        The level of the intervals. The limits hold 95% of differences in any case.
    outcome, method : str, optional
        Among several comparisons, the one that `estimate`, `ci` and `limits` refer to.
    options : ReadOptions, optional
        Further choices about reading, and the answers to the reader's questions.

    Returns
    -------
    MethodsResult
        `estimate` and `ci` are the bias. `to_frame()` has every statistic of every comparison.

    Raises
    ------
    InputError
        If there are fewer than three pairs, a method is constant, the units differ, or a log scale meets a
        value of zero or less. Among several comparisons, such a one is listed in `refused`.

    Notes
    -----
    Differences are test minus reference, and constant limits are their mean ± 1.96 SD [1]_. Several pairs
    from a subject are allowed for as in [2]_. docs/methods.md describes the rest.

    References
    ----------
    .. [1] Bland and Altman (1999).
    .. [2] Zou (2013).

    Examples
    --------
    >>> table = {"cuff": [118, 131, 142, 125, 160, 109], "watch": [121, 130, 147, 129, 161, 112]}
    >>> result = compare_methods(table, reference="cuff", test="watch", bound=5)
    >>> result.estimate, round(result.limits.upper.estimate, 1), result.comparison.bound.verdict
    (2.5, 6.7, 'possibly-outside')
    """
    data = (table,) if isinstance(table, Ratings) else table
    clusters = None if cluster is False else cluster
    if isinstance(data, tuple | list) and data and isinstance(data[0], Ratings):
        check_unread(subject, score, clusters, options)
        outcomes = tuple(one for one in data if isinstance(one, Ratings))
        standard = "" if reference is None else str(reference)
        tests = tuple(map(str, np.atleast_1d(np.array(() if test is None else test, dtype=object))))
    else:
        source = admit(data)
        options = with_roles(source, options, {"subject": subject, "score": score, "cluster": clusters})
        names = (column_names(source, one) for one in (reference, test))
        options, standard, tests = place_names(source, in_one_unit(options, same_unit), *names)
        outcomes = require_ratings(source, options, named_only=False)
        same_unit = same_unit or SAME_UNIT in options.accept
    points = tuple(np.atleast_1d(np.asarray(decision_points, dtype=float)).tolist())
    choices = {
        "reference": standard,
        "test": tests,
        "limits": limits,
        "log": log,
        "repeats": repeats,
        "error_ratio": error_ratio,
        "same_unit": same_unit,
        "independent": cluster is False,
        "confidence": confidence,
        "outcome": outcome,
    }
    result = fit_methods(outcomes, **choices).judged(bound, bound_percent, points, str(method))  # type: ignore[arg-type]
    judging = {"bound": bound, "bound_percent": bound_percent, "decision_points": points}
    return result.answering(outcomes, **choices, **judging, method=result.method)


def fit_methods(
    data: Sequence[Ratings],
    *,
    reference: str,
    test: Sequence[str],
    limits: LimitKind | None,
    log: bool,
    repeats: RepeatKind | None,
    error_ratio: float | None,
    same_unit: bool,
    independent: bool,
    confidence: float,
    outcome: str,
) -> MethodsResult:
    """All that is slow. It raises only if no comparison can be made."""
    check_confidence(confidence)
    if error_ratio is not None and not 0 < error_ratio < math.inf:
        raise InputError(f"The ratio of error variances must be above zero, not {error_ratio:g}.")
    if repeats not in (None, *get_args(RepeatKind)):
        raise InputError(f'Repeats are "pairs" or "replicates", not "{repeats}".')
    if any(one.covariates for one in data):
        raise InputError("A comparison of methods cannot be adjusted. Leave the covariates out.")
    wanted = list(_wanted(data, reference, test))
    if len(wanted) > MOST_COMPARISONS:
        raise InputError(f"That makes more than {MOST_COMPARISONS} comparisons. Choose fewer methods.")
    made: list[Comparison] = []
    refused: list[Refusal] = []
    for ratings, standard, name in wanted:
        try:
            if lacking := [one for one in (standard, name) if one not in methods_in([ratings])]:
                raise InputError(f'There are no values of "{lacking[0]}", and so no pairs.')
            pairs = pair_up(
                replace(ratings, clusters=None) if independent else ratings, standard, name, repeats
            )
            check_comparable(pairs)
            if not (same_unit or (ratings.file and SAME_UNIT in ratings.file.options.accept)):
                check_same_unit(pairs)
            made.append(compare_pairs(pairs, limits, log, error_ratio, confidence))
        except InputError as error:
            refused.append(Refusal(ratings.name, name, str(error)))
    if not made:
        raise InputError(refused[0].reason)
    result = MethodsResult(tuple(made), tuple(refused), outcome and named_outcome(data, outcome).name)
    result.check(None, (), "")
    return result


def _wanted(
    data: Sequence[Ratings], reference: str, tests: Sequence[str]
) -> Iterator[tuple[Ratings, str, str]]:
    methods = methods_in(data)
    if len(methods) < 2:
        raise InputError(
            "A comparison needs two methods: a column for each, or a column that names each row's method."
        )
    marked = next((one.reference for one in data if one.reference), "") or reference_by_name(methods)
    if not (reference or marked):
        raise UnansweredError(f"Say which method is the reference. The methods are {listed(methods, 30)}.")
    stated = named_method(methods, reference) if reference else ""
    chosen = list(dict.fromkeys(named_method(methods, name) for name in tests))
    if chosen == [stated or marked]:
        raise InputError(f'"{chosen[0]}" cannot be both the reference and the method to compare with it.')
    for ratings in data:
        standard = stated or ratings.reference or marked
        others = [name for name in chosen or methods_in([ratings]) if name != standard]
        for name in others or [name for name in methods if name != standard]:
            yield ratings, standard, name
