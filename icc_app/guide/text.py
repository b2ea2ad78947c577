"""The Guide's words. Its reader has a spreadsheet and a manuscript due, and has never met a mean square."""

from markupsafe import Markup

from icc_app.export.elements import Content, tags
from icc_app.export.markup import blocks_markup
from icc_app.guide.categories import categories_chapter
from icc_app.guide.facets import facets_chapter
from icc_app.guide.methods import against_a_reference
from icc_app.report.model import Table
from icc_app.ui.slots import slot


def chapters() -> dict[str, list[Content]]:
    return {
        "What an ICC is": _what(),
        "Agreement or consistency": _teachers(),
        "Which ICC to choose": _choosing(),
        "How to read one": _reading(),
        "Raters, days and trials": facets_chapter(),
        "Why SPSS or R may differ": _other_software(),
        "Grades, diagnoses, yes or no": categories_chapter(),
        "A device against a reference": against_a_reference(),
        "When it is the wrong measure": _wrong_measure(),
    }


def _points(points: dict[str, Content]) -> Markup:
    return tags.dl([tags.div(tags.dt(lead), tags.dd(text)) for lead, text in points.items()], class_="points")


def _what() -> list[Content]:
    return [
        tags.p(
            "Two examiners measure how far twelve patients can bend a knee. Their numbers vary for two "
            "reasons: the knees really differ, and no measurement is perfect. The intraclass correlation "
            "coefficient, or ICC, is the share of that variation that comes from the knees."
        ),
        tags.p("ICC = real differences ÷ (real differences + error)", class_="formula"),
        tags.p(
            "Near 1, it hardly matters who holds the goniometer. Near 0, a reading says almost nothing about "
            "which patient it came from. Move the sliders and see what changes it."
        ),
        slot("live"),
        tags.p(
            "Now choose “Similar patients”. The examiners are as careful as before, yet the ICC collapses, "
            "because there is little left to tell apart. An ICC belongs to a measurement ",
            tags.em("in a group of people"),
            ", so study patients as varied as those you will use it on.",
        ),
    ]


def _teachers() -> list[Content]:
    return [
        tags.p(
            "Two teachers mark the same five essays. They have nearly the same idea of which are better and "
            "by how much, but one gives about 20 marks more. Are they reliable?"
        ),
        slot("marks"),
        tags.p(
            "Both numbers are right. ",
            tags.strong("Consistency"),
            " forgives a rater who is always high or always low. If one teacher marks the whole class and "
            "only the order matters, either teacher will do. ",
            tags.strong("Agreement"),
            " forgives nothing. If the pass mark is 75, two of these essays pass or fail by who marks them.",
        ),
        tags.p(
            "Clinical scores are held against cut-offs and against a colleague's notes, so agreement is "
            "usually the one you need. A wide gap between the two is useful news: a steady offset can often "
            "be trained or calibrated away."
        ),
    ]


def _choosing() -> list[Content]:
    names = Table(
        "The same forms, by their other names",
        ("Here", "What it is", "Shrout and Fleiss", "In SPSS"),
        [
            ("ICC(1,1)", "Own raters for each subject", "ICC(1,1)", "One-way random"),
            ("ICC(A,1)", "Shared raters, scores must match", "ICC(2,1)", "Two-way, absolute agreement"),
            ("ICC(C,1)", "Shared raters, offsets forgiven", "ICC(3,1)", "Two-way, consistency"),
        ],
        "For the mean of several ratings, the final 1 becomes k. SPSS calls that “Average Measures”.",
        text_columns=4,
    )
    return [
        tags.p(
            "There are ten forms of the ICC, and four questions lead to yours. Answer them from how the "
            "study was run and how the score will be used, before you see which form comes out highest. ",
            tags.a("Rater reliability", href="#reliability"),
            " asks them for you. For a retest, read “occasion” for “rater”.",
        ),
        _points(
            {
                "Did the same raters score the subjects?": "If so, even if each saw only some, the model is "
                "two-way: it can tell a strict rater from a careless one. If every subject had raters of "
                "their own, it is one-way.",
                "One rating, or the mean of several?": "Think of practice, not of the study. If one examiner "
                "will measure each patient once, you need the single form. The average form is higher, and "
                "is yours only if ratings really will be averaged.",
                "Must the scores match?": "If it matters that one rater is always ten points higher, choose "
                "agreement. If it does not, choose consistency.",
                "These raters, or raters in general?": "If your paper speaks only of the people who took "
                "part, they are fixed, and the model is “mixed”. If it speaks of any trained colleague, they "
                "are “random”. The ICC is the same either way; the interval is not. Trials and occasions are "
                "no sample, so they need no such choice.",
            }
        ),
        blocks_markup([names], live=False),
    ]


