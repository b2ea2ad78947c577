"""A laboratory's own rows among the people's: quality controls, blanks, standards and marked duplicates."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import compress

import numpy as np

from icc_core.messages import listed
from icc_core.tables.formats.cells import Mask
from icc_core.tables.preparation.chosen_rows import restored
from icc_core.tables.roles import words, words_of_samples
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.roles.within import NEARLY_ALL, Subjects, find_followed
from icc_core.tables.structure.findings import accepting, shortened
from icc_core.tables.structure.table import Table
from icc_core.tables.values.labels import Labels
from icc_core.tables.values.stated_limits import names_limit

_LEAVE_OUT, _KEEP = "controls:leave-out", "controls:people"
_SECOND_RESULTS, _OTHER_PEOPLE = "endings:duplicates", "endings:people"
_SITE_CODE = 3  # letters: QC01 and CAL01 may be people from Quebec and California
_FEW_IDS = 0.15  # a share: more that are called "Control" are a group of people
_USUAL_IDS = 0.8  # the share that must begin in a common way, for the rest to stand out
_ANY_CONTROL = words_of_samples.CONTROL | words_of_samples.MAYBE_CONTROL
_MARKED_DUPLICATE = re.compile(r"(.+?)[ _.(-]*(?<![a-z])dup(?:l|licate)?\.?\)?", re.IGNORECASE)


def set_aside_controls(table: Table, has_outcome: bool = False) -> Table:
    """Before any column is given a role, as these rows would mislead that too. Each can be restored.

    Where each person `has_outcome`, a control has none and drops out anyway, so doubts need no question.
    """
    if table.findings.blocked:
        return table
    sure, doubted, names = np.zeros(table.row_count, bool), np.zeros(table.row_count, bool), []
    is_open, (ids, is_whole_id) = ~restored(table), _id_columns(table)
    for column, is_sure, is_doubted in _suspects(table, ids, is_whole_id):
        labels = table.labels(column.index)
        sure |= _rows(labels, is_sure) & is_open
        rows = _rows(labels, is_doubted) & is_open
        heading = f"{column.name}: " if words.mentions(column.name, words_of_samples.CONTROL) else ""
        names += _quoted(labels, rows & ~doubted, heading)
        doubted |= rows
    if _LEAVE_OUT in table.options.accept:
        sure |= doubted
    elif (doubted & ~sure).any() and not has_outcome and _KEEP not in table.options.accept:
        table.findings.ask(
            "controls",
            f"Are the rows marked {listed(names, 6)} people's samples, or the laboratory's own controls?",
            accepting("Controls: leave them out", _LEAVE_OUT),
            accepting("People's samples", _KEEP),
        )
    if not sure.all():
        table.drop(sure, "a laboratory control, and no person")
    table.drop(_marked_duplicates(table) & ~restored(table), "marked as a duplicate of another sample")
    if is_whole_id:
        _ask_about_endings(table, ids[0].index)
    return table


def _quoted(labels: Labels, rows: Mask, heading: str = "") -> list[str]:
    return [f'"{shortened(heading + labels.names[code], 30)}"' for code in np.unique(labels.codes[rows])]


def _rows(labels: Labels, is_such: list[bool]) -> Mask:
    return np.append(is_such, False).astype(bool)[labels.codes]


def _columns(table: Table) -> list[ColumnProfile]:
    return [ColumnProfile(table, index) for index in range(len(table.names))]


def _id_columns(table: Table) -> tuple[list[ColumnProfile], bool]:
    """The columns that name the people, and whether one plainly does so by itself."""
    columns = _columns(table)
    chosen = {table.find(name) for name, role in table.options.roles.items() if role == "subject"}
    ids = [column for column in columns if column.index in chosen]
    if not ids and (found := find_followed([one for one in columns if not _holds_results(one)])).column:
        return [found.column], found.is_settled
    return ids, len(ids) == 1


def _holds_results(column: ColumnProfile) -> bool:
    """Even where most of them are words, such as "n.n."."""
    return column.has_undetected or bool(
        (column.values % 1 > 0).any() and not words.names_subjects(column.title)
    )


def _suspects(
    table: Table, ids: list[ColumnProfile], is_whole_id: bool
) -> Iterator[tuple[ColumnProfile, list[bool], list[bool]]]:
    """For each telling column, which of its labels surely mark a control, and which may."""
    people = Subjects.of(ids, table.row_count)
    for column in _columns(table):
        is_flag = _names_control(column.title.removeprefix("is"), words_of_samples.CONTROL)
        if column.index in [one.index for one in ids]:
            yield column, *_among_ids(table.labels(column.index).names, by_name_alone=not is_whole_id)
        elif _says_kind(column):
            yield column, *_among_kinds(table.labels(column.index))
        elif is_flag or not column.is_numeric:
            labels = table.labels(column.index)
            yield column, [False] * len(labels.names), _among_remarks(labels, people, is_flag)


def _among_remarks(labels: Labels, people: Subjects, is_flag: bool) -> list[bool]:
    """A "QC" in any other column may be a check on a person's sample, unless its ID has no other rows."""
    shapes = _shapes(labels.names)
    named = {one for one in set(shapes) if _names_control(one) and _is_plain(one)}
    marks = [
        one in named or (is_flag and words.label_key(name) in words_of_samples.YES)
        for one, name in zip(shapes, labels.names, strict=True)
    ]
    rows = _rows(labels, marks)
    is_apart = rows.mean() < 0.5 and not np.isin(people.codes[rows], people.codes[~rows]).any()
    return marks if is_apart else [False] * len(marks)


