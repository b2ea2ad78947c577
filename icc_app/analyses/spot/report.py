"""The report on spot samples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from icc_app.analyses.biomarkers.parts import amount
from icc_app.analyses.spot.plots import distribution_figure, levels_figure
from icc_app.analyses.spot.settings import SpotSettings
from icc_app.report import manuscript, numbers
from icc_app.report.model import (
    Block,
    Controls,
    Fact,
    Facts,
    Headline,
    Prose,
    Report,
    Section,
    Sheet,
    Table,
)
from icc_app.report.notes import callouts
from icc_app.report.record import SOFTWARE
from icc_app.report.references import PLEIL_REVIEW, PLEIL_SOBUS
from icc_app.report.view import IntervalView
from icc_app.report.wording import people, with_unit, yes_no
from icc_app.spec import Run
from icc_core.biomarkers.duplicates import AVERAGED
from icc_core.biomarkers.spot import PERCENTILES, SpotEstimate, SpotResult
from icc_core.biomarkers.survey import ASSUMED_PEOPLE
from icc_core.messages import counted

_MEASURES = {
    "spot": "A single sample",
    "long_term": "Long-term geometric mean",
    "long_term_arithmetic": "Long-term arithmetic mean",
}


SpotRun = Run[SpotSettings, SpotResult]


@dataclass(frozen=True, eq=False)
class View(IntervalView):
    settings: SpotSettings
    result: SpotResult

    @property
    def unit(self) -> str:
        samples = self.result.survey.samples
        return (samples.unit if samples else "") or self.settings.value_unit

    @property
    def limit(self) -> str:
        return f"{self.result.limit:g} {self.unit}".strip()

    @property
    def confidence(self) -> float:
        return self.result.confidence


def spot_report(run: SpotRun, settings: SpotSettings) -> Report:
    view = View(settings, run.fit)
    result, survey, unit = view.result, view.result.survey, view.unit
    text = manuscript.methods_and_results(" ".join(_methods(view)), _results(view))
    sections = [
        manuscript.section(text),
        Section("Population", _population(view)),
        Section("Each person", _persons(view)),
    ]
    size = f"{people(survey.people)}, " if survey.people else ""
    source = survey.samples.name if survey.samples else "A typed GM and GSD"
    return Report(
        "Long-term levels from spot samples",
        run.subtitle(f"{size}ICC {numbers.coefficient(result.icc)}", source),
        [_headline(view), _facts(view), distribution_figure(result, unit), *callouts(result.notes)],
        sections,
        [_sheet(result)] if survey.samples else [],
    )


def _share(share: float) -> str:
    if 0 < share < 0.0005 or 0.9995 < share < 1:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return numbers.percent(share, 1)


def _level(view: View, found: SpotEstimate) -> str:
    return numbers.quantity_with(found.estimate, found.ci).labelled(view.ci_label, view.unit)


def _headline(view: View) -> Headline:
    result, unit = view.result, view.unit
    if result.limit is None:
        top, spot = result.percentile(95), result.percentile(95, long_term=False)
        value, limits = numbers.quantity_with(top.estimate, top.ci)
        return Headline(
            f"95th percentile of people's long-term levels, with {view.ci_label}",
            f"{value} {unit}".strip(),
            limits,
            "",
            f"Single samples put it at {amount(spot.estimate, unit)}, as they also catch people's passing "
            "peaks. Give a health limit to see the share above it.",
        )
    spot, long_term, arithmetic = result.shares_above().values()
    return Headline(
        f"People whose long-term geometric mean is above {view.limit}, with {view.ci_label}",
        _share(long_term.estimate),
        numbers.span(long_term.ci, _share),
        "",
        f"Single samples would put {_share(spot.estimate)} above the limit. If the limit is for a long-term "
        f"arithmetic mean, the share is {_share(arithmetic.estimate)}.",
    )


def _facts(view: View) -> Facts:
    result, show = view.result, numbers.significant
    long_term = result.long_term_gsd
    facts = [
        Fact(
            "Geometric mean",
            amount(result.survey.gm, view.unit),
            f"GSD of samples {show(result.survey.gsd)}",
        ),
        Fact("GSD of long-term levels", *numbers.quantity_with(long_term.estimate, long_term.ci)),
        Fact("GSD within a person", show(result.within_gsd), "about their own level"),
    ]
    return Facts(facts)


def _population(view: View) -> list[Block]:
    result, show = view.result, numbers.significant
    rows = []
    for percent in PERCENTILES:
        spot, long_term = result.percentile(percent, long_term=False), result.percentile(percent)
        rows.append(
            (f"{percent}th", show(spot.estimate), *numbers.quantity_with(long_term.estimate, long_term.ci))
        )
    header = ("Percentile", "Single samples", "Long-term levels", view.ci_label)
    blocks: list[Block] = [Controls(view.settings, ["health_limit"])]
    if shares := result.shares_above():
        above = [
            (_MEASURES[kind], _share(one.estimate), numbers.span(one.ci, _share))
            for kind, one in shares.items()
        ]
        note = f"A person's arithmetic mean is {show(result.mean_factor)} times their geometric mean."
        blocks.append(
            Table("Share above the health limit", ("Judged by", "Share", view.ci_label), above, note)
        )
    shape = "fitted lognormal distribution" if result.is_lognormal else "survey's own distribution"
    note = f"Both columns are from the {shape}."
    return [*blocks, Table(with_unit("Percentiles", view.unit), header, rows, note)]


def _persons(view: View) -> list[Block]:
    result, asked, show = view.result, view.settings.spot_value, numbers.significant
    spots = {f"{at}th percentile": result.percentile(at, long_term=False).estimate for at in PERCENTILES}
    spots = spots if asked is None else {"Your value": asked, **spots}
    found = result.long_term(list(spots.values()))
    width = 4 if result.limit is None else 5
    rows = [
        (name, show(spot), show(level), f"{show(low)} to {show(high)}", _share(chance))[:width]
        for (name, spot), level, low, high, chance in zip(spots.items(), *vars(found).values(), strict=True)
    ]
    interval = numbers.interval_label(result.confidence, "interval")
    header = ("Sample", "Spot value", "Long-term level", interval, "Chance above the limit")[:width]
    note = "Do not count these estimates against a limit: they spread less than people's true levels do."
    title = with_unit("From a spot value to a long-term geometric mean", view.unit)
    blocks: list[Block] = [
        levels_figure(result, view.unit),
        Controls(view.settings, ["spot_value"]),
        Table(title, header, rows, note, highlight=None if asked is None else 0),
    ]
    if result.survey.samples is not None:
        everyone = 'The sheet "Long-term levels" in the downloads has a row for every person.'
        blocks.append(Prose(everyone, quiet=True))
    return blocks


def _methods(view: View) -> Iterator[str]:
    result, survey = view.result, view.result.survey
    below = int(survey.samples.below.sum()) if survey.samples else 0
    icc = numbers.coefficient(result.icc)
    if result.icc_ci:
        icc = numbers.coefficient_with(result.icc, result.icc_ci).labelled(view.ci_label)
    source = "the distribution of spot samples"
    if survey.people:
        source = f"one spot sample from each of {people(survey.people)}"
    yield (
        f"We estimated long-term levels from {source}, using an intraclass correlation coefficient (ICC) "
        f"of {icc} from repeat measurements ({PLEIL_SOBUS}; {PLEIL_REVIEW})."
    )
    if result.is_lognormal:
        yield (
            "Levels between and within people were taken as lognormal, and the ICC as holding for this "
            "population."
        )
    else:
        yield (
            "The samples were not lognormal (D'Agostino-Pearson test), so their log values were shrunk to "
            "the mean by the square root of the ICC, which was taken as holding for this population. "
            "Intervals allow for the shape arising between people or within them."
        )
    if any(note.code == AVERAGED for note in result.notes):
        yield "Laboratory duplicates were averaged."
    if below:
        censored = counted(below, "value")
        yield f"The {censored} below detection entered a restricted maximum-likelihood fit as left-censored."
    yield from _uncertainty(view)
    yield f"Analyses used {SOFTWARE}."


def _uncertainty(view: View) -> Iterator[str]:
    result, limits = view.result, view.result.icc_limits
    if limits.low == limits.high:
        yield "The ICC was taken as exact."
        yield "Intervals allow for the uncertainty of the survey's geometric mean and SD."
    else:
        yield "Intervals allow for the uncertainty of the ICC and of the survey's geometric mean and SD."
    if result.icc_ci is None:
        count, repeats = result.icc_study
        study = "its study" if result.icc_people and result.icc_repeats else "an assumed study"
        yield (
            f"The ICC's {view.ci_label} ({numbers.coefficient_with(result.icc, limits).limits}) was derived "
            f"from the size of {study}, of {people(count)} with {repeats:g} samples each."
        )
    if result.survey.people is None:
        yield f"The survey's size was unknown, and was assumed to be {people(ASSUMED_PEOPLE)}."


def _results(view: View) -> str:
    result, show = view.result, numbers.significant
    text = (
        f"Spot samples had a geometric mean of {amount(result.survey.gm, view.unit)} and a geometric SD "
        f"of {show(result.survey.gsd)}. People's long-term geometric means had an estimated geometric SD of "
        f"{show(result.long_term_gsd.estimate)} and a 95th percentile of "
        f"{_level(view, result.percentile(95))}."
    )
    if result.limit is None:
        return text
    spot, long_term, arithmetic = (
        f"{_share(one.estimate)} ({view.ci_label} {numbers.span(one.ci, _share)})"
        for one in result.shares_above().values()
    )
    return (
        f"{text} The estimated share of people above {view.limit} was {long_term} by long-term geometric "
        f"mean and {arithmetic} by long-term arithmetic mean, against {spot} by a single sample."
    )


def _sheet(result: SpotResult) -> Sheet:
    def rows() -> Iterator[Sequence[Any]]:
        for person in result.people():
            yield list((person | {"below_detection": yes_no(person["below_detection"])}).values())

    header = ("Person", "Spot value or limit", "Below detection", "Long-term GM", "Low", "High")
    return Sheet(
        "Long-term levels",
        (*header, "Chance above the limit", "Long-term arithmetic mean"),
        rows,
        "Each person (CSV)",
    )
