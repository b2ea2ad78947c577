"""The readers' data for a DataFrame."""

from icc_core import read_ratings


def ratings_from_frame(table):
    return read_ratings(table).require()[0]
