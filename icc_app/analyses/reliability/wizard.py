"""A few plain questions about the study, one at a time, that lead to the right form of the ICC."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from markupsafe import Markup

from icc_app.analyses.reliability.settings import ReliabilitySettings
from icc_app.analyses.reliability.words import (
    Words,
    design_sentence,
    form_in_words,
    reasons,
    shrout_fleiss_name,
)
from icc_app.export.controls import button, calls, pressed
from icc_app.export.elements import Content, tags
from icc_app.report import numbers
from icc_app.report.wording import capital
from icc_app.ui.layout import go_to, panel, shows
from icc_core.reliability.bands import GUIDELINES
from icc_core.reliability.choice import Claim, IccModel
from icc_core.reliability.result import IccFit
from icc_core.reliability.study import Examination

_CONCLUSION = "conclusion"  # the key of the panel after the last question
_FEW_RATERS = 5


@dataclass(frozen=True)
class _Option:
    label: str
    example: str
    changes: Mapping[str, Any]  # to the settings
    support: str = ""  # what in the data points to it
    objection: str = ""  # why the data cannot give it
    outcome: str = ""  # the result that it would give
    is_chosen: bool | None = None  # where more than these very changes would make it so


@dataclass(frozen=True)
class _Question:
    key: str
    topic: str
    text: str
    options: Sequence[_Option]


def wizard(settings: ReliabilitySettings, examined: Examination | None) -> Markup:
    fit = examined.fit if examined else None

    def words_for(answers: ReliabilitySettings) -> Words:
        return Words.of(answers, fit.design if fit else None, examined.ratings if examined else None)

    words = words_for(settings)
    questions = _questions(settings, words, fit)

    def following(question: _Question, option: _Option) -> str:
        answers = replace(settings, **option.changes)
        keys = [one.key for one in _questions(answers, words_for(answers), fit)]
        return [*keys, _CONCLUSION][keys.index(question.key) + 1]

    def is_chosen(option: _Option) -> bool:
        return (
            replace(settings, **option.changes) == settings if option.is_chosen is None else option.is_chosen
        )

    crumbs = [
        button(
            one.topic,
            shows("question", one.key),
            kind="crumb answered" if any(map(is_chosen, one.options)) else "crumb",
        )
        for one in questions
    ]
    panels = [
        panel(
            "question",
            question.key,
            tags.p(f"Question {number} of {len(questions)}", class_="quiet"),
            tags.h3(question.text),
            tags.div(
                [
                    _option(option, is_chosen(option), following(question, option))
                    for option in question.options
                ],
                class_="options",
            ),
        )
        for number, question in enumerate(questions, 1)
    ]
    return tags.div(
        tags.div(crumbs, button("Your ICC", shows("question", _CONCLUSION), kind="crumb"), class_="crumbs"),
        panels,
        panel("question", _CONCLUSION, _conclusion(settings, words, fit)),
        class_="wizard",
    )


def _option(option: _Option, chosen: bool, following: str) -> Markup:
    content = [
        tags.span(option.label),
        tags.small(option.example),
        tags.strong(option.outcome) if option.outcome else None,
        tags.em(f"Your data suggest this. {option.support}") if option.support else None,
        tags.em(option.objection, class_="against") if option.objection else None,
    ]
    does = (calls("change", option.changes), shows("question", following))
    return button(content, *does, pressed(chosen), kind="option")


def _questions(settings: ReliabilitySettings, words: Words, fit: IccFit | None) -> list[_Question]:
    if settings.is_one_way(fit):
        return [_study_question(fit), _model_question(settings, words, fit), _unit_question(words)]
    # Trials and occasions are no sample. The claim comes last, since its intervals depend on the rest.
    claim = [_claim_question(settings, words, fit)] if words.study == "raters" else []
    return [
        _study_question(fit),
        _model_question(settings, words, fit),
        _unit_question(words),
        _type_question(words),
        *claim,
    ]


def _study_question(fit: IccFit | None) -> _Question:
    repeats = "They compare trials." if fit and fit.design.study == "trials" else ""
    retest = "They compare occasions." if fit and fit.design.study == "occasions" else ""
    both = "They hold raters and trials, so you get both ICCs." if fit and fit.design.trials > 1 else ""
    return _Question(
        "study",
        "Study",
        "What kind of study is this?",
        [
            _Option(
                "Several raters",
                "Three physiotherapists each measure the same knees.",
                {"study": "raters"},
                both,
            ),
            _Option(
                "One rater repeating",
                "One radiologist measures each scan three times.",
                {"study": "trials"},
                repeats,
            ),
            _Option(
                "Test and retest",
                "Patients fill in a questionnaire today and in a week.",
                {"study": "occasions"},
                retest,
            ),
        ],
    )


def _model_question(settings: ReliabilitySettings, words: Words, fit: IccFit | None) -> _Question:
    subject, rater = words.subject, words.rater
    text, same, own = {
        "raters": (
            f"Did the same {rater.many} score the {subject.many}, or did each {subject.one} have their own?",
            "Two pathologists grade every slide, or each scan is read by two of the same eight readers.",
            "Each child is transcribed by two listeners who hear no other child.",
        ),
        "trials": (
            f"Did the {subject.many} go through the same trials, or did each have their own?",
            "Everyone has a first, a second and a third attempt, in that order.",
            "The repeats have no order: one person's first has nothing in common with another's.",
        ),
        "occasions": (
            f"Were the {subject.many} measured on the same occasions, or did each have their own?",
            "Everyone is measured at a first visit and again at a second.",
            "Measurements come from any visits that happened to be on record, in no set order.",
        ),
    }[words.study]
    seen = design_sentence(fit.design, words) if fit else ""
    objection = next(iter(fit.unavailable.values())) if fit and fit.two_way is None else ""
    # A full table proves nothing: columns look shared even when each row had its own raters.
    support = seen if fit and not objection and fit.design.q > 0 else ""
    usual = "two-way-random" if words.study == "raters" else "two-way-mixed"
    is_shared = settings.model in ("two-way-random", "two-way-mixed")
    shared = {"model": settings.model if is_shared else usual}
    return _Question(
        "model",
        "Design",
        text,
        [
            _Option(f"The same {rater.many}", same, shared, support, objection, is_chosen=is_shared),
            _Option(f"Each had their own {rater.many}", own, {"model": "one-way"}, seen if objection else ""),
        ],
    )


def _claim_question(settings: ReliabilitySettings, words: Words, fit: IccFit | None) -> _Question:
    raters, guideline = words.rater.many, GUIDELINES[settings.guideline]

    def option(label: str, example: str, model: IccModel, claim: Claim) -> _Option:
        outcome = ""
        if fit and fit.two_way:
            ci = fit.choose(replace(settings, model=model, claim=claim).choice(fit)).ci
            limits = numbers.span(ci, lambda value: numbers.coefficient(value, guideline.cutoffs))
            outcome = f"{numbers.interval_label(fit.confidence)} {limits}: {guideline.verdict(ci)}"
        changes = {"model": model, "claim": claim}
        return _Option(label, example, changes, outcome=outcome, is_chosen=settings.claim == claim)

    these = "The people who took part, as when they will do all the rating. Most papers print this interval."
    others = f"Any trained {words.rater.one} might use the method, and yours are a sample of them."
    if fit and fit.design.raters < _FEW_RATERS:
        others += f" With only {words.rater.count(fit.design.raters)}, the interval can be much wider."
    return _Question(
        "claim",
        "Claim",
        f"Will your paper say how reliable these {raters} are, or {raters} in general?",
        [
            option(f"These {raters}", these, "two-way-mixed", "these-raters"),
            option(capital(f"{raters} in general"), others, "two-way-random", "other-raters"),
        ],
    )


def _unit_question(words: Words) -> _Question:
    rater = words.rater
    single = (
        "Two coders check a subset, but the main study uses one coder per child."
        if words.study == "raters"
        else "You repeated it as a check, but in the clinic it is measured once."
    )
    return _Question(
        "unit",
        "Use",
        "In practice, will one rating be used, or the mean of several?",
        [
            _Option("One rating", single, {"unit": "single"}),
            _Option(
                f"The mean of the {rater.many}",
                f"The scores of all of a {words.subject.one}'s {rater.many} are combined, and that "
                "mean is used.",
                {"unit": "average"},
            ),
        ],
    )


def _type_question(words: Words) -> _Question:
    higher = f"If one {words.rater.one} is always 10 points higher,"
    return _Question(
        "type",
        "Match",
        "Must the scores match, or only keep the same spacing and order?",
        [
            _Option(
                "The scores must match",
                f"{higher} that is an error. Usual in clinical work.",
                {"type": "agreement"},
            ),
            _Option(
                "Same spacing and order is enough", f"{higher} that does not matter.", {"type": "consistency"}
            ),
        ],
    )


def _conclusion(settings: ReliabilitySettings, words: Words, fit: IccFit | None) -> Content:
    if fit is None:
        return tags.p("The form will be named once your data are in.")
    choice = settings.choice(fit)
    key = fit.key_for(choice)
    if key not in fit.forms:
        back = button("Change that answer", shows("question", "model"))
        return [tags.h3(f"Your data cannot give {key}"), tags.p(fit.unavailable[key]), back]
    alias = shrout_fleiss_name(choice, key)
    gaps = (
        f"{key} replaces {choice.key}, because {words.subject.many} seen by different {words.rater.many} "
        "inherit their leniency."
    )
    return [
        tags.h3(f"Your study calls for {key}"),
        tags.p(
            f"That is {form_in_words(choice)}." + (f" Shrout and Fleiss call it {alias}." if alias else "")
        ),
        tags.ul(
            [tags.li(reason) for reason in reasons(choice, words)],
            tags.li(gaps) if key != choice.key else None,
        ),
        go_to("results", "Show the result"),
    ]
