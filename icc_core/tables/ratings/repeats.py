"""Rows that say the same thing twice, and names that may be slips."""

import re
from collections import Counter
from difflib import SequenceMatcher
from itertools import combinations, product

import numpy as np
import pandas as pd

from icc_core.messages import counted
from icc_core.tables.formats.cells import Mask
from icc_core.tables.preparation.duplicates import dropping_copies, exact_copies
from icc_core.tables.ratings.roles import CLUSTER, RATER, RATINGS, REFERENCE, SCORE, SUBJECT, TRIAL
from icc_core.tables.roles import words
from icc_core.tables.roles.assignment import Roles
from icc_core.tables.structure.findings import accepting, answer
from icc_core.tables.structure.table import Table
from icc_core.tables.values.labels import Labels, joint_codes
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
    # Beside a reference, each row is one pair, however many a subject has.
    are_pairs = bool(roles.columns(REFERENCE)) and not roles.columns(TRIAL)
    if are_pairs or (is_design and "repeats:trials" in table.options.accept):
        table.findings.note("repeats", "Repeated rows were numbered as trials, in the order of the file.")
        codes = np.full(len(rows), -1)
        codes[used] = pd.Series(groups).groupby(groups).cumcount()
        return Labels(codes, tuple(str(number + 1) for number in range(sizes.max())))
    if is_design and "repeats:mistakes" not in table.options.accept:
        example = keys[0].names[keys[0].codes[used[np.argmax(sizes > 1)]]]
        _ask_about_design(table, roles, example, used[pd.Index(groups).duplicated()])
    else:
        _report_repeats(table, roles, used[sizes > 1], groups[sizes > 1])
    return None


def _ask_about_design(table: Table, roles: Roles, example: str, repeats: Codes) -> None:
    pairs = ", or repeated pairs of readings" if len(roles.columns(RATINGS)) == 2 else ""
    answers = [accepting(f"They are repeated trials{pairs}, in order", "repeats:trials")]
    if not roles.columns(RATER):
        scored = [table.names[column] for column in roles.columns(RATINGS)]
        for name in (name for name in scored if words.mentions(name, words.TRUTH | words.REFERENCE)):
            answers.insert(0, answer(f'They are pairs of readings against "{name}"', roles={name: REFERENCE}))
        owner = {table.names[column]: CLUSTER for column in roles.columns(SUBJECT)}
        answers.append(
            answer("They are different eyes, lesions or other parts of one individual", roles=owner)
        )
        outcomes = {table.names[column]: SCORE for column in roles.columns(RATINGS)}
        answers.append(
            answer("Each row is one rating, and the columns are different outcomes", roles=outcomes)
        )
    # Trials agree now and then by chance, so only a wholesale copy is offered for dropping.
    if not table.options.drop_duplicates and (is_copy := exact_copies(table))[repeats].all():
        answers.append(dropping_copies(int(is_copy.sum())))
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
    """A rare name may be a common one mistyped, if it looks like it or fills just its gaps."""
    if len(rater.names) > _MOST_RATERS_COMPARED or table.has_dtype(column, "biuf"):
        return
    counts = np.bincount(rater.codes[rater.present], minlength=len(rater.names))
    for rare, common in combinations(np.argsort(counts, kind="stable").tolist(), 2):
        is_rare = 3 * counts[rare] <= counts[common]
        fills_gaps = is_rare and counts[rare] <= 2 and counts[rare] + counts[common] == len(subject.names)
        if fills_gaps or _resemble(rater.names[rare], rater.names[common], is_rare):
            _ask_if_same(table, column, "rater", rater, (rare, common), subject)


def ask_about_misspelt_subjects(table: Table, column: int, subject: Labels, rater: Labels) -> None:
    """An oddly written ID with one rating, which is just the one that another subject lacks."""
    counts = np.bincount(subject.codes[subject.present], minlength=len(subject.names))
    lone, short = np.flatnonzero(counts == 1), np.flatnonzero(counts == counts.max(initial=0) - 1)
    if not 0 < len(lone) <= 5 or len(short) > 5 or table.has_dtype(column, "biuf"):
        return
    shapes = Counter(map(words.shape, subject.names[:1000]))
    for rare, common in product(lone.tolist(), short.tolist()):
        if (
            shapes[words.shape(subject.names[rare])] <= 1 < shapes[words.shape(subject.names[common])]
            and len(shapes) <= 6
        ):
            _ask_if_same(table, column, "subject", subject, (rare, common), rater)


def _ask_if_same(
    table: Table, column: int, noun: str, labels: Labels, pair: tuple[int, int], other: Labels
) -> None:
    name, usual = (labels.names[code] for code in pair)
    rows = np.flatnonzero(labels.codes == pair[0])
    do_overlap = np.isin(other.codes[rows], other.codes[labels.codes == pair[1]]).any()
    if not do_overlap and f"distinct:{name}" not in table.options.accept:
        written = rows[table.labels(column).present[rows]]
        text = (
            f'Is the {noun} "{name}" ({counted(len(rows), "row")}, from '
            f'{table.body.place(rows[0], column)} on) the same as "{usual}"?'
        )
        table.findings.ask(
            f"distinct:{name}",
            text,
            answer(
                f"Yes, the same {noun}",
                corrections={table.body.address(row, column): usual for row in written},
            ),
            accepting(f"No, another {noun}", f"distinct:{name}"),
            in_frame=("possible-misspelling", f"{text} They were kept apart."),
        )


def _resemble(one: str, other: str, allow_slip: bool) -> bool:
    """The same but for punctuation or, where allowed, for a slip in the letters."""
    if re.findall(r"\d+", one) != re.findall(r"\d+", other):
        return False
    one, other = (re.sub(r"[\W_]", "", name.casefold()) for name in (one, other))
    # Rater A and Rater B differ by one letter, by design.
    is_series = one[:-1] == other[:-1] and not one[-1:].isdigit()
    return one == other or (allow_slip and not is_series and SequenceMatcher(None, one, other).ratio() >= 0.8)
