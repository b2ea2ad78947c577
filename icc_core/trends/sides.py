"""Left and right, however they are written: in a column of their own, in each ID, or in two headings."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from icc_core.tables.roles import words, words_of_time
from icc_core.tables.values.factor import Factor
from icc_core.tables.values.labels import Labels, joint_labels, merge_spellings
from icc_core.trends.visits import Visits, subject_groups

OWNER = "individual"  # of two sides, where no heading says what kind
_LEFT = words.vocabulary("left l lt le os links gauche izquierdo izq sinistro sx esquerdo")
_RIGHT = words.vocabulary("right r rt re od rechts droit droite derecho der destro dx direito")
_OF_EYES = words.vocabulary("eye od os")
_SIDE = rf"(?:{'|'.join(sorted(_LEFT | _RIGHT))})(?:[-_ ]?(?:{'|'.join(sorted(words_of_time.PAIRED_PART))}))?"
_SIDE_LAST = re.compile(rf"(.*?\d|.+?(?=[-_ /(.]))[-_ /(.]*{_SIDE}\)?", re.IGNORECASE)
_SIDE_FIRST = re.compile(rf"{_SIDE}(?:[-_ /.]+|(?=\d))(.+)", re.IGNORECASE)
_NUMBERED = re.compile(r"(.*\d)(?:[-_/.][12]|[-_/. ]?[ab])", re.IGNORECASE)


def _side(label: str) -> str:
    said = set(words.tokens(label)) - words_of_time.PAIRED_PART
    return "" if not said else "left" if said <= _LEFT else "right" if said <= _RIGHT else ""


def are_sides(labels: Sequence[str]) -> bool:
    return all(map(_side, labels)) and len(set(map(_side, labels))) == 2


def side_by_side(headings: Sequence[str]) -> list[str]:
    """The side that each heading names, if they are left and right of the same things. Otherwise none.

    >>> side_by_side(["IOP OD", "IOP (OS)"]), side_by_side(["IOP OD", "CCT OS"]), side_by_side(["L1", "L2"])
    (['right', 'left'], [], [])
    """
    sides, rests = [], {"left": Counter[tuple[str, ...]](), "right": Counter[tuple[str, ...]]()}
    for heading in map(words.without_unit, headings):
        tokens = words.tokens(heading)
        named = [token for token in tokens if token in _LEFT | _RIGHT]
        if len(named) != 1:
            return []
        sides.append(_side(named[0]))
        rests[sides[-1]][tuple(token for token in tokens if token != named[0])] += 1
    return sides if rests["left"] == rests["right"] else []


def without_side(heading: str) -> str:
    parts = re.split(r"[-_ ]+", heading)
    return " ".join(part for part in parts if not _side(part))


def split_sides(visits: Visits, sides: Labels, heading: str, noun: str) -> Visits:
    """Each subject as two, in one cluster. `sides` has a label for each visit."""
    everyone = np.arange(len(visits.time))
    subject = joint_labels([Labels(visits.subject.codes, visits.subject.names), sides]).factor(everyone)
    owner = subject_groups(subject.codes, visits.subject.codes)[0]
    cluster = visits.cluster or Factor(np.arange(len(visits.subject.names)), visits.subject.names)
    return replace(
        visits,
        subject=subject,
        group=Factor(visits.group.codes[owner], visits.group.names),
        cluster=Factor(cluster.codes[owner], cluster.names),
        covariates=tuple(replace(one, values=one.values[owner]) for one in visits.covariates),
        subject_noun="eye" if words.mentions(heading, _OF_EYES) else "side",
        cluster_noun=visits.cluster_noun if visits.cluster else noun,
    )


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
