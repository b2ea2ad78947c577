"""A report as text for the terminal."""

import re
import textwrap
from collections.abc import Iterable

from tabulate import tabulate

from icc_app.report import model
from icc_app.report.model import Block, Report

WIDTH = 100

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Control characters in a user's text would steer a terminal, and XML cannot hold them."""
    return _UNPRINTABLE.sub("\ufffd", text)


def terminal_text(report: Report, full: bool) -> str:
    """The lead and the first section, or with `full` every section."""
    parts = [_underlined(report.title, "="), _wrapped(report.subtitle), *_texts(report.lead)]
    for section in report.chapters if full else report.chapters[:1]:
        if texts := _texts(section.blocks):
            parts += [_underlined(section.title, "-"), *texts]
    if not full and (rest := [section.title for section in report.chapters[1:]]):
        parts.append(_wrapped(f"Add --full for the other sections: {'; '.join(rest)}."))
    return printable("\n\n".join(parts))


def _texts(blocks: Iterable[Block]) -> list[str]:
    return [text for block in blocks if (text := _text(block))]


def _text(block: Block) -> str:
    match block:
        case model.Prose() | model.Heading():
            return _wrapped(block.text)
        case model.Bullets():
            return "\n".join(_wrapped(item, "- ") for item in block.items)
        case model.Headline():
            return f"{block.label}\n\n    {headline_line(block)}\n\n{_wrapped(block.sentence)}"
        case model.Facts():
            return "\n".join(_wrapped(fact_line(fact), "- ") for fact in block.items)
        case model.Callout():
            return _wrapped(block.note.message, "Warning: " if block.note.level == "warning" else "Note: ")
        case model.Table():
            align = ["left" if at < block.text_columns else "right" for at in range(len(block.header))]
            grid = tabulate(
                block.rows, block.header, disable_numparse=True, colalign=align if block.rows else None
            )
            return "\n".join(filter(None, [block.title, grid, _wrapped(block.note)]))
        case model.Copyable():
            text = block.text if block.code else "\n\n".join(map(_wrapped, block.text.split("\n\n")))
            return f"{block.title}:\n\n{text}"
        case _:
            return ""


def headline_line(block: model.Headline) -> str:
    interval = f" ({block.interval})" if block.interval else ""
    return f"{block.value}{interval}" + (f": {block.verdict}" if block.verdict else "")


def fact_line(fact: model.Fact) -> str:
    return f"{fact.label}: {fact.value}" + (f" ({fact.detail})" if fact.detail else "")


def _wrapped(text: str, prefix: str = "") -> str:
    indent = " " * len(prefix)
    return textwrap.fill(text, WIDTH, initial_indent=prefix, subsequent_indent=indent, break_on_hyphens=False)


def _underlined(title: str, mark: str) -> str:
    return f"{title}\n{mark * min(len(title), WIDTH)}"
