"""The questions for a method against a reference."""

from icc_app.analyses.methods.view import unit_of_differences
from icc_app.analyses.ratings.questions.shared import likely_reference, study_question
from icc_app.analyses.ratings.situation import Option, Question, Situation
from icc_app.export.controls import controls
from icc_app.export.elements import Content, tags
from icc_app.report.model import Controls
from icc_app.report.settings import name_choices
from icc_app.ui.layout import go_to
from icc_core.methods.reading import methods_in

RESULT = "Your comparison"
EXPERT = ("test", "limits", "log", "repeats", "error_ratio", "same_unit", "confidence")
_MOST_BUTTONS = 8
_NOT_LISTED = "If it is not here, go back to your data and choose Reference in the menu above its column."


def questions(now: Situation) -> list[Question]:
    is_marked = all(one.reference for one in now.data)
    return [study_question(now), *([] if is_marked else [_reference_question(now)]), _bound_question(now)]


def _reference_question(now: Situation) -> Question:
    text, names, likely = "Which is the reference?", methods_in(now.data), likely_reference(now)
    if len(names) > _MOST_BUTTONS:
        menu = {"reference": {"": "Not chosen", **name_choices(names)}}
        done = Option("Next", "", {}, is_chosen=bool(now.answers.reference))
        return Question(
            "reference", "Reference", text, form=controls(Controls(now.own, ["reference"], menu)), done=done
        )
    options = [
        Option(name, "", {"reference": name}, "Its name says so." if name == likely else "") for name in names
    ]
    return Question("reference", "Reference", text, options, form=tags.p(_NOT_LISTED, class_="quiet"))


def _bound_question(now: Situation) -> Question:
    is_in_unit = now.words.unit and not now.answers.bound_percent
    unit = f", in {unit_of_differences(now.words.unit)}" if is_in_unit else ""
    form = [
        tags.p("Decide this from clinical need, and not from the result. Without it there is no verdict."),
        controls(Controls(now.own, ("bound", "bound_percent"))),
    ]
    text = f"How large a difference from the reference would matter in practice{unit}?"
    done = Option("Next", "", {}, is_chosen=now.answers.bound is not None)
    return Question("bound", "What matters", text, form=form, done=done)


def conclusion(now: Situation) -> Content:
    judged = "" if now.answers.bound is None else " They are judged against the difference that you gave."
    return [
        tags.h3("Your study calls for limits of agreement"),
        tags.p(f"They say how far a single value may lie from the reference's.{judged}"),
        go_to("results", "Show the result"),
    ]
