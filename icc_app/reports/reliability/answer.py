"""The answer, which comes first: the ICC, its interval over the bands, and a plain sentence."""

from icc_app.reports import numbers
from icc_app.reports.icc_figures import bands_figure
from icc_app.reports.model import Action, Block, Callout, Figure, Headline
from icc_app.reports.reliability.view import View
from icc_app.reports.reliability.words import form_in_words
from icc_app.reports.wording import capital
from icc_core.messages import Note
from icc_core.reliability.checks import LOG_SCALE_MAY_HELP
from icc_core.reliability.forms import INTRA


def answer_blocks(view: View) -> list[Block]:
    result = view.result
    headline = Headline(
        label=(
            f"{result.chosen}: {form_in_words(result.choice)}{', log scale' * view.settings.log}, "
            f"with {view.ci}"
        ),
        value=view.icc(result.estimate),
        interval=view.limits(result.ci),
        verdict=view.guideline.verdict(result.ci),
        sentence=" ".join(filter(None, [_meaning(view), _judgement(view), _within_rater(view)])),
    )
    notes = sorted(result.notes, key=lambda note: note.level != "warning")
    return [headline, _scale(view), *_log_notice(view), *(_callout(note, view) for note in notes)]


def _meaning(view: View) -> str:
    words, estimate = view.words, view.result.estimate
    if not estimate > 0:
        return f"These ratings do not tell one {words.subject.one} from another: read the ICC as zero."
    what = "a single rating" if view.result.choice.unit == "single" else "the mean rating"
    aside = f", setting aside steady differences between {words.rater.many}"
    share = numbers.percent(estimate, 1 if 0.99 < estimate < 1 else 0)
    return (
        f"About {share} of the variation in {what} comes from real differences between {words.subject.many}"
        f"{aside * (view.result.choice.type == 'consistency')}."
    )


def _judgement(view: View) -> str:
    verdict, raters = view.guideline.verdict(view.result.ci), view.words.rater.many
    if view.new_raters is None:
        return f"Judged by its interval, reliability is {verdict}."
    return (
        f"Reliability is {verdict} for these {raters}, and {view.guideline.verdict(view.new_raters)} "
        f"({view.limits(view.new_raters)}) for other {raters} like them. {few_raters_caution(view)}"
    ).strip()


def _within_rater(view: View) -> str:
    intra = view.result.fit.forms.get(INTRA)
    if intra is None:
        return ""
    return (
        f"Within one {view.words.rater.one}, the ICC is {view.icc(intra.estimate)} ({view.limits(intra.ci)})."
    )


def few_raters_caution(view: View) -> str:
    raters = view.words.rater.many
    if view.new_raters is None or view.design.raters > 2:
        return ""
    return f"Two {raters} tell little about {raters} in general."


def _scale(view: View) -> Figure:
    result, rater = view.result, view.words.rater
    rows = {result.chosen: (result.estimate, result.ci)}
    if view.new_raters:
        rows = {
            f"These {rater.many}": (result.estimate, result.ci),
            f"Other {rater.many}": (result.estimate, view.new_raters),
        }
    if intra := result.fit.forms.get(INTRA):
        rows[capital(f"within one {rater.one}")] = (intra.estimate, intra.ci)
    return Figure(
        "Where the ICC falls",
        f"The dot is the estimate and the line its {view.ci}, over the bands of {view.guideline.name}.",
        lambda: bands_figure(rows, view.guideline, "ICC"),
        height=84 + 34 * len(rows),
    )


def _log_notice(view: View) -> list[Block]:
    if not view.settings.log:
        return []
    note = Note(
        "log-scale", "The scores were analysed as natural logarithms, so measurement error is a ratio."
    )
    return [Callout(note, Action("Use the original scale", {"log": False}))]


def _callout(note: Note, view: View) -> Callout:
    possible = not view.settings.log and view.examined.ratings.score.min() > 0
    offered = possible and note.code in LOG_SCALE_MAY_HELP and "log scale" in note.message
    return Callout(note, Action("Try a log scale", {"log": True}) if offered else None)
