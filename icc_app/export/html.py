"""A report as one HTML file that works offline."""

from markupsafe import Markup

from icc_app.assets import WWW, plotly_script
from icc_app.export.elements import tags
from icc_app.export.markup import blocks_markup
from icc_app.report.model import Action, Controls, Figure, Report

_NO_NETWORK = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"


def html_document(report: Report) -> bytes:
    sections = [
        tags.section(tags.h2(section.title), blocks_markup(section.blocks, live=False))
        for section in report.chapters
    ]
    scripts = [tags.script(Markup(path.read_text("utf-8"))) for path in (plotly_script(), WWW / "figure.js")]
    head = tags.head(
        tags.meta(charset="utf-8"),
        tags.meta({"http-equiv": "Content-Security-Policy"}, content=_NO_NETWORK),
        tags.meta(name="viewport", content="width=device-width, initial-scale=1"),
        tags.title(report.title),
        tags.style(Markup((WWW / "report.css").read_text("utf-8"))),
    )
    heading = tags.header(tags.h1(report.title), tags.p(report.subtitle, class_="quiet"))
    main = tags.main(heading, blocks_markup(report.lead, live=False), sections)
    page = tags.html(head, tags.body(main, scripts, class_="document"), lang="en")
    return f"<!doctype html>\n{page}".encode()


def html_summary(report: Report) -> str:
    """The answer without its figures, for a notebook, which has styles of its own and runs no script."""
    blocks = [block for block in report.lead if not isinstance(block, Figure | Controls | Action)]
    return str(tags.div(tags.h3(report.title), tags.p(report.subtitle), blocks_markup(blocks, live=False)))
