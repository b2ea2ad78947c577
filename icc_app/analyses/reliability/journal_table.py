"""The one table of a reliability paper, with a row for each outcome."""

import math
from collections.abc import Iterator, Sequence

from icc_app.analyses.reliability.methods import error_name
from icc_app.analyses.reliability.view import OutcomeView, StudyView
from icc_app.report import manuscript, numbers
from icc_app.report.model import Table
from icc_app.report.wording import capital, with_unit
from icc_core.messages import listed
from icc_core.reliability.design import as_analysed
from icc_core.reliability.summary import (
    MeanAndSd,
    mean_and_sd,
    recorded_places,
    scores_by_rater,
)

MOST_RATER_COLUMNS = 4  # more would not fit on a page
MOST_RATERS_RANGED = 12  # among more, the gap between the extremes is mostly chance

_BIAS, _LIMITS, _WIDEST, _CV = "Bias", "95% LoA", "Largest bias", "CV"


def journal_table(study: StudyView) -> Table:
    first = study.outcomes[0]
    named = (one.analysed.rater for one in study.outcomes if one.shares_raters)
    raters = list(dict.fromkeys(name for rater in named if rater for name in rater.names))
    columns = raters if len(raters) <= MOST_RATER_COLUMNS else []
    rows = [_row(study, one, columns) for one in study.outcomes]
    headings = {heading for row in rows for heading, cell in row.items() if cell}
    title = capital(f"{first.words.kind} reliability and measurement error")
    return manuscript.journal_table(title, rows, _notes(study, headings, bool(columns)))


def _row(study: StudyView, view: OutcomeView, raters: Sequence[str]) -> dict[str, str]:
    words, ratings, error, short = view.words, view.ratings, view.error(), error_name(view)[1]
    name = ratings.name if study.has_several else view.settings.instrument or ratings.name or "Score"
    intra, within = capital(words.intra), view.error(intra=True) if view.intra and view.has_error else None
    return {
        "Outcome": capital(name if f"({words.unit})" in name else with_unit(name, words.unit)),
        "n": numbers.count(view.design.subjects),
        **_scores(view, raters),
        **_bias(view),
        f"ICC ({view.ci_label})": str(study.icc(view.result.form)),
        short: words.difference(error.sem) if view.has_error else "",
        _CV: "" if math.isnan(error.cv) or not view.has_error else numbers.percent(error.cv, 1),
        "MDC95": words.difference(error.mdc) if view.has_error else "",
        f"{intra} ICC ({view.ci_label})": str(study.icc(view.intra)) if view.intra else "",
        f"{intra} {short}": words.difference(within.sem) if within else "",
        f"{intra} MDC95": words.difference(within.mdc) if within else "",
    }


def _scores(view: OutcomeView, raters: Sequence[str]) -> dict[str, str]:
    overall, places = mean_and_sd(view.ratings.score), view.words.places
    if view.words.log:
        places = numbers.error_places(overall.sd, recorded_places(view.ratings.score))

    def cell(found: MeanAndSd) -> str:
        sd = numbers.DASH if math.isnan(found.sd) else numbers.to_places(found.sd, places)
        return f"{numbers.to_places(found.mean, places)} ({sd})"

    if not raters:
        return {"Mean (SD)": cell(overall)}
    own = scores_by_rater(as_analysed(view.ratings))
    return {f"{view.words.level(name)}, mean (SD)": cell(own[name]) if name in own else "" for name in raters}


def _bias(view: OutcomeView) -> dict[str, str]:
    cells, show = dict.fromkeys((_BIAS, _LIMITS, _WIDEST), ""), view.words.difference
    if pair := view.agreement:
        return cells | {_BIAS: show(pair.bias), _LIMITS: numbers.span(pair.limits, show)}
    is_comparable = (
        view.shares_raters and view.design.panels == 1 and view.design.raters <= MOST_RATERS_RANGED
    )
    if is_comparable and not math.isnan(gap := view.widest_bias):
        return cells | {_WIDEST: show(gap)}
    return cells


def _grouped(texts: dict[str, str]) -> str:
    """The one text that all outcomes share, or else each with its outcomes."""
    versions = {
        text: [name for name in texts if texts[name] == text] for text in dict.fromkeys(texts.values())
    }
    if len(versions) == 1:
        return next(iter(versions))
    return " and ".join(f"{text} for {listed(names)}" for text, names in versions.items())


def _notes(study: StudyView, headings: set[str], by_rater: bool) -> Iterator[str]:
    first = study.outcomes[0]
    words, (name, short) = first.words, error_name(first)
    forms = _grouped({one.ratings.name: one.result.chosen for one in study.outcomes})
    cv = (
        f"√(exp(s²) − 1), where s is the {short} of the logarithms" if words.log else f"{short} over the mean"
    )
    pairs = {one.ratings.name: one.agreement for one in study.outcomes if one.agreement}
    terms = {
        "n": f"number of {words.subject.many}",
        _BIAS: _grouped({name: words.direction(pair.first, pair.second) for name, pair in pairs.items()}),
        "LoA": "limits of agreement" if _LIMITS in headings else "",
        _WIDEST: f"between the highest and lowest {words.rater.one}" if _WIDEST in headings else "",
        "ICC": f"intraclass correlation coefficient of {first.rating}, {forms}",
        "CI": f"confidence interval{first.scope}",
        short: name if short in headings else "",
        _CV: f"coefficient of variation, {cv}" if _CV in headings else "",
        "MDC95": "minimal detectable change" if "MDC95" in headings else "",
    }
    yield "; ".join(f"{term}, {meaning}" for term, meaning in terms.items() if meaning) + "."
    if words.log:
        yield "Means and SDs are in the original units. Bias and error are ratios."
    if by_rater and any(one.design.q > 0 for one in study.outcomes):
        yield f"Each mean is of the {words.subject.many} that have a score in that column."
    if study.problems:
        yield f"There was no estimate for {listed(list(study.problems))}."
