"""The page for mixtures, where a question leads to a method."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from markupsafe import Markup

from icc_app.analyses.mixtures.fits import Fits
from icc_app.analyses.mixtures.questions import METHODS, QUESTIONS, ResearchQuestion
from icc_app.analyses.mixtures.report import MixtureRun
from icc_app.analyses.mixtures.settings import SLOW, MixtureSettings, read_by
from icc_app.analyses.mixtures.spec import GROUPS_FILE
from icc_app.analyses.mixtures.summary import correlation_figure
from icc_app.export.controls import button, calls, controls, pressed
from icc_app.export.elements import Attributes, Content, tags
from icc_app.export.markup import blocks_markup
from icc_app.inputs import Loaded
from icc_app.report import numbers
from icc_app.report.model import Block, Callout, Controls, Fact, Facts
from icc_app.report.settings import name_choices, refitting
from icc_app.report.wording import any_below_detection
from icc_app.ui.data_step import DataStep, data_step_ui
from icc_app.ui.layout import card, shows
from icc_app.ui.page import AnalysisPage
from icc_app.ui.slots import fill, slot
from icc_app.ui.state import handles
from icc_core.messages import InputError, Note, listed
from icc_core.mixtures.analysis import MixtureResult
from icc_core.mixtures.design import DesignMatrices
from icc_core.mixtures.names import by_exposure, read_iccs
from icc_core.mixtures.panel import Concentration, ExposurePanel

_MODEL = refitting(MixtureSettings)


class MixturesPage(AnalysisPage[MixtureSettings, MixtureResult]):
    """Its run only prepares the model. Each method is then fitted when it is picked, and kept."""

    def data_ui(self) -> Content:
        about_groups = card(
            tags.p("The list has a row for each exposure: the name of its column, and then its group."),
            tags.p("The group lasso and BKMR use groups. They can be typed in too.", class_="quiet"),
            title="Do the exposures fall into groups?",
        )
        return [super().data_ui(), data_step_ui(GROUPS_FILE, tags.div(about_groups))]

    def files_in_use(self) -> list[DataStep[Any]]:
        """The user's list says nothing about an example, and waits for the user's own table."""
        return self.files[:1] if self.files[0].was_example() else self.files

    def study_ui(self) -> Content:
        return [
            card(slot("detection"), title="Were any results below detection?"),
            card(slot("model"), title="How should the columns enter the model?"),
            card(slot("overview"), title="Your exposures"),
            card(slot("questions"), title="What do you want to know?"),
        ]

    def results_ui(self) -> Content:
        return [card(slot("switch")), super().results_ui()]

    def add_jobs(self) -> None:
        self._fits = Fits(self.jobs, self.settings, self._prepared)
        handles("start")(self._fits.start_slow)

    def to_fit(self) -> tuple[Loaded[ExposurePanel], MixtureSettings]:
        """A tick on a column that has since lost its role is out of view, and so no longer counts."""
        loaded, chosen = self.loaded(), self.settings.only(*_MODEL)
        assert loaded is not None
        ticked = {
            key: tuple(name for name in names if name in getattr(chosen, key))
            for key, names in _transformable(loaded.data, chosen).items()
        }
        return loaded, replace(chosen, methods=(), log=ticked["log"], square=ticked["square"])

    def to_report(self) -> tuple[MixtureRun, MixtureSettings] | None:
        ready, fresh, picked = self._prepared(), self._fits.fresh(), self._fits.picked()
        if ready is None or picked not in (SLOW, *fresh):
            return None
        used = self.settings.only("iccs", *read_by([*fresh, picked]))
        return replace(ready, fit=replace(ready.fit, fits=fresh)), replace(used, methods=(picked,))

    def to_save(self) -> MixtureSettings:
        return replace(super().to_save(), methods=self._fits.in_use())

    def on_new_study(self, opened: MixtureSettings | None) -> None:
        super().on_new_study(opened)
        self._fits.start_over(opened.methods if opened else ())

    def serve_slots(self) -> None:
        fill("detection", self._detection)
        fill("model", self._model)
        fill("overview", self._overview)
        fill("questions", self._questions)
        fill("switch", self._switch)

    def _prepared(self) -> MixtureRun | None:
        """None while the last that worked is for another file or model."""
        run = self.fitting.result()
        if run is None or self.files[0].loaded() is None:
            return None
        loaded, model = self.to_fit()
        return run if (run.files, run.settings) == (loaded.files, model) else None

    def _options_and_start(self) -> Content:
        picked = self._fits.picked()
        waits = picked == SLOW and SLOW not in self._fits.fresh() and self._prepared() is not None
        withdrawn = self._fits.withdrawal()
        return [
            tags.details(
                tags.summary(f"Options for {METHODS[picked].name}"), self.controls(*read_by([picked]))
            ),
            tags.div(tags.p(withdrawn), class_="callout warning") if withdrawn else None,
            _starter(self._fits.slow_is_running()) if waits else None,
        ]

    def _detection(self) -> Content:
        loaded = self.loaded()
        assert loaded is not None
        return tags.div(tags.p(_undetected(loaded.data)), self.controls("lod", "substitute"), class_="blocks")

    def _model(self) -> Content:
        loaded, model = self.to_fit()
        offered = _transformable(loaded.data, model)
        choices = {key: name_choices(names) for key, names in offered.items() if names}
        return tags.div(
            tags.div(controls(Controls(model, ("log_exposures", *choices), choices))),
            tags.div(self.controls("groups", "iccs")),
            class_="side-by-side",
        )

    def _overview(self) -> Content:
        if ready := self._prepared():
            return blocks_markup(_overview(ready.fit.design, self.settings.only("iccs")), live=True)
        return tags.p("They will appear here once the model is ready.", class_="quiet")

    def _questions(self) -> Content:
        asked = [_question(one, self._fits.picked(), self._fits.fresh()) for one in QUESTIONS]
        return tags.div(asked, self._options_and_start(), class_="blocks")

    def _switch(self) -> Content:
        buttons = [_method_button(method, self._fits.picked(), self._fits.fresh()) for method in METHODS]
        row = tags.div(buttons, {"aria-label": "Method"}, role="group", class_="answers")
        return tags.div(row, self._options_and_start(), class_="blocks")


def _undetected(panel: ExposurePanel) -> str:
    measured = [one for one in panel.columns if isinstance(one, Concentration)]
    below = sum(int(one.below.sum()) for one in measured)
    lacking = [one.name for one in measured if one.lacks_limit.any()]
    return any_below_detection(below, listed(lacking, len(lacking)))


def _transformable(panel: ExposurePanel, model: MixtureSettings) -> dict[str, list[str]]:
    covariates = [column.name for column in panel.covariates if not column.levels]
    exposures = [] if model.log_exposures else [column.name for column in panel.exposures]
    return {"log": [panel.outcome.name, *exposures, *covariates], "square": covariates}


def _overview(design: DesignMatrices, settings: MixtureSettings) -> list[Block]:
    try:
        about_iccs = by_exposure(read_iccs(settings.iccs), design.exposures, "ICC")[1]
    except InputError as error:
        about_iccs = (Note("bad-icc", str(error), "warning"),)
    facts = [
        Fact("Complete rows", numbers.count(len(design.y)), "used by every method"),
        Fact("Incomplete rows", numbers.count(design.incomplete), "left out"),
        Fact(
            "Exposures",
            str(len(design.exposures)),
            f"in {len(design.groups)} groups" if design.grouped else "not grouped",
        ),
    ]
    notes = [
        note
        for note in (*design.notes, *about_iccs)
        if note.level == "warning" or note.code == "incomplete-rows"
    ]
    return [Facts(facts), *map(Callout, notes), correlation_figure(design)]


def _ticked_name(method: str, done: Collection[str]) -> str:
    name = METHODS[method].name
    return f"{name} ✓" if method in done else name


def _picks(method: str, picked: str) -> Attributes:
    return {**calls("set", "methods", [method]), **pressed(method == picked)}


def _question(question: ResearchQuestion, picked: str, done: Collection[str]) -> Content:
    options = [
        button(
            [tags.span(_ticked_name(key, done)), tags.small(method.suits)],
            _picks(key, picked),
            kind="option",
        )
        for key, method in question.methods.items()
    ]
    return [tags.h3(question.text), tags.div(options, class_="options")]


def _method_button(method: str, picked: str, done: Collection[str]) -> Markup:
    label = _ticked_name(method, done)
    return button(label, _picks(method, picked), kind="primary" if method == picked else "plain")


def _starter(is_running: bool) -> Markup:
    if is_running:
        return tags.div(
            tags.p("BKMR is running. You can use the other methods meanwhile."), class_="callout info"
        )
    text = "BKMR takes a minute or more for each 1,000 people, so it starts only when you say."
    start = button("Start BKMR", calls("start"), shows("step", "results"), kind="primary")
    return tags.div(tags.p(text), start, class_="callout info")
