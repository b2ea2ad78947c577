"""From a file to ratings."""

import io

import pandas as pd

from icc_core.messages import InputError
from icc_core.tables.frames import ratings_from_frame
from icc_core.tables.options import ReadOptions
from icc_core.tables.ratings import Ratings, column_letter
from icc_core.tables.reading import ColumnRole, PreviewRow, Reading
from icc_core.tables.source import Source


def read_ratings(source: Source, options: ReadOptions) -> Reading[tuple[Ratings, ...]]:
    """Read a tidy wide or long table."""
    file = io.BytesIO(source.content)
    try:
        is_workbook = source.content.startswith(b"PK")
        frame = pd.read_excel(file) if is_workbook else pd.read_csv(file, sep=None, engine="python")
    except Exception as error:
        raise InputError("The file is empty or cannot be read.") from error
    if "score" in frame:
        roles = {name: name for name in frame.columns}
        ratings = ratings_from_frame(frame, **roles)
    else:
        roles = {name: "ratings" if index else "subject" for index, name in enumerate(frame.columns)}
        ratings = ratings_from_frame(frame, subject=frame.columns[0])
    raters = len(ratings.rater.names) if ratings.rater else 0
    rows = [tuple(frame.columns), *frame.head(30).itertuples(index=False)]
    return Reading(
        data=(ratings,),
        summary=f"{len(ratings.subject.names)} subjects, {raters} raters, {len(ratings.score)} ratings",
        columns=tuple(ColumnRole(name, column_letter(i), roles[name], "") for i, name in enumerate(roles)),
        preview=tuple(PreviewRow(str(i + 1), tuple(map(str, row)), i == 0) for i, row in enumerate(rows)),
        row_count=len(frame),
    )
