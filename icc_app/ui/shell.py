"""The app: a header, and one page in view. A page's server starts when the page is first opened."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pkgutil import resolve_name
from typing import Any

from markupsafe import Markup
from shiny import App, Inputs, Outputs, Session, ui

from icc_app import registry
from icc_app.assets import WWW, asset_link, plotly_script
from icc_app.export.elements import tags
from icc_app.ui import shiny_internals
from icc_app.ui.layout import Page
from icc_app.ui.page import page_of
from icc_app.ui.slots import FAULT
from icc_app.ui.state import handles, recalling
from icc_core.version import __version__

# These lead the header. Rater reliability is the front door.
MAIN_PAGES = ("reliability", "plan", "guide")
GUIDE = "icc_app.guide.page:GuidePage"

_SHINY_GOES_HERE = "<!-- shiny -->"


def create_app() -> App:
    entries = {command: entry for command, entry in registry.ANALYSES.items() if entry.page}
    pages: dict[str, Callable[[], Page]] = {
        entry.address: partial(page_of, command) for command, entry in entries.items()
    }
    pages["guide"] = resolve_name(GUIDE)
    labels = {entry.address: entry.page for entry in entries.values()} | {"guide": "Guide"}

    def server(_input: Inputs, _output: Outputs, _session: Session) -> None:
        started = set()

        @handles("open")
        def open_page(name: str, memory: Mapping[str, Any]) -> None:
            if name not in started:
                started.add(name)
                with recalling(memory):
                    pages[name]().start(name)

    bodies = [
        tags.div({"data-page-body": name}, page().ui(name), hidden=True) for name, page in pages.items()
    ]
    document = ui.page_html(_frame(bodies, labels), deps_replace_pattern=_SHINY_GOES_HERE)
    app = App(document, server, static_assets={"/www": WWW, "/plotly.min.js": plotly_script()})
    shiny_internals.remove_inline_scripts(app)  # the content security policy forbids them
    app.sanitize_error_msg = FAULT
    return app


def _frame(bodies: list[Markup], labels: Mapping[str, str]) -> str:
    def links(pages: Iterable[str]) -> Markup:
        return tags.ul([tags.li(tags.a(labels[name], href=f"#{name}")) for name in pages])

    head = tags.head(
        tags.meta(charset="utf-8"),
        Markup(_SHINY_GOES_HERE),
        tags.title("Intraclass"),
        tags.meta(name="viewport", content="width=device-width, initial-scale=1"),
        tags.link(rel="icon", href=asset_link("icon.svg")),
        tags.link(rel="stylesheet", href=asset_link("intraclass.css")),
        tags.script(src=asset_link("intraclass.js"), defer=True),
        tags.link(rel="prefetch", href=f"plotly.min.js?v={__version__}", id="plotly-script"),
    )
    brand = tags.a(
        tags.img(src=asset_link("icon.svg"), alt=""), "Intraclass", href="#reliability", class_="brand"
    )
    navigation = tags.nav(
        {"aria-label": "Pages"}, links(MAIN_PAGES), links(name for name in labels if name not in MAIN_PAGES)
    )
    # www/sign-out.js shows it where the app has a sign-in of its own.
    sign_out = tags.button("Sign out", id="sign-out", type="button", class_="button link", hidden=True)
    footer = f"Intraclass {__version__}. Your data stay here, and are gone when you close this tab."
    body = tags.body(
        tags.header(tags.div(brand, navigation, sign_out), class_="top"),
        tags.main(bodies),
        tags.footer(footer, class_="quiet"),
        tags.div(id="notice", role="alert"),
    )
    return f"<!doctype html>\n{tags.html(head, body, lang='en')}"
