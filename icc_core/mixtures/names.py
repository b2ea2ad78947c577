"""Matching the names that people type to the columns that they mean."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from icc_core.matching import match_name
from icc_core.messages import InputError, Note, listed
from icc_core.tables.roles.words import label_key, tokens, without_closing_brackets

Value = TypeVar("Value")

_LOGARITHM = re.compile(r"(?i)^(?:ln|log)(?:pb|cd|hg|as|mn|pcb|pf|bpa|lead)")  # written as one word


def _tokens_of_stem(name: str) -> tuple[str, ...]:
    return tokens(without_closing_brackets(name))


def find_name(typed: str, names: Sequence[str]) -> str | None:
    """
    >>> find_name("PCB-74", ["pcb74 (ng/g)", "pcb99"]), find_name("pcb7", ["pcb74"])
    ('pcb74 (ng/g)', None)
    """
    found = match_name(typed, names, label_key, tokens, _tokens_of_stem, unique=True)
    return None if found is None else names[found]


def short_name(name: str, names: Sequence[str]) -> str:
    """What is enough to type: the name without its unit, unless another column then shares it."""
    stem = without_closing_brackets(name)
    return stem if find_name(stem, names) == name else name


def is_named_as_logarithm(name: str) -> bool:
    """
    >>> [is_named_as_logarithm(name) for name in ("lnPb", "log2(lead)", "Lead (log10)", "logging dust")]
    [True, True, True, False]
    """
    return bool(_LOGARITHM.search(name)) or not {"ln", "log", "logged"}.isdisjoint(tokens(name))


def read_pairs(lines: Iterable[str], example: str) -> dict[str, str]:
    """Lines of NAME=VALUE. Two columns pasted from a spreadsheet or a CSV file serve too.

    >>> read_pairs(["a = 0,6", "1,2-DCB\\tsolvents", "c,metals"], "")
    {'a': '0,6', '1,2-DCB': 'solvents', 'c': 'metals'}
    """
    pairs: dict[str, str] = {}
    for line in filter(None, map(str.strip, lines)):
        mark = next((mark for mark in "\t=;:," if mark in line), "=")
        name, _, value = (part.strip() for part in line.rpartition(mark))
        if not (name and value):
            raise InputError(f'"{line}" needs a name and a value, such as {example}.')
        if pairs.setdefault(name, value) != value:
            raise InputError(f'"{name}" is given twice, as {pairs[name]} and as {value}. Keep one.')
    return pairs


def by_exposure(
    given: Mapping[str, Value], exposures: Sequence[str], what: str
) -> tuple[dict[str, Value], tuple[Note, ...]]:
    """The values under the exposures' own names, and a warning about the names that match none."""
    matched: dict[str, Value] = {}
    unmatched = []
    for typed, value in given.items():
        name = find_name(typed, exposures)
        if name is None:
            unmatched.append(f'"{typed}"')
        elif matched.setdefault(name, value) != value:
            raise InputError(f'"{name}" has more than one {what}. Keep one.')
    text = f"No exposure is called {listed(unmatched, 20)}, so the {what} given there is not used."
    return matched, (Note(f"unmatched-{what.lower()}", text, "warning"),) if unmatched else ()


def read_iccs(lines: Iterable[str]) -> dict[str, float]:
    """
    >>> read_iccs(["lead=0.62", "zinc; 0,4"])
    {'lead': 0.62, 'zinc': 0.4}
    """
    iccs = {}
    for name, text in read_pairs(lines, "lead=0.62").items():
        try:
            iccs[name] = float(text.replace(",", ".").replace("−", "-"))
        except ValueError:
            iccs[name] = math.nan
        if not -1 <= iccs[name] <= 1:
            raise InputError(f'The ICC of "{name}" must be a number up to 1, such as 0.62, not "{text}".')
    return iccs
