"""What the reader of a comparison should know."""

from collections.abc import Iterator

import numpy as np

from icc_core.messages import Note, counted, listed
from icc_core.methods.limits import Limits
from icc_core.methods.pairs import Pairs
from icc_core.methods.passing_bablok import PassingBablok
from icc_core.methods.percentiles import FEWEST_FOR_PERCENTILES, pairs_for_intervals
from icc_core.methods.shape import favours_ratios
from icc_core.reliability.bland_altman import REACH

FEW_SUBJECTS = 20
MOST_NAMED = 8


def pairing_notes(pairs: Pairs) -> Iterator[Note]:
    ratings, alone = pairs.ratings, pairs.unpartnered
    if len(alone):
        cells, subject = ratings.cells, ratings.subject
        named = [
            cells.address(at) if cells else subject.names[subject.codes[at]] for at in alone[:MOST_NAMED]
        ]
        more = [f"{len(alone) - len(named):,} more"] if len(alone) > len(named) else []
        yield Note(
            "unpartnered",
            f"Left out, for want of a partner from the other method: {counted(len(alone), 'value')} "
            f"({listed([*named, *more], MOST_NAMED + 1)}).",
            "warning" if len(alone) > len(pairs) / 10 else "info",
        )
    if pairs.repeats == "pairs":
        yield Note(
            "repeated-pairs",
            f"The {len(pairs):,} pairs come from {len(pairs.subjects):,} subjects. The limits and every "
            "interval allow for that.",
        )
    if pairs.repeats == "replicates":
        yield Note(
            "replicates",
            "Each subject's readings were taken as replicates of one unchanging value, and not as pairs in "
            "time. The limits are those for single readings.",
        )
    if pairs.cluster is not None:
        yield Note(
            "clusters", f"The subjects are in {pairs.groups:,} clusters, which the intervals allow for."
        )
    if pairs.groups < FEW_SUBJECTS:
        yield Note(
            "few-subjects",
            f"With {pairs.groups} independent subjects the limits are rough, and the data can hardly show "
            "whether differences are normal or grow with size. Go by the intervals.",
        )


def limit_notes(
    pairs: Pairs, limits: Limits, is_chosen: bool, log: bool, confidence: float
) -> Iterator[Note]:
    """`is_chosen` is whether the kind of limits was stated."""
    what = "ratios" if limits.are_ratios else "differences"
    if limits.are_ratios and not (is_chosen or log):
        why = (
            "The differences grow with the size of the value"
            if favours_ratios(pairs)
            else "The values span a wide range, and the differences may well grow with them"
        )
        yield Note("ratios", f"{why}, so the limits are ratios.")
    if limits.kind == "ratio" and limits.reach != REACH:
        yield Note(
            "prediction-limits",
            f"In so small a study the limits must lie {limits.reach:.2f} SD out to hold 95% of new ratios. "
            "Other programs use 1.96 SD, as this one does if you choose the log scale.",
        )
    if limits.sloping and not is_chosen:
        yield Note(
            "sloping-limits", "The differences change with the size of the value, so the limits do too."
        )
    if limits.sloping and log:
        yield Note("log-unused", "Limits that follow the size are in the original unit, with no log scale.")
    if not (limits.sloping or limits.are_ratios) and favours_ratios(pairs):
        text = "The differences grow with size, so these limits are too wide for small values and too narrow"
        yield Note(
            "size-dependent", f"{text} for large ones. Ratios would fit better.", "warning", "log-scale"
        )
    elif limits.shape.follows_size:
        part = "spread" if limits.shape.fans else "average"
        text = f"The {part} of the {what} changes with size, so these limits do not hold at every size."
        yield Note("size-dependent", text, "warning")
    need = (
        f"need at least {FEWEST_FOR_PERCENTILES} pairs, and {pairs_for_intervals(confidence)} independent "
        "ones for full intervals"
    )
    if limits.kind == "percentile":
        why = "The" if is_chosen else f"The {what} are far from normal, so the"
        is_open = not np.isfinite(limits.upper.ci.high)
        lack = " There are too few here, so the intervals are open at their outer ends." if is_open else ""
        text = f"{why} limits are the 2.5th and 97.5th percentiles. Those {need}.{lack}"
        yield Note("percentile-limits", text, "warning" if is_open else "info")
    elif limits.shape.is_far_from_normal:
        advice = "" if limits.sloping else f" Percentile limits assume no distribution, but {need}."
        text = f"The {what} are far from normal, so these limits may not hold 95% of them."
        yield Note("not-normal", f"{text} Check the plot for wrong values.{advice}", "warning")


def regression_notes(pearson: float, line: PassingBablok) -> Iterator[Note]:
    if not pearson > 0 or np.isnan(line.slope.estimate):
        yield Note(
            "unrelated",
            "The two methods do not rise together, so a regression line has no meaning. Check that the "
            "columns measure the same thing, and that their rows are in the same order.",
            "warning",
        )
    elif line.slope.ci.low == line.slope.ci.high and pearson < 1 - 1e-12:
        yield Note(
            "tied-slopes",
            "The values are so coarsely rounded that the Passing-Bablok interval has shrunk to a point. "
            "Go by Deming's.",
        )
