"""Tell the titles from the header, and the header from the data."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from icc_core.tables.formats.cells import BELOW_LIMIT, BLANK, DATE, NUMBER, TEXT, Mask, is_unit
from icc_core.tables.formats.grid import Grid
from icc_core.tables.roles import words
from icc_core.tables.structure.findings import Findings, answer, shortened

_ROWS_EXAMINED = 200
_TOP_ROWS = 3  # with numbers, among which a header of numbers may lie
_SURVEY_CORNERS = (("StartDate", "Start Date"), ("ResponseId", "Response ID"))


@dataclass(frozen=True)
class ColumnHeading:
    name: str  # unique in the table
    parts: tuple[str, ...]  # as written in each header row, with merged cells filled in
    unit: str = ""

    @property
    def written(self) -> str:
        """What the user wrote above the column: empty where the name is made up."""
        return " ".join(dict.fromkeys(filter(None, self.parts)))

    @property
    def lowest(self) -> str:
        """The same without the names of groups above it."""
        return next(filter(None, reversed(self.parts)), "")


class RowShapes:
    """How each row fills the columns that mostly hold numbers."""

    def __init__(self, grid: Grid) -> None:
        kinds = grid.kinds
        measured, worded = kinds >= BELOW_LIMIT, (kinds == TEXT) | (kinds == DATE)
        lower = slice(min(len(kinds) // 3, 20), None)
        self.numeric: Mask = (measured[lower].sum(axis=0) >= worded[lower].sum(axis=0)) & measured.any(axis=0)
        if grid.lexicon.has_unit.any():
            # "1 week" is a name above plain numbers, and a number above others like it.
            units = grid.lexicon.has_unit[grid.codes]
            worded |= (
                units & (2 * units.sum(axis=0) < measured.sum(axis=0)) & (units.sum(axis=1) > 1)[:, None]
            )
        for row in np.flatnonzero(measured[:-1].sum(axis=1) > 1)[:_TOP_ROWS]:
            worded[row] |= measured[row] & _numbers_span_names(grid, row)
        self.words = worded[:, self.numeric].sum(axis=1)
        self.numbers = (measured & ~worded)[:, self.numeric].sum(axis=1)
        self.filled = (kinds > BLANK).sum(axis=1)
        self.is_data: Mask = (self.numbers > 0) & (self.numbers >= self.words)
        self.usual_fill = float(np.median(self.filled[self.is_data] if self.is_data.any() else self.filled))
        is_wide = (self.filled >= min(2, len(grid.columns))) & (2 * self.filled >= self.usual_fill)
        self.is_names: Mask = (self.words > self.numbers) & is_wide


def _numbers_span_names(grid: Grid, row: int) -> bool:
    """Whether each number is a merged cell above the same names, as "0,,6," is above "OD,OS,OD,OS"."""
    starts = np.flatnonzero(grid.kinds[row] >= NUMBER)
    widths = np.unique(np.diff(starts))
    if len(widths) != 1 or widths[0] < 2 or (grid.kinds[row, starts[0] : starts[-1]] == TEXT).any():
        return False
    below = grid.row_text(row + 1)
    first, *others = (below[start : start + widths[0]] for start in starts)
    are_trials = first == [str(trial + 1) for trial in range(widths[0])] and not _has_usual_id(grid, row + 1)
    are_words = (grid.kinds[row + 1, starts] == TEXT).all() and len(set(first)) == widths[0]
    return bool(are_trials or are_words) and all(one == first for one in others)


def find_header(grid: Grid, stated_rows: int | None, findings: Findings) -> range:
    """The header's rows. Titles stand above them, and the data starts at the range's end."""
    top = grid.take(slice(_ROWS_EXAMINED))
    if (grid.has_names and grid.rows[0] == 0) or survey_rows(top.take(slice(1)), top.take(slice(1, 3))):
        found = range(1)
    else:
        found = _proposed_header(top, findings if stated_rows is None else Findings())
    if stated_rows is None:
        return found
    if stated_rows == 0:
        first = found[-1] if found else found.start
        return range(first, first)
    start = max(found.start, found.stop - stated_rows)
    while found and found.stop - start < stated_rows and start and top.kinds[start - 1, 1:].any():
        start -= 1
    return range(start, min(start + stated_rows, len(grid.rows)))


def survey_rows(header: Grid, body: Grid) -> range:
    """The rows that Qualtrics puts below its column names: the questions, then in a CSV its import IDs."""
    if len(header.rows) != 1:
        return range(0)
    for row in range(min(len(body.rows), 2)):
        if body.text(row, 0).startswith('{"ImportId"'):
            return range(row + 1)
    is_described = len(body.rows) and (header.text(0, 0), body.text(0, 0)) in _SURVEY_CORNERS
    return range(1 if is_described else 0)


def _proposed_header(top: Grid, findings: Findings) -> range:
    rows = RowShapes(top)
    if not rows.is_data.any():
        return _header_above_text(top, rows)
    first_data = int(np.argmax(rows.is_data & (rows.filled >= min(rows.usual_fill, 3))))
    named = [row for row in range(first_data) if rows.is_names[row] and not _has_usual_labels(top, row, rows)]
    main = max(reversed(named), key=lambda row: rows.filled[row], default=None)
    if (main is None or not _names_each(top, main, rows.numeric)) and _is_numbered_header(
        top, first_data, rows, findings if main is None else Findings()
    ):
        main = first_data
    if main is None:
        while first_data and (rows.is_data[first_data - 1] or _has_usual_labels(top, first_data - 1, rows)):
            if top.rows[first_data] - top.rows[first_data - 1] > 1 and rows.filled[first_data - 1] == 2:
                break  # "Subjects, 30" and an empty row
            first_data -= 1
        return range(first_data, first_data)
    start, stop = main, main + 1
    while stop < first_data and _continues_header(top, stop, rows):
        stop += 1
    while start and stop - start < 3 and _heads_groups(top, start - 1, rows):
        start -= 1
    return range(start, stop)


def _header_above_text(top: Grid, rows: RowShapes) -> range:
    """With no numbers to go by, the first full row is the header unless its words recur below."""
    first = int(np.argmax(rows.filled >= max(rows.usual_fill - 1, min(2, rows.filled.max()))))
    is_timed = (top.kinds[first : first + 2] == DATE).mean(axis=1) > 0.5
    if len(is_timed) == 2 and is_timed.all():
        return range(first, first)  # durations, with no names above them
    below = {words.label_key(text) for row in range(first + 1, len(top.rows)) for text in top.row_text(row)}
    recurring = sum(words.label_key(text) in below for text in top.row_text(first) if text)
    return range(first, first + (2 * recurring < rows.filled[first]))


def _has_usual_id(top: Grid, row: int) -> bool:
    """Whether the row starts like those below it, as S001 does above S002 and S003."""
    shapes = [words.shape(text) for text in top.take(slice(row, row + 4)).column_text(0)]
    return len(shapes) > 2 and any(map(str.isdigit, top.text(row, 0))) and len(set(shapes)) == 1


def _has_usual_labels(top: Grid, row: int, rows: RowShapes) -> bool:
    """Whether a row has an ID or a rater's name like the data's, and so is data whatever its scores."""
    labels = np.flatnonzero(~rows.numeric & (top.kinds[row] == TEXT))[:5]
    recurs = [top.text(row, column) in top.take(rows.is_data, [column]).column_text(0) for column in labels]
    is_numbered = [_has_usual_id(top.take(columns=[column]), row) for column in labels]
    return _has_usual_id(top, row) or any(is_numbered) or 2 * sum(recurs) > len(recurs)


def _names_each(top: Grid, row: int, numeric: Mask) -> bool:
    names = [text for text, wanted in zip(top.row_text(row)[1:], numeric[1:], strict=True) if wanted]
    if top.separator and top.field_counts is not None and top.field_counts[top.rows[row]] == len(numeric) - 1:
        names = top.row_text(row)[:-1]  # as R writes it, with no cell above the row names
    return all(names) and len(set(names)) == len(names)


def _is_numbered_header(top: Grid, row: int, rows: RowShapes, findings: Findings) -> bool:
    """Whether a row of numbers names the columns, as in "Patient, 1, 2, 3"."""
    below, corner = top.take(slice(row + 1, None)), top.text(row, 0)
    if not len(below.rows):
        return False
    is_number, is_worded = top.kinds[row] >= NUMBER, top.kinds[row, 0] == TEXT
    names, scores = top.values[row, is_number], below.values[:, is_number]
    if is_worded and (words.names_subjects(corner) or words.means(corner, words.RATER | words.SUBJECT)):
        return corner not in below.column_text(0) and not _has_usual_id(top, row)
    if len(names) < 2 or (names % 1).any() or np.isnan(scores).all():
        return False
    steps = np.diff(names)
    counts_up = names[0] in (0, 1) and bool(((steps == 1) | (names[1:] == names[0])).all() and steps[0] == 1)
    if not (counts_up or (steps > 0).all()):
        return False
    shapes = {words.shape(text) for text in below.column_text(0) if text}
    has_ids = not rows.numeric[0] or bool((np.diff(below.values[:, 0]) > 0).all())
    stands_out = len(shapes) == 1 and words.shape(corner) not in shapes if corner else has_ids
    stands_out = not corner[:1].isdigit() and (stands_out or (is_worded and rows.numeric[0]))
    is_outside = bool(((names < np.nanmin(scores)) | (names > np.nanmax(scores))).all())
    is_unlike = is_outside or bool(np.nanmean(scores % 1 > 0) > 0.5 and len(names) > 2)
    if counts_up and (stands_out or (is_unlike and not (is_worded and _has_usual_id(top, row)))):
        return True
    is_in_doubt = stands_out or ((steps == 1).all() if counts_up else is_outside and len(below.rows) > 9)
    if is_in_doubt and not (is_worded and _has_usual_id(top, row)):
        findings.ask(
            "header",
            f"Does {top.row_name(row)} ({shortened(', '.join(top.row_text(row)), 40)}) name the columns?",
            answer("Yes, it is the header", header_rows=1),
            answer("No, it holds data", header_rows=0),
        )
    return False


def _continues_header(top: Grid, row: int, rows: RowShapes) -> bool:
    """Units, or trials under raters. A first subject whose scores are all words is neither."""
    if rows.numbers[row] or not (rows.words[row] or _holds_units(top.row_text(row))):
        return False
    is_needed = not _names_each(top, row - 1, rows.numeric) and not _has_usual_labels(top, row, rows)
    return is_needed or _holds_units(top.row_text(row))


def _heads_groups(top: Grid, row: int, rows: RowShapes) -> bool:
    """Whether a row is the upper part of the header, and not a title or a line about the study."""
    if top.rows[row + 1] - top.rows[row] > 1 or top.text(row, 0).endswith(":"):
        return False
    if _holds_units(top.row_text(row + 1)) and rows.is_names[row]:
        return True
    labels = int((top.kinds[row, rows.numeric] > BLANK).sum())
    if labels and not top.text(row + 1, 0) and words.names_subjects(top.text(row, 0)):
        return not rows.numbers[row]
    if not _names_each(top, row + 1, rows.numeric):
        return labels > 1 or (labels == 1 and rows.filled[row] > 1 and not top.text(row + 1, 0))
    return labels > 1 and not rows.numbers[row] and not (top.kinds[row] == DATE).any()


def _holds_units(texts: list[str]) -> bool:
    units = [text for text in texts[1:] if text]
    is_marked = all(re.fullmatch(r"[(\[].*[)\]]", text) for text in units)
    # Raters may be called L, M and N.
    is_known = all(map(is_unit, units)) and (len(set(units)) == 1 or max(map(len, units), default=0) > 1)
    return bool(units) and (is_marked or is_known or words.tokens(texts[0]) in (("unit",), ("units",)))


def read_headings(header: Grid, body: Grid) -> tuple[ColumnHeading, ...]:
    """A unique name for each column. One with nothing written above it is "Column C"."""
    lines = [[" ".join(text.split()) for text in header.row_text(row)] for row in range(len(header.rows))]
    units = [""] * len(header.columns)
    if len(lines) > 1 and _holds_units(lines[-1]):
        above, written = _spread(lines[-2], lines[-1]), [text.strip("()[]") for text in lines[-1]]
        units = _without_labels(above, written)
        # Under a merged cell, as in "Baseline," over "kg,mmHg", the units are part of the names.
        if units == written and above == lines[-2]:
            lines.pop()
    if len(lines) == 1 and _omits_corner(header, body):
        lines = [["", *lines[0][:-1]]]
    lines = [_spread(line, lines[-1]) for line in lines[:-1]] + lines[-1:]
    lowest = [text for text in (lines[-1] if lines else []) if text]
    is_lowest_enough = len(set(lowest)) == len(lowest)
    headings, taken, stems, closings = [], Counter[str](), [], []
    for column, unit in enumerate(units):
        parts = tuple(line[column] for line in lines)
        name = parts[-1] if parts and parts[-1] and is_lowest_enough else ColumnHeading("", parts).written
        name = stem = shortened(name, 200) or _made_up_name(body, column)
        while taken[name]:
            taken[stem] += 1
            name = f"{stem} ({taken[stem]})"
        taken[name] += 1
        bracketed = re.search(r"[(\[]([^()\[\]]+)[)\]]$", stem)
        headings.append(ColumnHeading(name, parts, unit))
        stems.append(stem[: bracketed.start()] if bracketed else stem)
        closings.append(bracketed[1] if bracketed else "")
    return tuple(
        replace(one, unit=closing) if closing and not one.unit and is_unit(closing) else one
        for one, closing in zip(headings, _without_labels(stems, closings), strict=True)
    )


def _without_labels(stems: list[str], closings: list[str]) -> list[str]:
    """Blank what only tells like headings apart: M3 is no cubic metre in "IOP (M0)" and "IOP (M3)"."""
    unsure = {one for one in set(closings) if one and (re.fullmatch(r"\w\d", one) or not is_unit(one))}
    pairs = list(zip(stems, closings, strict=True))
    kinds = Counter(stem for stem, closing in set(pairs) if closing in unsure)
    return ["" if closing in unsure and kinds[stem] > 1 else closing for stem, closing in pairs]


def _made_up_name(body: Grid, column: int) -> str:
    if body.frame and column < body.frame.index_columns:
        return "index"
    return f"{'Row' if body.turned else 'Column'} {body.column_label(column)}"


def _spread(line: list[str], lowest: list[str]) -> list[str]:
    """A merged cell is stored in its first column alone. It covers the named columns to its right."""
    spread = line[:1]
    for column in range(1, len(line)):
        is_covered = lowest[column] and lowest[column - 1] and not words.names_subjects(spread[-1])
        spread.append(line[column] or (spread[-1] if is_covered else ""))
    return spread


def _omits_corner(header: Grid, body: Grid) -> bool:
    """R writes no header cell above its row names, so each name belongs one column further right."""
    if not body.separator or body.field_counts is None or not len(body.rows) or header.kinds[0, -1] > BLANK:
        return False
    is_one_short = bool((body.field_counts[body.rows] == body.field_counts[header.rows[0]] + 1).all())
    first = body.take(slice(_ROWS_EXAMINED)).column_text(0)
    is_numbered = first == [str(number + 1) for number in range(len(first))]
    is_last_named = (body.kinds[:, -1] > BLANK).mean() > 0.9
    if words.names_subjects(header.text(0, 0)):
        # Then the row names are R's own 1, 2, 3, and the next column holds the IDs.
        next_ids = body.take(slice(_ROWS_EXAMINED), [1])
        is_last_named &= is_numbered and not (np.nan_to_num(next_ids.values) % 1).any()
    return is_one_short and bool(is_last_named) and len(set(first)) == len(first)
