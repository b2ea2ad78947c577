"""The study in the user's own words, and the chosen form in plain ones."""

from dataclasses import dataclass

import numpy as np

from icc_app.analyses.reliability.settings import TYPES, ReliabilitySettings
from icc_app.report import numbers
from icc_app.report.shared_settings import MODELS
from icc_app.report.wording import Noun, capital, with_unit
from icc_core.reliability.choice import Choice
from icc_core.reliability.result import RatingDesign
from icc_core.tables.ratings.data import Clusters, Ratings, StudyKind
from icc_core.values import Interval

_KINDS = {"raters": "inter-rater", "trials": "intra-rater", "occasions": "test-retest"}
_RATER_NOUNS = {"raters": "rater", "trials": "trial", "occasions": "occasion"}
_GROUPS = {"cluster", "group", "centre", "center", "site", "hospital", "clinic", "ward", "school", "class"}


@dataclass(frozen=True)
class Words:
    study: StudyKind
    subject: Noun
    cluster: Noun
    rater: Noun
    unit: str
    log: bool
    places: int = 2  # of every amount of error or bias, so that they can be compared

    @classmethod
    def of(
        cls, settings: ReliabilitySettings, design: RatingDesign | None, ratings: Ratings | None
    ) -> "Words":
        study = design.kind_of_study(settings.study) if design else settings.study or "raters"
        rater = settings.rater_noun.strip() if study == "raters" else ""
        subject, cluster = _nouns(
            settings, ratings.clusters if ratings and design and design.clusters else None
        )
        unit = settings.score_unit or (ratings.unit if ratings else "")
        return cls(
            study,
            Noun.of(subject),
            Noun.of(cluster),
            Noun.of(rater or _RATER_NOUNS[study]),
            unit,
            settings.log,
        )

    def sample(self, design: RatingDesign) -> str:
        """ "39 eyes of 24 patients" """
        subjects = self.subject.count(design.subjects)
        if not design.clusters:
            return subjects
        belonging = "in" if self.cluster.one in _GROUPS else "of"
        return f"{subjects} {belonging} {self.cluster.count(design.clusters)}"

    @property
    def kind(self) -> str:
        return _KINDS[self.study]

    @property
    def rating(self) -> Noun:
        return Noun.of("rating" if self.study == "raters" else "measurement")

    def level(self, name: str) -> str:
        """A rater's name as it can stand alone: "Occasion 2" for "2"."""
        return capital(f"{self.rater.one} {name}") if name.isdigit() else name

    def direction(self, first: str, second: str) -> str:
        return f"{self.level(first)} {'over' if self.log else 'minus'} {self.level(second)}"

    @property
    def intra(self) -> str:
        """The name of the ICC between trials."""
        return "within-occasion" if self.study == "occasions" else "intra-rater"

    def with_unit(self, text: str) -> str:
        return with_unit(text, self.unit)

    def scale(self, text: str) -> str:
        """The title of an axis or column on the scale of the fit."""
        return f"{text} (natural log)" if self.log else self.with_unit(text)

    def difference_title(self, text: str) -> str:
        """The title of a column or row of `difference`s."""
        return f"{text} (ratio)" if self.log else self.with_unit(text)

    def difference(self, value: float) -> str:
        """A difference of logs is shown as the ratio that it stands for."""
        with np.errstate(over="ignore"):
            return numbers.to_places(float(np.exp(value)) if self.log else value, self.places)

    def difference_with(self, value: float, interval: Interval) -> numbers.Stated:
        return numbers.Stated(self.difference(value), numbers.span(interval, self.difference))

    def amount(self, value: float) -> str:
        return (
            f"a ratio of {self.difference(value)}"
            if self.log
            else f"{self.difference(value)} {self.unit}".strip()
        )

    def source(self, name: str, repeated: bool) -> str:
        """What a variance component or ANOVA row is called."""
        return capital(
            {
                "subject": self.subject.many,
                "rater": self.rater.many,
                "interaction": f"{self.subject.one} × {self.rater.one}",
                "residual": "residual (between trials)" if repeated else "residual",
                "within": f"within {self.subject.many}",
            }[name]
        )


def _nouns(settings: ReliabilitySettings, clusters: Clusters | None) -> tuple[str, str]:
    """What a subject and a cluster are called."""
    subject, cluster = settings.subject_noun.strip(), settings.cluster_noun.strip()
    if clusters:
        cluster = cluster or clusters.cluster_noun
        # Asked what a subject is, people say "patient" even where eyes were rated.
        if not subject or Noun.of(subject).one == Noun.of(cluster).one:
            subject = clusters.subject_noun or ("case" if cluster == "subject" else "")
    return subject or "subject", cluster or "cluster"


def form_in_words(choice: Choice) -> str:
    """
    >>> form_in_words(Choice())
    'two-way random, absolute agreement, single rating'
    """
    unit = "single rating" if choice.unit == "single" else "mean rating"
    return f"{MODELS[choice.model]}, {TYPES[choice.type]}, {unit}".lower()


def shrout_fleiss_name(choice: Choice, key: str) -> str:
    """Shrout and Fleiss named six of the ten forms, and no `key` that replaces one in incomplete data."""
    if key != choice.key:
        return ""
    cases = {
        ("one-way", "agreement"): 1,
        ("two-way-random", "agreement"): 2,
        ("two-way-mixed", "consistency"): 3,
    }
    case = cases.get((choice.model, choice.type))
    return f"ICC({case},{'1' if choice.unit == 'single' else 'k'})" if case else ""


def reasons(choice: Choice, words: Words) -> list[str]:
    """Why each part of the form fits the study."""
    subject, rater = words.subject, words.rater
    model = {
        "one-way": f"One-way, because each {subject.one} has their own {rater.many}.",
        "two-way-random": f"Two-way random, because the {subject.many} share {rater.many}, "
        "and others could have served as well.",
        "two-way-mixed": f"Two-way mixed, because the {subject.many} share {rater.many}, "
        "and the result is about these alone.",
    }
    kind = {
        "agreement": "Absolute agreement, because the scores themselves must match.",
        "consistency": f"Consistency, because a steady difference between {rater.many} does not matter.",
    }
    unit = {
        "single": "Single rating, because one rating will be used in practice.",
        "average": "Mean rating, because the mean of the ratings will be used in practice.",
    }
    return [
        model[choice.model],
        *([] if choice.model == "one-way" else [kind[choice.type]]),
        unit[choice.unit],
    ]


def design_sentence(design: RatingDesign, words: Words, one_way: bool = False) -> str:
    """Who rated whom: "Each subject had 2 of 8 raters."

    A full table looks shared even when each subject had their own raters, so `one_way` overrules it.
    """
    subject, rater = words.subject, words.rater
    fewest, most = design.fewest_raters, design.most_raters
    each = f"{most:,}" if fewest == most else f"{fewest:,} {'or' if most == fewest + 1 else 'to'} {most:,}"
    if design.raters == 0 and words.study == "raters":
        had = f"{each} ratings, by {rater.many} who were not identified"
    elif design.nested or design.raters == 0:
        had = f"{each} {rater.many} of their own"
    elif one_way:
        had = f"their own set of {each} {rater.many}"
    elif fewest == design.raters:
        had = f"the same {rater.count(design.raters)}"
    else:
        had = f"{each} of {rater.count(design.raters)}"
    trials = f"{design.trials:.0f}" if design.balanced else f"about {design.trials:.1f}"
    repeats = f", with {trials} trials for each {rater.one}" if design.trials > 1 else ""
    verb = "was measured on" if words.study == "occasions" else "had"
    return f"Each {subject.one} {verb} {had}{repeats}."
