"""Biomarkers: three analyses, each a module of its own, and the hand-over of an ICC between two of them."""

from markupsafe import Markup
from shiny import Inputs, Outputs, Session, module

from icc_app.analyses.biomarkers import repeats_page as biomarkers_repeats
from icc_app.analyses.spot import page as biomarkers_spot
from icc_app.analyses.synthetic import page as biomarkers_synthetic
from icc_app.export.controls import button, calls
from icc_app.export.elements import Content, tags
from icc_app.report import numbers
from icc_app.ui.layout import card, markup, module_root, page_heading, shows, slot, tabs
from icc_app.ui.state import handles

_SPOT = "Spot samples"
_PARTS = "step"  # the group whose switch also scrolls to the top


@module.ui
def page_ui() -> Markup:
    parts = {
        "Repeat measurements": biomarkers_repeats.part_ui("repeats", module_root(slot("offer"))),
        _SPOT: biomarkers_spot.part_ui("spot", module_root(slot("reminder"))),
        "Synthetic studies": biomarkers_synthetic.part_ui("synthetic"),
    }
    heading = page_heading(
        "How well does one sample stand for a person?",
        "For chemicals measured in blood or urine, with unequal repeats and values below detection.",
    )
    return tags.div(heading, module_root(tabs(_PARTS, "Biomarker analyses", parts)))


@module.server
def page_server(input: Inputs, output: Outputs, session: Session) -> None:
    latest = biomarkers_repeats.part_server("repeats")
    spot = biomarkers_spot.part_server("spot")
    biomarkers_synthetic.part_server("synthetic")

    @handles("carry")
    def carry(changes: dict[str, float]) -> None:
        spot.change(changes)

    def carry_button(label: str) -> tuple[str, Markup] | None:
        """The ICC in view and its source, in words, and a button that takes it to the spot samples."""
        found = latest()
        if found is None or not found[1].log:
            return None
        file, result = found
        values = (round(value, 4) for value in (result.estimate, *result.ci))
        changes = dict(zip(("icc", "icc_low", "icc_high"), values, strict=True), confidence=result.confidence)
        stated = f"{numbers.coefficient(result.estimate)} ({numbers.span(result.ci)})"
        return f"{stated} for {result.name} in {file}", button(
            label, calls("carry", changes), shows(_PARTS, _SPOT)
        )

    @markup
    def offer() -> Content:
        found = carry_button("Use this ICC with spot samples")
        purpose = "A survey with one sample for each person can borrow the ICC of"
        return found and card(tags.p(f"{purpose} {found[0]}."), found[1])

    @markup
    def reminder() -> Content:
        found = carry_button("Use that ICC")
        return found and tags.div(
            tags.p(f"Repeat measurements gave {found[0]}."), found[1], class_="callout info"
        )
