"""Rows that say the same thing twice, and rater names that may be slips."""

import re
from difflib import SequenceMatcher
from itertools import permutations

import numpy as np
import pandas as pd

from icc_core.messages import counted
from icc_core.tables.cells import Mask
from icc_core.tables.findings import accepting, answer
from icc_core.tables.labels import Labels, joint_codes
from icc_core.tables.rating_roles import RATER, RATINGS, SCORE, SUBJECT, TRIAL
from icc_core.tables.roles import Roles
from icc_core.tables.table import Table
from icc_core.values import Codes

_MOST_RATERS_COMPARED = 100


def settle_repeats(table: Table, roles: Roles, keys: list[Labels], rows: Mask) -> Labels | None:
    """Report rows with the same keys. If the user says that is the design, number them as trials."""
    used = np.flatnonzero(rows)
    groups = joint_codes([key.codes[used] for key in keys])
    sizes = np.bincount(groups)[groups]
    if not (sizes > 1).any():
        return None
    is_design = (
        (sizes > 1).mean() > 0.3 and len(np.unique(groups[sizes > 1])) > 2 and not roles.columns(TRIAL)
    )
    if is_design and "repeats:trials" in table.options.accept:
        table.findings.note("repeats", "Repeated rows were numbered as trials, in the order of the file.")
        codes = np.full(len(rows), -1)
        codes[used] = pd.Series(groups).groupby(groups).cumcount()
        return Labels(codes, tuple(str(number + 1) for number in range(sizes.max())))
    if is_design and "repeats:mistakes" not in table.options.accept:
        _ask_about_design(table, roles, keys[0].names[keys[0].codes[used[np.argmax(sizes > 1)]]])
    else:
        _report_repeats(table, roles, used[sizes > 1], groups[sizes > 1])
    return None


def _ask_about_design(table: Table, roles: Roles, example: str) -> None:
    answers = [accepting("They are repeated trials, in order", "repeats:trials")]
    if not roles.columns(RATER):
        outcomes = {table.names[column]: SCORE for column in roles.columns(RATINGS)}
        answers.append(
            answer("Each row is one rating, and the columns are different outcomes", roles=outcomes)
        )
    answers.append(accepting("They are mistakes: list them", "repeats:mistakes"))
    what = "by the same rater " if roles.columns(RATER) else ""
    text = f"Many subjects, such as {example}, have more than one row {what}. What are these rows?"
    table.findings.ask("repeats", text.replace(" .", "."), *answers)


def _report_repeats(table: Table, roles: Roles, rows: Codes, groups: Codes) -> None:
    def reason(row: int, _: int) -> str:
        twins = rows[groups == groups[np.searchsorted(rows, row)]]
        other = table.body.row_name(twins[1] if twins[0] == row else twins[0])
        what = "this subject and rater are" if roles.columns(RATER) else "this subject is"
        return f"{what} also in {other}. Correct the ID, or mark it missing to leave the row out"

    table.findings.reject(table.body, rows, roles.columns(SUBJECT)[0], reason)


def ask_about_misspelt_raters(table: Table, column: int, rater: Labels, subject: Labels) -> None:
    """A rare name that resembles a common one, and never rates the same subject, may be the same person."""
    if len(rater.names) > _MOST_RATERS_COMPARED:
        return
    counts = np.bincount(rater.codes[rater.present], minlength=len(rater.names))
    for rare, common in permutations(range(len(rater.names)), 2):
        name, usual = rater.names[rare], rater.names[common]
        if not _resemble(name, usual, 3 * counts[rare] <= counts[common]) or (counts[rare], common) > (
            counts[common],
            rare,
        ):
            continue
        rows = np.flatnonzero(rater.codes == rare)
        is_shared = np.isin(subject.codes[rows], subject.codes[rater.codes == common]).any()
        if not is_shared and f"distinct:{name}" not in table.options.accept:
            written = rows[table.labels(column).codes[rows] == rare]
            corrections = {table.body.address(row, column): usual for row in written}
            table.findings.ask(
                f"distinct:{name}",
                f'Is the rater "{name}" ({counted(len(rows), "row")}) the same as "{usual}"?',
                answer("Yes, the same rater", corrections=corrections),
                accepting("No, another rater", f"distinct:{name}"),
            )


def _resemble(one: str, other: str, allow_slip: bool) -> bool:
    """The same but for punctuation or, where allowed, for a slip in the letters."""
    if re.findall(r"\d+", one) != re.findall(r"\d+", other):
        return False
    one, other = (re.sub(r"[\W_]", "", name.casefold()) for name in (one, other))
    # Rater A and Rater B differ by one letter, by design.
    is_series = one[:-1] == other[:-1] and not one[-1:].isdigit()
    return one == other or (allow_slip and not is_series and SequenceMatcher(None, one, other).ratio() >= 0.8)
