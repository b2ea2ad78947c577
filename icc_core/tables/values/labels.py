"""A column as names: of subjects, raters or categories."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from icc_core.messages import listed
from icc_core.tables.formats.cells import MISSING, NUMBER, TEXT, Mask
from icc_core.tables.formats.grid import Grid
from icc_core.tables.roles.words import label_key
from icc_core.tables.values.factor import Factor
from icc_core.values import Codes

_LAST_STOP = re.compile(r"(?<=\w)\.$")
_WHOLE_NUMBER = re.compile(r"0*(\d+?)(?:[.,]0{1,2})?")


@dataclass(frozen=True, eq=False)
class Labels:
    """A name for each row, in order of first appearance. The code -1 marks a row that has none."""

    codes: Codes
    names: tuple[str, ...]
    merged: tuple[tuple[str, str], ...] = ()  # other spellings, each with the name that it was taken for

    @property
    def present(self) -> Mask:
        return self.codes >= 0

    def factor(self, rows: Any = slice(None)) -> Factor:
        """The labels of some rows, all of which must have one, with only the names that they use."""
        codes = self.codes[rows]
        is_used = np.bincount(codes, minlength=len(self.names)) > 0
        if is_used.all():
            return Factor(codes, self.names)
        return Factor((np.cumsum(is_used) - 1)[codes], tuple(compress(self.names, is_used.tolist())))

    def describe_merges(self, column: str) -> str:
        pairs = listed([f'"{text}" as "{name}"' for text, name in self.merged])
        return f'In "{column}", read {pairs}.' if pairs else ""

    def take(self, rows: Codes) -> "Labels":
        """The labels of these rows, with only the names that they use."""
        codes = self.codes[rows]
        used = self.factor(rows[codes >= 0])
        codes[codes >= 0] = used.codes
        return Labels(codes, used.names, self.merged)


def spelling_key(text: str) -> str:
    """
    >>> spelling_key("007") == spelling_key("7.0"), spelling_key("1.10") == spelling_key("1.1")
    (True, False)
    >>> spelling_key("BPA.") == spelling_key("bpa"), spelling_key("P1.") == spelling_key("P1.0")
    (True, False)
    """
    if text.isalnum() and text.isascii() and text[0] != "0":
        return text.lower()
    match = _WHOLE_NUMBER.fullmatch(text) if text[:1].isdigit() else None
    return match[1] if match else label_key(_LAST_STOP.sub("", text))


def _are_own_keys(texts: list[str]) -> bool:
    """Whether no two can share a key, as with S001 and S002. This spares a key for each of many IDs."""
    joined = "".join(texts)
    is_plain = joined.isascii() and joined.encode().isalnum() and joined in (joined.upper(), joined.lower())
    return not texts or (is_plain and not re.search("\n0.", "\n".join(["", *texts])))


def merge_spellings(codes: Codes, texts: Sequence[str], *, exact: bool = False) -> Labels:
    """Labels from positions in `texts`, or -1. Case, spacing and a last stop make no new name."""
    spelling_of, spellings = pd.factorize(np.array(texts, object))
    if exact or _are_own_keys(spellings.tolist()):
        return Labels(np.append(spelling_of, -1)[codes], tuple(spellings))
    name_of, keys = pd.factorize(np.array([spelling_key(text) for text in spellings], object))
    codes = np.append(spelling_of, -1)[codes]
    if len(keys) == len(spellings):
        return Labels(codes, tuple(spellings))
    commonest_first = np.argsort(-np.bincount(codes[codes >= 0], minlength=len(spellings)), kind="stable")
    names = spellings[commonest_first[np.unique(name_of[commonest_first], return_index=True)[1]]]
    merged = tuple((text, name) for text, name in zip(spellings, names[name_of], strict=True) if text != name)
    return Labels(np.append(name_of, -1)[codes], tuple(names), merged)


def read_names(body: Grid, column: int, *, exact: bool = False) -> Labels:
    """IDs. "NA" may be someone's initials, so it is missing only where it recurs among numbered IDs."""
    codes, entries = pd.factorize(body.codes[:, column])
    kinds, texts = body.lexicon.kind[entries], body.lexicon.texts(entries)
    is_name = kinds >= TEXT
    spelt_missing = np.flatnonzero(kinds == MISSING)
    if len(spelt_missing):
        is_numbered = all(re.search(r"\d", text) for text in texts[is_name][:200].tolist())
        counts = np.bincount(codes)
        for entry in spelt_missing:
            is_initials = texts[entry].isalpha() and len(texts[entry]) <= 4
            is_name[entry] = is_initials and (counts[entry] == 1 or not is_numbered)
    return _labels(codes, texts, is_name, exact)


def read_categories(
    body: Grid, column: int, missing_codes: Sequence[float], kept: Sequence[str] = ()
) -> Labels:
    """Every spelling of missing is -1, but for those in `kept`."""
    codes, entries = pd.factorize(body.codes[:, column])
    kinds = body.lexicon.kind[entries]
    is_coded = (kinds >= NUMBER) & np.isin(body.lexicon.value[entries], missing_codes)
    texts = body.lexicon.texts(entries)
    is_name = (kinds >= TEXT) & ~is_coded
    for spelling in kept:
        is_name |= texts == spelling
    return _labels(codes, texts, is_name, exact=False)


def _labels(codes: Codes, texts: Any, is_name: Mask, exact: bool) -> Labels:
    positions = np.where(is_name, np.cumsum(is_name) - 1, -1)
    return merge_spellings(positions[codes], texts[is_name].tolist(), exact=exact)


def joint_codes(columns: Sequence[Codes]) -> Codes:
    """One code for each combination of codes, numbered from 0."""
    joint = columns[0]
    for codes in columns[1:]:
        joint = (joint + 1) * (int(codes.max(initial=0)) + 2) + codes + 1
        is_dense = joint.max(initial=0) < 4 * len(joint)  # then counting is faster than hashing
        joint = (np.cumsum(np.bincount(joint) > 0) - 1)[joint] if is_dense else pd.factorize(joint)[0]
    return joint


def joint_labels(parts: Sequence[Labels]) -> Labels:
    """One ID from several columns, such as patient and side. A row that lacks any part has none."""
    if len(parts) == 1:
        return parts[0]
    rows = np.flatnonzero(np.all([part.present for part in parts], axis=0))
    codes = np.full(len(parts[0].codes), -1)
    codes[rows] = pd.factorize(joint_codes([part.codes[rows] for part in parts]))[0]
    first = rows[np.unique(codes[rows], return_index=True)[1]]
    pieces = [[part.names[code] for code in part.codes[first].tolist()] for part in parts]
    return Labels(codes, tuple(map(" / ".join, zip(*pieces, strict=True))))
