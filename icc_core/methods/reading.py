"""Names of methods, which are columns in a wide table and labels in a long one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from icc_core.messages import InputError, listed
from icc_core.tables.options import ReadOptions
from icc_core.tables.rating_reader import read_table
from icc_core.tables.ratings.data import Ratings
from icc_core.tables.ratings.roles import RATER, RATINGS, REFERENCE
from icc_core.tables.roles.comparison import RELATED, Comparison, sample_of
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.roles.words import label_key, tokens, without_closing_brackets
from icc_core.tables.source import Source
from icc_core.tables.structure.opening import open_table
from icc_core.tables.structure.table import Table

SAME_UNIT = "same-unit"
_MOST_METHODS = 20  # in a column that is taken to name them
# Stricter than the reader's words, which only raise a doubt: a "colloidal gold" test is no standard.
_REFERENCE_NAME = re.compile(
    r"(?<!\bnon )(?<!\bnot )\b(reference|ref|referenz|criterion|gold ?standard|ground ?truth)\b"
)


class Named(NamedTuple):
    """The options with the roles that the names imply, and the names that are still to be matched."""

    options: ReadOptions
    reference: str
    tests: tuple[str, ...]


def place_names(
    source: Source | pd.DataFrame, options: ReadOptions, references: Sequence[str], tests: Sequence[str]
) -> Named:
    """Several outcomes or replicates may each have a column of the reference."""
    table = open_table(source, options)
    if not references and REFERENCE not in options.roles.values() and any(map(says_reference, table.names)):
        references = _doubted_references(source, options)
    given = {table.find(name): role for name, role in options.roles.items()}
    free = [column for column in range(len(table.names)) if column not in given]
    roles: dict[str, str] = {}
    label = ""
    if len(references) == 1 and table.find(references[0]) is None:
        # Numbers may name methods too, but a measurement that equals one does not.
        open_to = [at for at in range(len(table.names)) if given.get(at, RATER) == RATER]
        holding = [at for at in open_to if _holds(table, at, references[0])]
        if holding:
            label, references = references[0], ()
            roles = {} if RATER in given.values() else {table.names[holding[0]]: RATER}
    for name in references:
        roles |= dict.fromkeys(_columns_named(table, name, free), REFERENCE)
    if REFERENCE in (*roles.values(), *given.values()) and RATINGS not in given.values():
        for name in tests:
            if not (columns := [one for one in _columns_named(table, name, free) if one not in roles]):
                raise InputError(f'"{name}" is named twice. A method can play one part only.')
            roles |= dict.fromkeys(columns, RATINGS)
        tests = ()
    return Named(replace(options, roles={**options.roles, **roles}), label, tuple(tests))


def says_reference(name: str) -> bool:
    """
    >>> [says_reference(name) for name in ("Gold standard", "SBP_ref", "Colloidal gold", "Non-reference")]
    [True, True, False, False]
    """
    return bool(_REFERENCE_NAME.search(" ".join(tokens(name))))


def reference_by_name(methods: Sequence[str]) -> str:
    """The one method whose name says that it is the reference, if there is just one."""
    named = list(filter(says_reference, methods[:_MOST_METHODS]))
    return named[0] if len(named) == 1 else ""


def _doubted_references(source: Source | pd.DataFrame, options: ReadOptions) -> list[str]:
    """The reader asks whether such a column is a rater or a reference. To compare methods is to answer.

    A "Lab reference" may be a sample's number, so it must also rise with another method.
    """
    table = open_table(source, options)
    reading = read_table(table, "numbers")
    offered = {
        name
        for question in reading.questions
        for answer in question.answers
        for name, role in answer.options.roles.items()
        if role == REFERENCE and says_reference(name)
    }
    scored = {one.name for one in reading.columns if one.role == RATINGS} - offered
    named, others = (
        [ColumnProfile(table, at) for at, name in enumerate(table.names) if name in names]
        for names in (offered, scored)
    )
    return [
        one.name
        for one in named
        if (Comparison(sample_of([one, *others[:_MOST_METHODS]])).correlations[0, 1:] > RELATED).any()
    ]


def in_one_unit(options: ReadOptions, same_unit: bool) -> ReadOptions:
    """To say that the unit is the same also answers the reader's question about the headings."""
    return options.merged(ReadOptions(accept=(SAME_UNIT,))) if same_unit else options


def _holds(table: Table, column: int, label: str) -> bool:
    if table.number_share(column) > 0.5 and not label.strip().isdigit():
        return False
    names = table.labels(column).names
    return len(names) <= _MOST_METHODS and label_key(label) in map(label_key, names)


def _columns_named(table: Table, name: str, free: list[int]) -> list[str]:
    """The column of that name, with or without its unit, or else all whose names have those words."""
    if (column := table.find(name)) is not None:
        return [table.names[column]]
    wanted, titles = tokens(name), [table.names[at] for at in free]
    found = [title for title in titles if tokens(without_closing_brackets(title)) == wanted]
    found = found or [title for title in titles if wanted and set(wanted) <= set(tokens(title))]
    if not found:
        raise InputError(f'There is no column or method "{name}". The columns are {listed(table.names, 40)}.')
    return found


def named_method(methods: Sequence[str], name: str) -> str:
    """Whatever its case and spacing, and with or without its unit."""
    for written in (str, label_key):
        for kept in (str, without_closing_brackets):
            if len(found := [one for one in methods if written(kept(one)) == written(name)]) == 1:
                return found[0]
    raise InputError(f'There is no method named "{name}". The methods are {listed(list(methods), 30)}.')


def methods_in(data: Sequence[Ratings]) -> list[str]:
    return list(dict.fromkeys(name for one in data if one.rater for name in one.rater.names))
