"""What a report is made of. All text is plain text: each export escapes it for its own medium."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from icc_core.messages import Note

PlotSpec = dict[str, Any]


@dataclass(frozen=True)
class Prose:
    text: str
    quiet: bool = False


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Headline:
    """The answer, which comes first."""

    label: str
    value: str
    interval: str
    verdict: str
    sentence: str


@dataclass(frozen=True)
class Fact:
    label: str
    value: str
    detail: str = ""


@dataclass(frozen=True)
class Facts:
    """A row of key figures."""

    items: Sequence[Fact]


@dataclass(frozen=True)
class Action:
    """A button that changes settings, on this page or on the one that it opens. Exports leave it out."""

    label: str
    changes: Mapping[str, Any]
    page: str = ""


@dataclass(frozen=True)
class Callout:
    note: Note
    action: Action | None = None


@dataclass(frozen=True)
class Controls:
    """Inputs for the named fields of a settings dataclass. Exports leave them out."""

    settings: Any
    names: Sequence[str]
    choices: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # those that depend on the data


@dataclass(frozen=True)
class Table:
    """The first `text_columns` are words, the rest numbers. `opens` gives each row's settings changes."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    text_columns: int = 1
    highlight: int | None = None
    opens: Sequence[Mapping[str, Any]] = ()
    copyable: bool = False  # with a button that copies it as a table, for a word processor


@dataclass(frozen=True)
class Figure:
    """`draw` runs only where the figure is shown, and its failure hides nothing else."""

    title: str
    how_to_read: str
    draw: Callable[[], PlotSpec]
    height: int = 340
    half_width: bool = False


@dataclass(frozen=True)
class Copyable:
    """Text to take away: a manuscript paragraph, or lines of code."""

    title: str
    text: str
    code: bool = False


Block = Prose | Heading | Bullets | Headline | Facts | Action | Callout | Controls | Table | Figure | Copyable


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Sheet:
    """A table at full length and precision, for the workbook. `rows` runs only on download."""

    name: str
    header: Sequence[str]
    rows: Callable[[], Iterable[Sequence[Any]]]
    csv_label: str = ""  # when set, the page also offers this sheet alone, under this label


@dataclass(frozen=True)
class Report:
    """The lead is always in view. On the page each section is a tab; in a download, a chapter."""

    title: str
    subtitle: str  # names the file, so that a result is never taken for another's
    lead: Sequence[Block]
    sections: Sequence[Section]
    sheets: Sequence[Sheet] = ()

    @property
    def chapters(self) -> list[Section]:
        """The sections that have something to show away from the page."""
        return [
            section
            for section in self.sections
            if not all(isinstance(block, Controls | Action) for block in section.blocks)
        ]

    def blocks(self) -> Iterator[Block]:
        yield from self.lead
        for section in self.sections:
            yield from section.blocks
