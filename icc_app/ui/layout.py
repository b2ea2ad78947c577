"""The frame of a page: its steps, its tabs, and the places that the server fills."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from markupsafe import Markup
from shiny import module

from icc_app.export.controls import button
from icc_app.export.elements import Attributes, Content, tags
from icc_app.ui import shiny_internals
from icc_app.ui.slots import slot

STEPS = {"data": "Your data", "study": "Your study", "results": "Results"}


class Page(ABC):
    """A page, or a part of one with names of its own. Each visit has its own instance."""

    @abstractmethod
    def layout(self) -> Content: ...

    @abstractmethod
    def serve(self) -> None:
        """Fill the layout's slots, and handle its calls."""

    def ui(self, name: str) -> Content:
        return module.ui(self.layout)(name)

    def start(self, name: str) -> None:
        module.server(lambda _input, _output, _session: self.serve())(name)


def module_root(*children: Content, namespace: str = "") -> Markup:
    """Sends the calls of the elements inside to a module's handlers: by default the current one's."""
    return tags.div({"data-module": namespace or shiny_internals.current_module()}, *children)


def shows(group: str, key: str) -> Attributes:
    """Attributes for a button that brings a `panel` into view."""
    return {"data-show": key, "data-group": group}


def panel(group: str, key: str, *children: Content) -> Markup:
    return tags.div({"data-panel": key, "data-group": group}, *children, tabindex="-1", hidden=True)


def tabs(
    group: str, label: str, contents: Mapping[str, Content], titles: Mapping[str, str] | None = None
) -> Markup:
    """Without `titles`, each tab shows its key."""
    bar = [button(titles[key] if titles else key, shows(group, key), kind="tab") for key in contents]
    return tags.div(
        tags.div(bar, {"aria-label": label}, role="group", class_="tabs"),
        [panel(group, key, content) for key, content in contents.items()],
    )


def page_heading(title: str, purpose: str) -> Markup:
    return tags.div(tags.h1(title), tags.p(purpose), class_="page-heading")


def card(*children: Content, title: str = "", class_: str = "") -> Markup:
    return tags.div(tags.h2(title) if title else None, *children, class_=f"card-box {class_}")


def go_to(step: str, label: str = "", kind: str = "primary") -> Markup:
    return button(label or f"Next: {STEPS[step].lower()}", shows("step", step), kind=kind)


def three_steps(study_bar: Content, data: Content, study: Content, results: Content) -> Markup:
    """Your data, Your study, Results: always in view and always reversible."""
    bar = [
        tags.li(button([tags.span(number, class_="step-number"), label], shows("step", key), kind="step"))
        for number, (key, label) in enumerate(STEPS.items(), 1)
    ]
    back = go_to("data", "Back to your data", "plain")
    return module_root(
        study_bar,
        tags.div(
            tags.nav(tags.ol(bar), {"aria-label": "Steps"}, class_="steps"), slot("status"), class_="step-bar"
        ),
        panel("step", "data", data, tags.div(go_to("study"), class_="onward")),
        panel("step", "study", slot("unread"), study, tags.div(back, go_to("results"), class_="onward")),
        panel("step", "results", results),
    )


def one_step(study_bar: Content, *children: Content) -> Markup:
    """The frame of a page that reads no file."""
    return module_root(study_bar, tags.div(slot("status"), class_="step-bar"), *children)
