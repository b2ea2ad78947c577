"""Left and right, however they are written: in a column of their own, or as a part of each ID."""

import re
from collections import Counter
from collections.abc import Sequence

from icc_core.tables.roles import words, words_of_time
from icc_core.tables.values.labels import Labels, merge_spellings

_LEFT = words.vocabulary("left l lt le os links gauche izquierdo izq sinistro sx esquerdo")
_RIGHT = words.vocabulary("right r rt re od rechts droit droite derecho der destro dx direito")
_SIDE = rf"(?:{'|'.join(sorted(_LEFT | _RIGHT))})(?:[-_ ]?(?:{'|'.join(sorted(words_of_time.PAIRED_PART))}))?"
_SIDE_LAST = re.compile(rf"(.*?\d|.+?(?=[-_ /(.]))[-_ /(.]*{_SIDE}\)?", re.IGNORECASE)
_SIDE_FIRST = re.compile(rf"{_SIDE}(?:[-_ /.]+|(?=\d))(.+)", re.IGNORECASE)
_NUMBERED = re.compile(r"(.*\d)(?:[-_/.][12]|[-_/. ]?[ab])", re.IGNORECASE)


def _side(label: str) -> str:
    said = set(words.tokens(label)) - words_of_time.PAIRED_PART
    return "" if not said else "left" if said <= _LEFT else "right" if said <= _RIGHT else ""


def are_sides(labels: Sequence[str]) -> bool:
    return all(map(_side, labels)) and len(set(map(_side, labels))) == 2


def one_spelling(labels: Labels) -> Labels:
    """R, OD and "right eye" in one column are one side, under the first of those names."""
    if not are_sides(labels.names):
        return labels
    first = {_side(name): name for name in reversed(labels.names)}
    return merge_spellings(labels.codes, [first[_side(name)] for name in labels.names])


def owners_in(ids: Labels, heading: str) -> Labels | None:
    """P01 for P01-OD and P01-OS. L01 may be from London, and 01-2 from centre 1, unless under "Eye"."""
    is_part = words.mentions(heading, words_of_time.PAIRED_PART)
    has_word_first = all(name[:2].isalpha() for name in ids.names)
    for pattern, applies in (
        (_SIDE_LAST, True),
        (_SIDE_FIRST, is_part or has_word_first),
        (_NUMBERED, is_part),
    ):
        matches = list(map(pattern.fullmatch, ids.names)) if applies else []
        if 2 * sum(map(bool, matches)) > len(ids.names):
            stems = [match[1] if match else name for match, name in zip(matches, ids.names, strict=True)]
            if pattern is _SIDE_LAST or max(Counter(stems).values()) == 2:
                return merge_spellings(ids.codes, stems)
    return None
