"""The section from which a paper's methods and results are copied."""

from collections.abc import Iterable

from icc_app.report.model import Block, Copyable, Section


def paragraphs(title: str, texts: Iterable[str]) -> Copyable:
    return Copyable(title, "\n\n".join(texts))


def methods_and_results(*texts: str) -> Copyable:
    return paragraphs("Methods and results", texts)


def with_references(blocks: Iterable[Block], references: Iterable[str]) -> Section:
    """The whole section. A work that is cited twice is listed once."""
    return Section("Manuscript", [*blocks, paragraphs("References", dict.fromkeys(references))])
