"""A report's blocks as HTML, for the page and for the downloaded document alike."""

import logging
from collections.abc import Iterable
from typing import assert_never

import orjson
from markupsafe import Markup

from icc_app.export.controls import action_button, button, calls, controls
from icc_app.export.elements import Attributes, Content, each_in, element, tags
from icc_app.report import model
from icc_app.report.model import Block
from icc_core.tables.python_wording import without_flags

FIGURE_FAILED = "This figure could not be drawn. The numbers are not affected."
_USUAL_COLUMNS = 8


def blocks_markup(blocks: Iterable[Block], live: bool) -> Markup:
    """`live` adds what works only with a server: controls, actions and rows that open."""
    return tags.div([_block(block, live) for block in blocks], class_="blocks")


def _block(block: Block, live: bool) -> Content:
    match block:
        case model.Prose():
            return tags.p(without_flags(block.text), class_="quiet" if block.quiet else None)
        case model.Heading():
            return tags.h3(block.text)
        case model.Bullets():
            return tags.ul([tags.li(without_flags(item)) for item in block.items])
        case model.Headline():
            return _headline(block)
        case model.Facts():
            return tags.dl([_fact(fact) for fact in block.items], class_="facts")
        case model.Callout():
            action = action_button(block.action) if live and block.action else None
            return tags.div(
                tags.p(without_flags(block.note.message)), action, class_=f"callout {block.note.level}"
            )
        case model.Action():
            return tags.div(action_button(block)) if live else None
        case model.Controls():
            return controls(block) if live else None
        case model.Table():
            return _table(block, live)
        case model.Figure():
            return _figure(block)
        case model.Copyable():
            return _copyable(block, live)
        case _:
            assert_never(block)


def _headline(block: model.Headline) -> Markup:
    return tags.div(
        tags.p(block.label, class_="headline-label"),
        tags.p(
            tags.strong(block.value),
            " ",
            tags.span(f"({block.interval})", class_="interval") if block.interval else None,
            " ",
            tags.span(block.verdict, class_="verdict") if block.verdict else None,
            class_="headline-value",
        ),
        tags.p(block.sentence, class_="headline-sentence"),
        class_="headline",
    )


def _fact(fact: model.Fact) -> Markup:
    return tags.div(tags.dt(fact.label), tags.dd(tags.strong(fact.value), tags.small(fact.detail)))


def _table(block: model.Table, live: bool) -> Markup:
    alignments = ["number" if column >= block.text_columns else "" for column in range(len(block.header))]
    rows = []
    for index, (first, *rest) in enumerate(block.rows):
        opens = live and block.opens
        name = button(first, calls("change", block.opens[index]), kind="link") if opens else first
        cells = each_in("td", rest, alignments[1:])
        highlight = "chosen" if index == block.highlight else ""
        rows.append(tags.tr(tags.th(name, scope="row"), cells, class_=highlight))
    header = [
        tags.th(name, scope="col", class_=kind or None)
        for name, kind in zip(block.header, alignments, strict=True)
    ]
    table = tags.table(tags.caption(tags.span(block.title)), tags.thead(tags.tr(header)), tags.tbody(rows))
    copy = {"data-copy-table": True, "aria-label": f"Copy table: {block.title}"}
    return tags.div(
        tags.div(button("Copy table", copy), class_="table-copy") if live and block.copyable else None,
        tags.div(table, {"aria-label": block.title}, class_="scrolls", tabindex="0", role="group"),
        tags.p(without_flags(block.note), class_="quiet") if block.note else None,
        class_="table-block wide" if len(block.header) > _USUAL_COLUMNS else "table-block",
    )


def _figure(block: model.Figure) -> Markup:
    try:
        spec = orjson.dumps(block.draw()).decode()
        attributes: Attributes = {
            "data-spec": spec,
            "data-title": block.title,
            "data-height": str(block.height),
        }
        picture = element("icc-figure", attributes, style=f"height:{block.height}px")
    except Exception as error:
        # The exception's text may quote the user's data.
        logging.getLogger(__name__).error("A figure failed with %s", type(error).__name__)
        picture = tags.p(FIGURE_FAILED, class_="callout warning")
    caption = tags.figcaption(tags.strong(block.title), tags.span(block.how_to_read))
    return tags.figure(caption, picture, class_="half" if block.half_width else None)


def _copyable(block: model.Copyable, live: bool) -> Markup:
    paragraphs = [tags.p(part) for part in block.text.split("\n\n")]
    text = tags.pre(block.text) if block.code else tags.blockquote(paragraphs)
    copy = button("Copy", {"data-copy": block.text, "aria-label": f"Copy: {block.title}"}) if live else None
    return tags.div(tags.div(tags.strong(block.title), copy, class_="bar"), text, class_="copyable")
