"""The app: a header, and one page in view. A page's server starts when the page is first opened."""

import re
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from markupsafe import Markup
from shiny import App, Inputs, Outputs, Session, ui

from icc_app.assets import WWW, asset_link, plotly_script
from icc_app.export.elements import tags
from icc_app.ui.state import handles, recalling
from icc_core.version import __version__

# Each is a module of this package with `page_ui` and `page_server`. Rater reliability is the front door.
MAIN_PAGES = {"reliability": "Rater reliability", "plan": "Plan a study", "guide": "Guide"}
FURTHER_PAGES = {
    "biomarkers": "Biomarkers",
    "features": "Many features",
    "trends": "Trends",
    "mixtures": "Mixtures",
}

_SHINY_GOES_HERE = "<!-- shiny -->"


def create_app() -> App:
    pages = {
        name: import_module(
            {"guide": "icc_app.guide.page", "plan": "icc_app.analyses.planning.page"}.get(
                name, f"icc_app.analyses.{name}.page"
            )
        )
        for name in MAIN_PAGES | FURTHER_PAGES
    }

    def server(_input: Inputs, _output: Outputs, session: Session) -> None:
        session.allow_reconnect("force")
        started = set()

        @handles("open")
        def open_page(name: str, memory: Mapping[str, Any]) -> None:
            if name not in started:
                started.add(name)
                with recalling(memory):
                    pages[name].page_server(name)

    bodies = [
        tags.div({"data-page-body": name}, page.page_ui(name), hidden=True) for name, page in pages.items()
    ]
    document = ui.page_html(_frame(bodies), deps_replace_pattern=_SHINY_GOES_HERE)
    app = App(document, server, static_assets={"/www": WWW, "/plotly.min.js": plotly_script()})
    # Shiny's one inline script turns on its own spinners, and the content security policy forbids it.
    app.ui["html"] = re.sub("<script>.*?</script>", "", app.ui["html"])  # type: ignore[index]
    app.sanitize_error_msg = "Something went wrong on the server. Your data and answers are unchanged."
    return app


def _frame(bodies: list[Markup]) -> str:
    def links(pages: Mapping[str, str]) -> Markup:
        return tags.ul([tags.li(tags.a(label, href=f"#{name}")) for name, label in pages.items()])

    head = tags.head(
        tags.meta(charset="utf-8"),
        Markup(_SHINY_GOES_HERE),
        tags.title("Intraclass"),
        tags.meta(name="viewport", content="width=device-width, initial-scale=1"),
        tags.link(rel="icon", href=asset_link("icon.svg")),
        [tags.link(rel="stylesheet", href=asset_link(name)) for name in ("report.css", "app.css")],
        [
            tags.script(src=asset_link(name), defer=True)
            for name in ("figure.js", "slots.js", "app.js", "files.js")
        ],
        tags.link(rel="prefetch", href=f"plotly.min.js?v={__version__}", id="plotly-script"),
    )
    brand = tags.a(
        tags.img(src=asset_link("icon.svg"), alt=""), "Intraclass", href="#reliability", class_="brand"
    )
    navigation = tags.nav({"aria-label": "Pages"}, links(MAIN_PAGES), links(FURTHER_PAGES))
    footer = f"Intraclass {__version__}. Your data stay on this server, and are gone when you close the page."
    body = tags.body(
        tags.header(tags.div(brand, navigation), class_="top"),
        tags.main(bodies),
        tags.footer(footer, class_="quiet"),
        tags.div(id="notice", role="alert"),
    )
    return f"<!doctype html>\n{tags.html(head, body, lang='en')}"
