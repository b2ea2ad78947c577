"""Groups of raters that share no subject."""

import numpy as np

from icc_core.values import Codes


def panel_labels(first: Codes, second: Codes) -> Codes:
    """Number the levels of `second` by connected part, where a level of `first` links all that it meets.

    >>> panel_labels(np.array([0, 0, 1, 1, 2]), np.array([0, 2, 2, 3, 1])).tolist()
    [0, 1, 0, 0]
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    # Linking each level's partners to any one of them gives the same parts on a far smaller graph.
    partner = np.empty(first.max() + 1, dtype=np.intp)
    partner[first] = second
    size = int(second.max()) + 1
    links = partner[first] * size + second
    links = np.flatnonzero(np.bincount(links)) if size**2 < 4 * len(links) else links
    graph = coo_array((np.ones(len(links)), np.divmod(links, size)), shape=(size, size))
    return connected_components(graph.tocsr(), directed=False)[1].astype(np.intp)
