"""Which values are below detection, and each one's limit: from the file, and then as the user states."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from icc_core.messages import InputError, Note, counted, listed
from icc_core.mixtures.blanks import with_blanks_read
from icc_core.mixtures.flags import flagged_rows
from icc_core.mixtures.names import find_name, short_name
from icc_core.mixtures.panel import Concentration, ExposurePanel
from icc_core.mixtures.proposal import EXPOSURE, LIMIT
from icc_core.mixtures.stand_ins import settle_stand_ins, with_stand_ins_read
from icc_core.tables.formats.cells import BELOW_LIMIT, Mask, read_text
from icc_core.tables.options import IGNORE
from icc_core.tables.roles.assignment import Roles
from icc_core.tables.structure.findings import accepting, answer
from icc_core.tables.structure.table import Table
from icc_core.tables.values import detection_limits
from icc_core.tables.values.factor import Variable
from icc_core.values import Floats, span

Limits = Sequence[str] | Mapping[str, float] | float | str

_FAR_ABOVE = 10  # the lowest detected value over the limit
_ROUNDING, _MOSTLY_STAND_INS = 0.07, 0.8  # of a stand-in, and of the numbers up to the limit
_MANY_BELOW = 10  # values; fewer may be a thin tail


def read_exposures(table: Table, roles: Roles, limits: Mapping[int, Floats]) -> tuple[Concentration, ...]:
    """With the limit that each cell gives, or else that in `limits`."""
    columns = roles.columns(EXPOSURE)
    unused = [at for at in range(len(table.names)) if roles.of(at)[0] in (IGNORE, LIMIT)]
    read = [_as_written(table, column) for column in columns]
    flagged = [flagged_rows(table, unused, one) for one in read]
    read = [
        replace(one, below=one.below | (rows & np.isnan(one.values)))
        for one, rows in zip(read, flagged, strict=True)
    ]
    pairs = zip(columns, with_blanks_read(table, columns, read), strict=True)
    read = [_with_own_limit(table, one, limits[at]) for at, one in pairs]
    return with_stand_ins_read(table, read, flagged)


def read_concentration(table: Table, column: int, limits: Floats) -> Concentration:
    """A covariate, with the limit that each cell gives, or else that in `limits`."""
    return _with_own_limit(table, _as_written(table, column), limits)


def _as_written(table: Table, column: int) -> Concentration:
    numbers = table.numbers([column], allow_limits=True)
    return Concentration(table.names[column], numbers.values[:, 0], below=numbers.below_limit[:, 0])


def _with_own_limit(table: Table, read: Concentration, limits: Floats) -> Concentration:
    values, below = _with_zeros_marked(read)
    shares = values[~below] / limits[~below]
    is_stand_in = np.isclose(shares[:, None], (0.5, 0.5**0.5), rtol=_ROUNDING).any(axis=1) | (shares == 1)
    is_filled_in = is_stand_in.sum() > _MOSTLY_STAND_INS * (shares <= 1).sum()
    # A laboratory that marks nothing, and fills nothing in, has reported what it measured.
    are_real = not is_filled_in or detection_limits.REAL in table.options.accept
    if are_real and not np.isnan(values[below]).any():
        return read
    if not is_filled_in and (values < limits).sum() > (values >= limits).sum():
        table.findings.warn(
            "limit-far-above",
            f'The file\'s limit of {span(limits)} for "{read.name}" was not used, '
            "as most numbers lie under it.",
        )
        return read
    for note in _doubts(read, limits):
        table.findings.warn(note.code, note.message)
    return _with_limit(read, limits)


def ask_about_undetected(table: Table, column: int) -> None:
    """In a covariate, ND may as well mean "not done"."""
    body, name = table.body, table.names[column]
    unstated = (body.kinds[:, column] == BELOW_LIMIT) & np.isnan(body.lexicon.value[body.codes[:, column]])
    # Any other wording has been confirmed already.
    written = dict.fromkeys(body.take(unstated).column_text(column))
    spellings = [text for text in written if read_text(text)[0] == BELOW_LIMIT]
    if spellings and f"below:{name}" not in table.options.accept:
        table.findings.ask(
            f"below:{name}",
            f'What does "{spellings[0]}" mean in the covariate "{name}" ({counted(unstated.sum(), "cell")})?',
            accepting("Below detection", f"below:{name}"),
            answer("Missing", missing=tuple(f"{name}={text}" for text in spellings)),
        )


def limit_entries(lod: Limits) -> tuple[str, ...]:
    """
    >>> limit_entries({"lead": 0.5}), limit_entries(0.5)
    (('lead=0.5',), ('0.5',))
    """
    if isinstance(lod, Mapping):
        return tuple(f"{name}={limit}" for name, limit in lod.items())
    return (str(lod),) if isinstance(lod, str | float | int) else tuple(map(str, lod))


def with_stated_limits(
    panel: ExposurePanel, entries: Sequence[str], substitute: bool = False
) -> ExposurePanel:
    """The panel with a limit for every value below detection in its complete rows."""
    measured = {one.name: one for one in panel.columns if isinstance(one, Concentration)}

    def find(typed: str) -> str:
        if (name := find_name(typed, list(measured))) is None:
            raise InputError(
                f'A detection limit is given for "{typed}", but the columns that can have one are '
                f"{listed(list(measured), 30)}."
            )
        return name

    marked = {name: _with_zeros_marked(one) for name, one in measured.items()}
    limits = detection_limits.typed_limits(entries, marked, find)
    settled = measured | {name: _with_limit(measured[name], limit) for name, limit in limits.items()}
    columns, notes = settle_stand_ins(list(settled.values()), substitute)
    settled = {
        one.name: replace(one, values=detection_limits.under_highest_limit(one.values, one.below, one.below))
        for one in columns
    }
    if lacking := [name for name, one in settled.items() if one.lacks_limit[panel.complete].any()]:
        typed = short_name(lacking[0], list(measured))
        unused = "".join(f" {note.message}" for note in panel.notes if note.code == "limit-far-above")
        raise InputError(
            f"Some results are below detection with no limit given, in {listed(lacking, 30)}. Enter each "
            f"column's detection limit under \"Your study\" (--lod {typed}=NUMBER), in that column's "
            f"units. Where results read <LOQ, give that limit.{unused}"
        )
    notes += [note for name, limit in limits.items() for note in _doubts(measured[name], limit)]
    covariates: list[Variable] = [settled.get(one.name, one) for one in panel.covariates]
    return replace(
        panel,
        exposures=tuple(settled[one.name] for one in panel.exposures),
        covariates=tuple(covariates),
        notes=(*panel.notes, *notes),
    )


def _with_zeros_marked(column: Concentration) -> tuple[Floats, Mask]:
    """Zeros as results that lack a limit. Among logarithms or z-scores, zero is a value like any other."""
    is_zero = (column.values == 0) & ~(column.values < 0).any()
    return np.where(is_zero, np.nan, column.values), column.below | is_zero


def _with_limit(column: Concentration, limit: Floats | float) -> Concentration:
    """Any number under `limit` is below detection too. A cell that states a higher limit keeps it."""
    below = column.below | _under(column, limit)
    return replace(column, values=np.where(below, np.fmax(column.values, limit), column.values), below=below)


def _under(column: Concentration, limit: Floats | float) -> Mask:
    at_limit = detection_limits.piled_up(column.values / limit, column.below) & (column.values == limit)
    return ((column.values < limit) | at_limit) & ~column.below


def _doubts(column: Concentration, limit: Floats | float) -> Iterator[Note]:
    if under := int(_under(column, limit).sum()):
        text = f'In "{column.name}", {counted(under, "number")} up to the limit of {span(limit)}'
        yield Note("under-stated-limit", f"{text} counted as below detection.", "warning")
    lowest = np.fmin.reduce(column.values[~column.below], initial=math.inf)
    is_far_below = _FAR_ABOVE * np.fmax.reduce(limit, None) < lowest < math.inf
    if is_far_below and column.lacks_limit.sum() >= _MANY_BELOW:
        yield Note(
            "limit-far-below",
            f'The limit of "{column.name}" is {span(limit)}, but its lowest detected value is {lowest:g}. '
            "Check that the two are in the same units.",
            "warning",
        )
