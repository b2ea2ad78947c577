"""A result's notes, in the order in which a report shows them."""

from collections.abc import Iterable

from icc_app.report.model import Callout
from icc_core.messages import Note


def warnings_first(notes: Iterable[Note]) -> list[Note]:
    return sorted(notes, key=lambda note: note.level != "warning")


def callouts(notes: Iterable[Note]) -> list[Callout]:
    return [Callout(note) for note in warnings_first(notes)]
