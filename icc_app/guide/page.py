"""The Guide: what an ICC is, with ratings to play with."""

from icc_app.export.controls import button
from icc_app.export.elements import Content, tags
from icc_app.guide.examples import Sliders, playground, teachers, two_intervals
from icc_app.guide.text import chapters
from icc_app.ui.layout import Page, card, module_root, page_heading
from icc_app.ui.slots import fill
from icc_app.ui.state import PageSettings


class GuidePage(Page):
    def layout(self) -> Content:
        parts = chapters()
        # Buttons, since the address's fragment is taken: it names the page.
        contents = [
            tags.li(button(title, {"data-chapter": at}, kind="link")) for at, title in enumerate(parts)
        ]
        return module_root(
            page_heading(
                "A short guide to the ICC", "What it is, which one you need, and what it cannot tell you."
            ),
            tags.div(
                tags.nav(tags.ol(contents), {"aria-label": "In this guide"}),
                tags.article([card(tags.h2(title, tabindex="-1"), *body) for title, body in parts.items()]),
                class_="guide",
            ),
        )

    def serve(self) -> None:
        sliders = PageSettings(Sliders)
        # Two dozen ratings take less time to analyse than to send to a worker.
        fill("live", lambda: playground(sliders()))
        fill("marks", teachers)
        fill("intervals", two_intervals)