def _says_kind(column: ColumnProfile) -> bool:
    """Sample type, or a sample's own ID. A column of QC verdicts is about people's samples."""
    return column.means(words_of_samples.KIND | words_of_samples.SAMPLE | words.OCCASION)


def _among_kinds(labels: Labels) -> tuple[list[bool], list[bool]]:
    """What most rows are, such as "Standard" or "Pooled urine", is the study's own kind of sample."""
    shapes = _shapes(labels.names)
    maybe = {one for one in set(shapes) if _names_control(one, _ANY_CONTROL | words_of_samples.CONTROL_CODE)}
    sure = {one for one in maybe if _is_plain(one)}
    maybe -= sure
    doubted = [one in maybe for one in shapes]
    is_usual = _rows(labels, doubted).mean() > 0.5
    return [one in sure for one in shapes], [one and not is_usual for one in doubted]


def _shapes(names: tuple[str, ...]) -> list[str]:
    """With their numbers masked, many IDs are alike, and are judged once."""
    return [re.sub(r"\d+", "#", name) for name in names]


def _is_plain(shape: str) -> bool:
    may_be_site = "#" in shape and sum(map(str.isalpha, shape)) <= _SITE_CODE
    return words.mentions(shape, words_of_samples.CONTROL) and not may_be_site


def _names_control(label: str, known: frozenset[str] = _ANY_CONTROL) -> bool:
    """And nothing else: "Field blank A" does, and "QC failed" does not."""
    said = " ".join(token for token in words.tokens(label) if len(token) > 1)
    is_bare = words.means(said, known | words_of_samples.BESIDE_CONTROL)
    return is_bare and words.mentions(said, known)


def _among_ids(names: tuple[str, ...], by_name_alone: bool) -> tuple[list[bool], list[bool]]:
    """Blank may be a surname and QC someone's initials, but not among IDs that are numbered."""
    numbered = [any(map(str.isdigit, name)) for name in names]
    shapes = _shapes(names)
    named = {one: words.mentions(one, _ANY_CONTROL) for one in set(shapes)}
    groups = {one for one in named if words.mentions(one, words_of_samples.CONTROL_OR_GROUP)}
    if sum(one in groups for one in shapes) <= _FEW_IDS * len(names):
        named |= dict.fromkeys(groups, True)
    others = [not named[one] for one in shapes]
    if not any(others):
        return [False] * len(names), [False] * len(names)
    are_numbered = np.mean(list(compress(numbered, others))) >= NEARLY_ALL
    sure, doubted = [], []
    for one, is_usual in zip(shapes, np.logical_and(numbered, _begin_as_usual(shapes, others)), strict=True):
        sure.append(bool(named[one] and are_numbered and _is_plain(one)))
        is_odd = are_numbered and not (is_usual or by_name_alone or _is_explained_elsewhere(one))
        doubted.append(not sure[-1] and bool(named[one] or is_odd))
    return sure, doubted


def _is_explained_elsewhere(label: str) -> bool:
    return names_limit(label) or words.means(label, words_of_samples.SUMMARY_ROW)


def _begin_as_usual(shapes: list[str], are_people: list[bool]) -> list[bool]:
    """No list has every name of a control, but "MB-1" and "ClinChek 2" stand out from P01 to P40."""
    starts = {one: words.tokens(one.partition("#")[0]) for one in set(shapes)}
    counts = Counter(starts[one] for one in compress(shapes, are_people))
    common = {start for start, count in counts.items() if count > _FEW_IDS * counts.total()}
    has_pattern = sum(counts[start] for start in common) >= _USUAL_IDS * counts.total()
    return [starts[one] in common or not has_pattern for one in shapes]


def _ask_about_endings(table: Table, column: int) -> None:
    """Beside P07, "P07-R" may be a rerun and "P07b" a twin."""
    labels = table.labels(column)
    known = set(map(words.label_key, labels.names))
    is_extended = [
        any(words.label_key(name[: end.end()]) in known for end in re.finditer(r"\d(?=\D)", name[:60]))
        for name in labels.names
    ]
    rows = _rows(labels, is_extended) & ~restored(table)
    if _SECOND_RESULTS in table.options.accept:
        table.drop(rows, "a second result of another sample")
    elif rows.any() and _OTHER_PEOPLE not in table.options.accept:
        table.findings.ask(
            "endings",
            f"Some IDs are another's with an ending added: {listed(_quoted(labels, rows), 4)}. What are "
            "these rows? If they are further samples of the same people, correct their IDs.",
            accepting("The same samples measured again: leave them out", _SECOND_RESULTS),
            accepting("Different people", _OTHER_PEOPLE),
        )


def _marked_duplicates(table: Table) -> Mask:
    """Rows such as "P07 dup" or "V2-DUP", where the sample itself has a row too."""
    found = np.zeros(table.row_count, bool)
    for column in _columns(table):
        if words.names_subjects(column.title) or column.means(words_of_samples.PERSON) or _says_kind(column):
            labels = table.labels(column.index)
            marks = [
                _MARKED_DUPLICATE.fullmatch(name) if "dup" in name.lower() else None for name in labels.names
            ]
            if any(marks):
                known = set(map(words.label_key, labels.names))
                found |= _rows(labels, [bool(mark and words.label_key(mark[1]) in known) for mark in marks])
    return found
