"""The questions that several branches ask."""

from collections.abc import Callable

from icc_app.analyses.ratings.situation import Option, Question, Situation
from icc_app.analyses.ratings.spec import KAPPA, METHODS
from icc_app.report.wording import capital
from icc_core.reliability.choice import Claim, IccModel
from icc_core.tables.ratings.data import StudyKind
from icc_core.tables.roles import words as vocabulary

_STUDIES: dict[StudyKind, tuple[str, str]] = {
    "raters": ("Several raters", "Three physiotherapists each measure the same knees."),
    "trials": ("One rater repeating", "One radiologist measures each scan three times."),
    "occasions": ("Test and retest", "Patients fill in a questionnaire today and in a week."),
}
_MODELS = {
    "raters": (
        "Did the same {raters} score the {subjects}, or did each {subject} have their own?",
        "Two pathologists grade every slide, or each scan is read by two of the same eight readers.",
        "Each child is transcribed by two listeners who hear no other child.",
    ),
    "trials": (
        "Did the {subjects} go through the same trials, or did each have their own?",
        "Everyone has a first, a second and a third attempt, in that order.",
        "The repeats have no order: one person's first has nothing in common with another's.",
    ),
    "occasions": (
        "Were the {subjects} measured on the same occasions, or did each have their own?",
        "Everyone is measured at a first visit and again at a second.",
        "Measurements come from any visits that happened to be on record, in no set order.",
    ),
}
_FEW_RATERS = 5


def likely_reference(now: Situation) -> str:
    """The method whose role or name says that it is the standard."""
    rater = now.opened.rater if now.opened else None
    if now.opened is None or rater is None:
        return ""
    named = (
        name
        for name in rater.names[:20]
        if vocabulary.mentions(name, vocabulary.TRUTH | vocabulary.REFERENCE)
    )
    return now.opened.reference or next(named, "")


def study_question(now: Situation, seen: StudyKind | None = None, with_trials: bool = False) -> Question:
    """`seen` is the kind that the names in the data show."""
    support = {
        "raters": "They hold raters and trials, so you get both ICCs." if with_trials else "",
        "trials": "They compare trials." if seen == "trials" else "",
        "occasions": "They compare occasions." if seen == "occasions" else "",
    }
    # Left unset where it makes no difference, since a change needs a new fit.
    not_methods = False if any(one.reference for one in now.data) else None
    options = [
        Option(
            label,
            example,
            {"study": kind, "compares_methods": not_methods},
            support[kind],
            is_chosen=now.answers.study == kind and now.branch is not METHODS,
        )
        for kind, (label, example) in _STUDIES.items()
    ]
    if now.branch is not KAPPA and now.opened and now.opened.rater:
        reference = now.once(("reference", now.settings.outcome), lambda: likely_reference(now))
        example = "A watch's blood pressure is checked against a cuff's."
        hint = f'"{reference}" seems to be the reference.' if reference else ""
        options.append(Option("A method against a reference", example, {"compares_methods": True}, hint))
    return Question("study", "Study", "What kind of study is this?", options)


def model_question(now: Situation, for_shared: str = "", for_own: str = "", objection: str = "") -> Question:
    """With what the data say for each answer, and why they cannot give the first."""
    words, model = now.words, now.answers.model
    subject, raters = words.subject, words.rater.many
    text, same, own = _MODELS[words.study]
    is_shared = model in ("two-way-random", "two-way-mixed")
    shared = model if is_shared else "two-way-random" if words.study == "raters" else "two-way-mixed"
    return Question(
        "model",
        "Design",
        text.format(raters=raters, subjects=subject.many, subject=subject.one),
        [
            Option(f"The same {raters}", same, {"model": shared}, for_shared, objection, is_chosen=is_shared),
            Option(f"Each had their own {raters}", own, {"model": "one-way"}, for_own),
        ],
    )


def type_question(now: Situation) -> Question:
    higher = f"If one {now.words.rater.one} is always 10 points higher,"
    return Question(
        "type",
        "Match",
        "Must the scores match, or only keep the same spacing and order?",
        [
            Option(
                "The scores must match",
                f"{higher} that is an error. Usual in clinical work.",
                {"type": "agreement"},
            ),
            Option(
                "Same spacing and order is enough", f"{higher} that does not matter.", {"type": "consistency"}
            ),
        ],
    )


def claim_question(
    now: Situation, raters: str, count: int, outcome: Callable[[IccModel, Claim], str]
) -> Question:
    """`outcome` words the interval that an answer would give. A `count` of 0 is unknown."""

    def option(label: str, example: str, model: IccModel, claim: Claim) -> Option:
        changes = {"model": model, "claim": claim}
        return Option(
            label, example, changes, outcome=outcome(model, claim), is_chosen=now.answers.claim == claim
        )

    these = "Those that took part, as when they will do all the rating. Most papers print this interval."
    others = f"Other {raters} might be used just as well, and yours are a sample of them."
    if 0 < count < _FEW_RATERS:
        others += f" With only {count}, the interval can be much wider."
    return Question(
        "claim",
        "Claim",
        f"Will your paper say how reliable these {raters} are, or {raters} in general?",
        [
            option(f"These {raters}", these, "two-way-mixed", "these-raters"),
            option(capital(f"{raters} in general"), others, "two-way-random", "other-raters"),
        ],
    )
