"""Reliability studies, in the layouts of docs/files.md."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from statistics import fmean
from typing import Any, NamedTuple

from benchmarks.roles.case import IGNORE, Column, Draft, Facts, Reader, grouped, row_keys, with_role
from benchmarks.roles.cells import add_clerical, add_trait, identifiers
from benchmarks.roles.headings import TELLING
from icc_core import read_ratings

TRAITS = ("age", "sex", "weight", "bmi", "year", "postcode")
PEOPLE = TELLING["rater name"].split("|")
OUTCOMES = TELLING["outcome name"].split("|")


class Outcome:
    """One thing measured, with an ICC of about 0.75 to 0.95."""

    def __init__(self, draft: Draft, subjects: int) -> None:
        self.random = draft.random
        centre, self.digits = self.random.choice(((2.5, 2), (12, 1), (45, 1), (70, 0), (130, 0), (640, 0)))
        spread = centre * 0.15
        self.levels = [centre + spread * self.random.uniform(-1.7, 1.7) for _ in range(subjects)]
        self.error = spread * self.random.uniform(0.2, 0.5)
        self.bias = [self.random.gauss(0, spread * 0.15) for _ in range(6)]

    def score(self, subject: int, rater: int) -> float:
        value = self.levels[subject] + self.bias[rater] + self.random.gauss(0, self.error)
        return round(value, self.digits or None)


def _rater_headings(draft: Draft, count: int, stem: str = "rater stem") -> list[str]:
    if stem == "rater stem" and draft.chance(0.3 if draft.headings.kind == "foreign" else 0.65):
        return [draft.headings.take("rater name") for _ in range(count)]
    start = draft.headings.take(stem)
    return [f"{start}{number + 1}" for number in range(count)]


def _add_subjects(draft: Draft, subjects: Sequence[int]) -> Sequence[int]:
    """Returns the person of each row, who has two subjects if there are sides."""
    sided = draft.layout.endswith("two-column ID")
    people = [subject // 2 for subject in subjects] if sided else subjects
    names = identifiers(draft.random, max(people) + 1)
    draft.add("subject", "subject", (names[person] for person in people))
    if sided:
        sides = draft.random.choice((("L", "R"), ("left", "right")))
        draft.add("side", "subject", (sides[subject % 2] for subject in subjects))
    return people


def _draw_wide(draft: Draft, count: int) -> None:
    subjects = range(count)
    people = subjects if draft.layout == "wide, no ID" else _add_subjects(draft, subjects)
    outcome = Outcome(draft, count)
    stem = "occasion stem" if draft.layout == "wide, one rater repeating" else "rater stem"
    raters = _rater_headings(draft, draft.random.randint(2, 5), stem)
    scores = [[outcome.score(subject, rater) for subject in subjects] for rater in range(len(raters))]
    for heading, cells in zip(raters, scores, strict=True):
        draft.columns.append(Column(heading, cells, "ratings", "rater's scores"))
    if draft.layout == "raters in rows":
        corner = draft.headings.take("rater")
        draft.columns[0] = Column(
            corner, [f"S{subject + 1:03}" for subject in subjects], "subject", "subject"
        )
        draft.transposed = True
        return
    for content in draft.some((*TRAITS, "mean", "reference")):
        if content == "mean":
            draft.add("mean", IGNORE, (round(fmean(row), 3) for row in zip(*scores, strict=True)))
        elif content == "reference":
            draft.add("reference", IGNORE, (outcome.score(subject, 5) for subject in subjects), ("ratings",))
        else:
            add_trait(draft, content, people)
    add_clerical(draft)
    draft.move_strays()


def _draw_combined_names(draft: Draft, count: int) -> None:
    subjects = range(count)
    _add_subjects(draft, subjects)
    raters = [name.replace(" ", "") for name in _rater_headings(draft, draft.random.randint(2, 3))]
    if draft.layout == "wide, rater and trial":
        outcome, word = Outcome(draft, count), draft.headings.take("trial")
        for (at, rater), trial in product(enumerate(raters), "12"):
            cells = [outcome.score(subject, at) for subject in subjects]
            heading = f"{rater}_{word}{trial}"
            draft.columns.append(Column(heading, cells, "ratings", "scores", rater=rater, trial=trial))
        draft.accept = ("names:rater,trial",)
    else:
        for name in [draft.headings.take("outcome name") for _ in range(2)]:
            outcome = Outcome(draft, count)
            for at, rater in enumerate(raters):
                cells = [outcome.score(subject, at) for subject in subjects]
                heading = f"{name}_{rater}"
                draft.columns.append(Column(heading, cells, "ratings", "scores", outcome=name, rater=rater))
        draft.accept = ("names:outcome,rater",)
    for content in draft.some(TRAITS):
        add_trait(draft, content, subjects)
    draft.move_strays()


def _draw_pairs(draft: Draft, count: int) -> None:
    _add_subjects(draft, range(count))
    outcome, names = Outcome(draft, count), draft.random.sample(PEOPLE, 4)
    chosen = [draft.random.sample(range(4), 2) for _ in range(count)]
    rater_word, score_word = draft.headings.take("rater"), draft.headings.take("score")
    for place in range(2):
        raters = [pair[place] for pair in chosen]
        scores = [outcome.score(subject, rater) for subject, rater in enumerate(raters)]
        draft.columns.append(
            Column(f"{rater_word} {place + 1}", [names[at] for at in raters], "rater", "rater")
        )
        draft.columns.append(Column(f"{score_word} {place + 1}", scores, "score", "score"))
    for content in draft.some(TRAITS):
        add_trait(draft, content, range(count))
    draft.move_strays()


def _draw_long(draft: Draft, count: int) -> None:
    random, layout = draft.random, draft.layout
    rater_count = random.randint(2, 4)
    trial_count = random.randint(2, 3) if layout == "long, trials" else 1
    measures = random.sample(OUTCOMES, random.randint(2, 3) if layout == "long, measure column" else 1)
    rows = list(product(range(count), range(rater_count), range(trial_count), range(len(measures))))
    if draft.chance(0.3):
        rows.sort(key=lambda row: row[1])
    if draft.chance(0.2):
        del rows[random.randrange(len(rows))]
    subjects, raters, trials, measured = zip(*rows, strict=True)
    people = _add_subjects(draft, subjects)
    if layout != "long, no rater":
        names = random.choice((random.sample(PEOPLE, 4), "ABCD", ("R1", "R2", "R3", "R4"), (1, 2, 3, 4)))
        draft.add("rater", "rater", (names[rater] for rater in raters))
    if trial_count > 1:
        draft.add("trial", "trial", (trial + 1 for trial in trials))
    if len(measures) > 1:
        draft.add("measure", "by", (measures[at].title() for at in measured))
    several = layout == "long, several outcomes"
    for _ in range(random.randint(2, 3) if several else 1):
        outcomes = [Outcome(draft, count) for _ in measures]
        scores = (outcomes[at].score(subject, rater) for subject, rater, _, at in rows)
        draft.add("outcome name" if several else "score", "score", scores)
    for content in draft.some((*TRAITS, "temperature")):
        if content == "temperature":
            # Any number that changes from rating to rating could be one more outcome.
            draft.add(content, IGNORE, (round(random.uniform(19, 24), 1) for _ in rows), ("score",))
        else:
            add_trait(draft, content, people)
    add_clerical(draft)
    draft.mix_columns()


LAYOUTS = {
    "wide": (_draw_wide, 6),
    "wide, no ID": (_draw_wide, 1),
    "wide, one rater repeating": (_draw_wide, 1),
    "wide, two-column ID": (_draw_wide, 1),
    "raters in rows": (_draw_wide, 1),
    "wide, rater and trial": (_draw_combined_names, 1),
    "wide, outcome and rater": (_draw_combined_names, 1),
    "name beside score": (_draw_pairs, 1),
    "long": (_draw_long, 3),
    "long, no rater": (_draw_long, 1),
    "long, trials": (_draw_long, 2),
    "long, several outcomes": (_draw_long, 1),
    "long, measure column": (_draw_long, 1),
    "long, two-column ID": (_draw_long, 1),
}


def draw(draft: Draft) -> None:
    [draft.layout] = draft.random.choices(list(LAYOUTS), [weight for _, weight in LAYOUTS.values()])
    LAYOUTS[draft.layout][0](draft, 2 * draft.random.randint(8, 15))


class Rating(NamedTuple):
    score: float
    subject: Any
    rater: Any
    trial: Any
    cluster: Any


def _facts(outcomes: Sequence[Sequence[Rating]]) -> Facts:
    def split_by(part: str) -> list[Any]:
        return sorted(
            grouped((one.score for one in ratings), (getattr(one, part) for one in ratings))
            for ratings in outcomes
        )

    return {
        "scores": sorted(float(one.score) for ratings in outcomes for one in ratings),
        "outcomes": sorted(sorted(float(one.score) for one in ratings) for ratings in outcomes),
        **{f"{part}s": split_by(part) for part in ("subject", "rater", "trial", "cluster")},
    }


def facts_meant(columns: Sequence[Column]) -> Facts:
    subjects, raters, trials, measures = (
        row_keys(columns, role) for role in ("subject", "rater", "trial", "by")
    )
    by_content = {column.content: column for column in columns}
    paired = len(raters[0]) > 1
    outcomes = defaultdict(list)
    for place, column in enumerate(with_role(columns, "ratings", "score")):
        for row, score in enumerate(column.cells):
            if column.role == "ratings":
                outcome, rater, trial = column.outcome, column.rater or column.heading, column.trial
            elif paired:
                outcome, rater, trial = "", raters[row][place], ""
            else:
                outcome, rater, trial = (column.heading, measures[row]), raters[row], trials[row]
            patient = by_content["subject"].cells[row] if "side" in by_content else None
            outcomes[outcome].append(Rating(score, subjects[row] or row, rater, trial, patient))
    return _facts(list(outcomes.values()))


def facts_read(data: Any) -> Facts:
    outcomes = []
    for ratings in data:
        unknown = [None] * len(ratings.score)
        raters = unknown if ratings.rater is None else ratings.rater.codes
        trials = unknown if ratings.trial is None else ratings.trial.codes
        subjects = ratings.subject.codes
        clusters = unknown if ratings.clusters is None else ratings.clusters.of_subject.codes[subjects]
        parts = zip(ratings.score, subjects, raters, trials, clusters, strict=True)
        outcomes.append([Rating(*part) for part in parts])
    return _facts(outcomes)


READER = Reader("ratings", read_ratings, draw, facts_meant, facts_read)
