"""Groups of raters that share no subject."""

import numpy as np

from icc_core.values import Codes


def panel_labels(first: Codes, second: Codes) -> Codes:
    """Number the levels of `second` by connected part, where a level of `first` links all that it meets.

    >>> panel_labels(np.array([0, 0, 1, 1, 2]), np.array([0, 2, 2, 3, 1])).tolist()
    [0, 1, 0, 0]
    """
    # Linking each level's partners to any one of them gives the same parts on a far smaller graph.
    partner = np.empty(first.max() + 1, dtype=np.intp)
    partner[first] = second
    # Each round hangs roots on lower ones. SciPy's graph search takes longer to set up than a small fit does.
    root, ends = np.arange(second.max() + 1), (partner[first], second)
    while (apart := ends[0] != ends[1]).any():
        left, right = ends[0][apart], ends[1][apart]
        np.minimum.at(root, np.maximum(left, right), np.minimum(left, right))
        while (root[root] != root).any():
            root = root[root]
        ends = root[left], root[right]
    return (np.cumsum(root == np.arange(len(root))) - 1)[root]
