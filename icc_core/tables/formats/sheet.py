"""What the reader of each format hands back."""

from collections.abc import Callable
from dataclasses import dataclass

from icc_core.messages import Note
from icc_core.tables.formats.grid import Grid


@dataclass(frozen=True)
class Worksheet:
    name: str  # empty where the format has no sheets
    load: Callable[[], Grid]
    hidden: bool = False
    notes: tuple[Note, ...] = ()
