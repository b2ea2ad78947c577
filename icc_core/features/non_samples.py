"""What stands among the samples and is none: a summary of a group, a blank, or a quality control."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from icc_core.features.names import is_replicate_label
from icc_core.features.orientation import spaced
from icc_core.tables.formats.cells import Mask
from icc_core.tables.roles import words, words_of_features
from icc_core.tables.roles.arithmetic import ROWS_CHECKED, formula_of
from icc_core.values import Floats

_MOST_SUSPECTS = 6  # of a group


def features_compared(by_sample: Floats) -> Floats:
    return by_sample[:, spaced(by_sample.shape[1], ROWS_CHECKED)]


def summaries(values: Floats, names: Sequence[str], groups: Sequence[str]) -> Mask:
    """The samples that are worked out from others of their group, such as "WT mean", or "WT" beside WT_1."""
    members = defaultdict(list)
    for at, group in enumerate(groups):
        members[group].append(at)
    found = np.zeros(len(names), bool)
    for group, own in members.items():
        suspects = [at for at in own if names[at] == group or not _is_counted(names[at])]
        sources = values[[at for at in own if at not in suspects]].T
        if group and sources.shape[1] > 1:
            for at in suspects[:_MOST_SUSPECTS]:
                found[at] = bool(formula_of(values[at], sources))
    return found


def _is_counted(name: str) -> bool:
    return is_replicate_label("".join(words.tokens(name)[-1:]))


def controls(groups: Sequence[str]) -> Mask:
    """As a group, blanks pass for a huge difference between subjects. A study of controls keeps them."""
    named = set(filter(_names_control, set(groups)))
    return np.array([group in named for group in groups]) & (2 * len(named) < len(set(groups) - {""}))


def _names_control(group: str) -> bool:
    known = words_of_features.CONTROL
    return words.mentions(group, known) and words.means(group, known | words_of_features.BESIDE_CONTROL)
