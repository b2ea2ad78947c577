"""Whether the subjects run down the table or across it."""

from collections.abc import Sequence

from icc_core.tables.options import IGNORE
from icc_core.tables.ratings.label_comparison import with_partners
from icc_core.tables.ratings.roles import RATINGS, SUBJECT
from icc_core.tables.roles import words
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.structure.findings import answer
from icc_core.tables.structure.opening import read_turned
from icc_core.tables.structure.table import Table

_EXAMINED = 200


def oriented(table: Table) -> Table:
    """The table with its subjects in rows, or with a question where that cannot be told."""
    if table.frame:
        return table
    options = table.options
    numeric = [index for index in range(min(len(table.names), 10_000)) if table.number_share(index) >= 0.5]
    if len(numeric) < 2:  # the scores may be durations
        numeric += [index for index in range(min(len(table.names), 10_000)) if table.date_share(index) > 0.5]
    if len(numeric) < 2 and table.row_count < len(table.names):  # or words
        columns = [ColumnProfile(table, index) for index in range(min(len(table.names), 10_000))]
        numeric = [one.index for one in with_partners(columns)]
    if options.transpose is not None or not table.row_count or len(numeric) < 2:
        return table
    given = {table.find(name): role for name, role in options.roles.items()}
    corner, across = table.headings[0].written, [table.headings[index].written for index in numeric if index]
    down = [] if 0 in numeric else table.body.take(slice(_EXAMINED)).column_text(0)
    chosen = sum(role == RATINGS and index is not None for index, role in given.items())
    is_broad = (chosen or len(across) + (not corner and 0 in numeric)) > table.row_count
    subjects_across = _mostly(across, words.SUBJECT) and not _mostly(across, words.RATER | words.TRIAL)
    is_long = any(words.names_subjects(one.written) for one in table.headings[1:4])
    is_long |= not is_broad and (table.row_count > _EXAMINED or len(set(down)) < len(down))
    if is_long or _mostly(across, words.RATER | words.TRIAL) or _mostly(down, words.SUBJECT):
        return table
    raters_down, rater_corner = _mostly(down, words.RATER | words.TRIAL), words.means(corner, words.RATER)
    if subjects_across + raters_down + rater_corner + is_broad >= 2:
        turned = read_turned(table.origin, options)
        # Roles that name the columns as they stand show that the user means them so.
        is_named_upright = None not in given and any(turned.find(name) is None for name in options.roles)
        return table if is_named_upright else turned
    if words.names_subjects(corner):
        is_broad = is_broad and len(across) > 3 * table.row_count
    is_undecided = is_broad or (not chosen and (subjects_across or raters_down or rater_corner))
    if is_undecided and all(role in (RATINGS, SUBJECT, IGNORE) for role in given.values()):
        # Whether a row is a summary depends on what the rows are.
        table.findings.questions = [
            one for one in table.findings.questions if not one.code.startswith("summary:")
        ]
        scored = across if words.names_subjects(corner) else numeric
        table.findings.ask(
            "orientation",
            f"The table has {table.row_count:,} rows and {len(scored):,} columns of scores. "
            "Is each row a subject, or a rater?",
            answer("Each row is a subject", transpose=False),
            answer("Each row is a rater, and each column a subject", transpose=True),
        )
    return table


def _mostly(labels: Sequence[str], vocabulary: frozenset[str]) -> bool:
    labels = labels[:_EXAMINED]
    return 2 * sum(words.mentions(label, vocabulary) for label in labels) > len(labels)