def _reading() -> list[Content]:
    return [
        tags.p(
            "Koo and Li (2016) call an ICC poor below 0.50, moderate from 0.50, good from 0.75 and excellent "
            "above 0.90. These are conventions, and Cicchetti's (1994) are kinder, so say whose you use. "
            "Then judge by the confidence interval, the range of true values that fit your data, and not by "
            "the estimate alone."
        ),
        slot("intervals"),
        _points(
            {
                "A wide interval": [
                    "It means that the study was too small to tell, which is different from poor "
                    "reliability. ",
                    tags.a("Plan a study", href="#plan"),
                    " works out how many subjects would settle it.",
                ],
                "Whose interval": "The usual interval speaks for the raters in your study. A claim about "
                "raters in general needs a wider one: two or three people tell you little about a whole "
                "profession. You get the one that fits your answer.",
                "A widened interval": "The textbook interval is too narrow when scores are skewed, when a "
                "few subjects cause most of the disagreement, or when one patient gives several eyes or "
                "lesions. Intraclass then widens it, and says why. Report the wider one.",
                "Error in your own units": "The standard error of measurement (SEM) is the typical error of "
                "a score. The minimal detectable change (MDC95) is how far one patient's score must move "
                "before error is an unlikely explanation. Report them beside the ICC.",
                "A negative ICC": "Ratings of one subject differed more than the subjects did. Read it as "
                "zero, and check for a reversed scale or rows that have slipped.",
                "A small p value": "It usually shows only that the ICC is above zero, as that of almost any "
                "measurement is. It does not show that reliability is good.",
                "Comparing two ICCs": "Two intervals can overlap although the ICCs clearly differ, above all "
                "on the same subjects. The Compare tab gives the difference its own interval and test: "
                "before and after training, two instruments, two sites, or experts and novices. Choose the "
                "pair before you look, since one in twenty differs by chance. A group of more varied "
                "subjects has the higher ICC even when the error is the same, so compare the SEMs too.",
            }
        ),
    ]


def _other_software() -> list[Content]:
    return [
        tags.p(
            "On a complete table, the same form gives the same ICC here as in SPSS. When two programs "
            "disagree, look for these causes, in this order."
        ),
        _points(
            {
                "Another form": "SPSS starts on consistency, and prints single and average measures one "
                "above the other. Intraclass starts on agreement for a single rating. The other forms are "
                "listed with your result, so look for your number there.",
                "A wider interval": "Other programs print the textbook interval whatever the data look "
                "like. It is listed under All forms.",
                "Missing ratings": "SPSS and R's irr drop every subject with a gap. Intraclass uses every "
                "rating, by a method called REML. So does R's psych, but its intervals count the missing "
                "ratings as present, and are too narrow when many are missing.",
                "Very low reliability": "psych lets no source of variation fall below zero, even in a "
                "complete table, so it differs when one is estimated to. Far below zero, the formula for "
                "average ratings breaks down: irr and Python's pingouin can print an ICC of 10, where "
                "Intraclass says “undefined”.",
                "Another interval or test": "On Shrout and Fleiss's table, irr 0.84.1 gives 0.039 to 0.929 "
                "for ICC(A,k), where psych and Intraclass give 0.071 to 0.927. SPSS is reported to give "
                "irr's limits, so for that form compare the estimate first. For ICC(A,1) irr gives "
                "p = 0.011, where the standard test gives 0.00013.",
            }
        ),
    ]


def _wrong_measure() -> list[Content]:
    return [
        tags.p("An ICC suits numeric scores from subjects who differ. Other questions have better tools."),
        _points(
            {
                "The ratings are categories": "For yes or no, or one diagnosis among several, use kappa and "
                "the percentage of agreement. For a few ordered grades, weighted kappa is the custom.",
                "You are comparing two methods": "To learn whether a new device can replace an old one, use "
                "Bland-Altman limits of agreement, which say how far apart two readings may be.",
                "You are following one patient": "To learn whether a change is real, use the SEM and the "
                "MDC95. They depend far less on how varied your sample was.",
                "Everyone scores about the same": "In healthy volunteers, or at the top of a scale, the ICC "
                "can be low although raters nearly always match. Report exact agreement and the SEM.",
                "You want to know if it is right": "Two examiners with the same bent goniometer agree "
                "beautifully. Accuracy can be shown only against a reference standard.",
            }
        ),
    ]
