"""The answer first: how fast the groups change, and how they differ."""

import math

from icc_app.reports import numbers
from icc_app.reports.model import Action, Block, Callout, Headline, Prose, Table
from icc_app.reports.trends.plots import trajectories_figure
from icc_app.reports.trends.view import NONE, View, amount, boundary_mark, chi_square, limits, model_p
from icc_core.messages import Note, listed
from icc_core.trends.comparisons import Comparison
from icc_core.trends.notes import FAR_BASELINE

SPREADS = {"sd_intercept": "baseline", "sd_slope": "slope", "sd_error": "error"}


def answer_blocks(view: View) -> list[Block]:
    warnings = [_callout(note) for note in view.result.notes if note.level == "warning"]
    remarks = [note.message for note in view.result.notes if note.level != "warning"]
    blocks: list[Block] = [_headline(view), *warnings, _questions(view), trajectories_figure(view)]
    return blocks + [Prose(" ".join(remarks), quiet=True)] * bool(remarks)


def _callout(note: Note) -> Callout:
    mend = Action("Count from each first visit", {"origin": "first-visit"})
    return Callout(note, mend if note.code == FAR_BASELINE else None)


def _headline(view: View) -> Headline:
    fit = view.fit
    slopes = [group.slope for group in fit.groups]
    if not view.several:
        slope = slopes[0]
        verdict = (
            ("falling" if slope.estimate < 0 else "rising") if view.is_clear(slope.p) else "no clear change"
        )
        sentence = (
            f"The average {view.subject.one} was at {_level(view, fit.groups[0].intercept.estimate)} at "
            f"{view.baseline} and changed by {amount(slope.estimate)} {view.rate}. Their true slopes vary "
            f"around that with an SD of {amount(fit.groups[0].sd_slope.estimate)}."
        )
        return Headline(f"Mean change, {view.rate}", amount(slope.estimate), limits(slope), verdict, sentence)
    contrast = fit.contrasts["slope"]
    verdict = "the rates differ" if view.is_clear(contrast.test.p) else "no clear difference"
    rates = [f"{amount(slope.estimate)} in {name}" for name, slope in zip(view.names, slopes, strict=True)]
    sentence = f"The mean change {view.rate if not view.unit else f'({view.rate})'} was {listed(rates, 12)}."
    spread = fit.models["common_sd_slope"]
    if view.is_clear(spread.p):
        widest = max(fit.groups, key=lambda group: group.sd_slope.estimate)
        sentence += f" The rate varies most between {view.subject.many} in {widest.name}."
    if len(slopes) > 2:
        low, high = (amount(end(slope.estimate for slope in slopes)) for end in (min, max))
        label = f"Mean change {view.rate}, from the lowest group to the highest"
        return Headline(label, f"{low} to {high}", "", verdict, sentence)
    gap = contrast.differences[0]
    label = f"Difference in mean slope, {view.names[1]} minus {view.names[0]} ({view.rate})"
    return Headline(label, amount(gap.estimate), limits(gap), verdict, sentence)


def _level(view: View, value: float) -> str:
    return f"{amount(value)} {view.unit}".strip()


def _questions(view: View) -> Table:
    models, rows = view.fit.models, []
    if view.several:
        for key, word in (("intercept", "baselines"), ("slope", "slopes")):
            test = view.fit.contrasts[key].test
            seen = _by_group(view, [getattr(group, key).estimate for group in view.fit.groups])
            statistic = (
                f"F({numbers.degrees(test.df1)}, {numbers.degrees(test.df2)}) = {numbers.fixed(test.f)}"
            )
            rows.append(
                (
                    f"Do average {word} differ?",
                    _verdict(view, test.p),
                    seen,
                    statistic,
                    numbers.p_value(test.p),
                )
            )
        questions = (
            "Does the spread of baselines differ?",
            "Does the spread of slopes differ?",
            "Does measurement error differ?",
        )
        for question, key in zip(questions, SPREADS, strict=True):
            seen = "SD " + _by_group(view, [getattr(group, key).estimate for group in view.fit.groups])
            rows.append(_tested_row(view, question, seen, models[f"common_{key}"]))
    else:
        group = view.fit.groups[0]
        slope, correlation = group.slope, group.correlation
        statistic = f"t({numbers.degrees(slope.df)}) = {numbers.fixed(slope.estimate / slope.se)}"
        seen = f"{amount(slope.estimate)} {view.rate}"
        rows = [
            ("Does the average change?", _verdict(view, slope.p), seen, statistic, numbers.p_value(slope.p)),
            _tested_row(
                view,
                f"Do {view.subject.many} change at different rates?",
                f"SD {amount(group.sd_slope.estimate)}",
                models["no_slope_variance"],
            ),
            _tested_row(
                view,
                "Is the rate related to the baseline?",
                f"Correlation {numbers.fixed(correlation)}",
                models["no_correlation"],
            ),
        ]
    note = "“Not shown” does not mean no: the study may be too small to tell." + boundary_mark(
        list(models.values())
    )
    title = "How the groups differ" if view.several else "What the data show"
    return Table(title, ("Question", "Answer", "Estimates", "Test", "p"), rows, note, text_columns=3)


def _by_group(view: View, values: list[float]) -> str:
    pairs = sorted(zip(values, view.names, strict=True))
    if len(pairs) > 3:
        return f"from {amount(pairs[0][0])} ({pairs[0][1]}) to {amount(pairs[-1][0])} ({pairs[-1][1]})"
    return ", ".join(f"{amount(value)} ({name})" for value, name in zip(values, view.names, strict=True))


def _verdict(view: View, p: float) -> str:
    return "Yes" if view.is_clear(p) else "Not shown"


def _tested_row(view: View, question: str, seen: str, model: Comparison) -> tuple[str, str, str, str, str]:
    if math.isnan(model.p):
        return question, "No test", seen, "did not converge", NONE
    return question, _verdict(view, model.p), seen, chi_square(model), model_p(model)
