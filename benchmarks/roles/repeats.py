"""Repeated samples of chemicals, in the layouts of docs/biomarkers.md."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from math import exp
from typing import Any

from benchmarks.roles.case import IGNORE, Column, Draft, Facts, Reader, grouped, row_keys, with_role
from benchmarks.roles.cells import add_clerical, add_trait, identifiers
from benchmarks.roles.headings import TELLING
from icc_core import read_repeats

LAYOUTS = ("row per sample", "row per sample", "row per sample and chemical", "wide", "wide, chemicals")


class Chemical:
    def __init__(self, draft: Draft, people: int) -> None:
        self.random = draft.random
        centre = self.random.uniform(0, 4)
        self.levels = [self.random.gauss(centre, 0.6) for _ in range(people)]

    def measure(self, person: int) -> float:
        return round(exp(self.random.gauss(self.levels[person], 0.5)), 4)


def _add_wide_values(draft: Draft, count: int, visits: int) -> None:
    several = draft.layout == "wide, chemicals"
    stems = [f"{draft.headings.take('chemical')}_" for _ in range(2)] if several else []
    for stem in stems or [draft.headings.take("visit stem")]:
        chemical = Chemical(draft, count)
        for visit in range(visits):
            cells = [chemical.measure(person) for person in range(count)]
            draft.columns.append(Column(f"{stem}{visit + 1}", cells, "value", "chemical", outcome=stem))


def _add_long_values(draft: Draft, rows: Sequence[tuple[int, int, int]], count: int) -> None:
    random = draft.random
    if draft.layout == "row per sample and chemical":
        names, chemicals = (
            random.sample(TELLING["chemical"].split("|"), 2),
            [Chemical(draft, count) for _ in "ab"],
        )
        draft.add("visit", "visit", (visit + 1 for _, visit, _ in rows))
        draft.add("analyte", "analyte", (names[at] for _, _, at in rows))
        draft.add("concentration", "value", (chemicals[at].measure(person) for person, _, at in rows))
        return
    labels = random.choice(((1, 2, 3, 4), ("V1", "V2", "V3", "V4")))
    draft.add("visit", "visit", (labels[visit] for _, visit, _ in rows))
    for _ in range(random.randint(1, 3)):
        chemical = Chemical(draft, count)
        draft.add("chemical", "value", (chemical.measure(person) for person, _, _ in rows))
    # Both are positive and skewed, and change from sample to sample, as a chemical does.
    if draft.chance(0.25):
        cells = (round(random.lognormvariate(0, 0.4), 2) for _ in rows)
        draft.add("creatinine", "log-covariate", cells, ("value",))
    if draft.chance(0.15):
        draft.add("aliquot", IGNORE, (round(random.lognormvariate(4, 0.4), 1) for _ in rows), ("value",))
    if draft.chance(0.15):
        draft.add("batch", IGNORE, (random.randint(1, 4) for _ in rows))


def draw(draft: Draft) -> None:
    random = draft.random
    draft.layout = random.choice(LAYOUTS)
    count, visits = random.randint(14, 24), random.randint(2, 4)
    wide = draft.layout.startswith("wide")
    analytes = 2 if draft.layout == "row per sample and chemical" else 1
    rows = list(product(range(count), range(1 if wide else visits), range(analytes)))
    people, names = [person for person, _, _ in rows], identifiers(random, count)
    draft.add("subject", "subject", (names[person] for person in people))
    # Only its name says whether a person's trait is to be adjusted for.
    for content in draft.some(("age", "sex", "bmi")):
        add_trait(draft, content, people, "covariate", (IGNORE,))
    if wide:
        _add_wide_values(draft, count, visits)
    else:
        _add_long_values(draft, rows, count)
    if draft.chance(0.25):
        add_trait(draft, random.choice(("year", "postcode")), people, IGNORE, ("covariate",))
    add_clerical(draft)
    if wide:
        draft.move_strays()
    else:
        draft.mix_columns()


def _facts(chemicals: Sequence[tuple[Any, Any]], covariates: set[str]) -> Facts:
    return {
        "values": sorted(float(value) for values, _ in chemicals for value in values),
        "chemicals": sorted(sorted(map(float, values)) for values, _ in chemicals),
        "people": sorted(grouped(values, people) for values, people in chemicals),
        "covariates": sorted(covariates),
    }


def facts_meant(columns: Sequence[Column]) -> Facts:
    people, analytes = row_keys(columns, "subject"), row_keys(columns, "analyte")
    chemicals = defaultdict(list)
    for column in with_role(columns, "value"):
        for value, person, analyte in zip(column.cells, people, analytes, strict=True):
            chemicals[column.outcome or column.heading, analyte].append((value, person))
    covariates = {_bare(column.heading) for column in with_role(columns, "covariate", "log-covariate")}
    return _facts([tuple(zip(*samples, strict=True)) for samples in chemicals.values()], covariates)


def facts_read(data: Any) -> Facts:
    covariates = {_bare(covariate.name) for samples in data for covariate in samples.covariates}
    return _facts([(samples.value, samples.subject.codes) for samples in data], covariates)


def _bare(heading: str) -> str:
    """A reader may drop the unit from a name."""
    return heading.partition(" (")[0]


READER = Reader("repeats", read_repeats, draw, facts_meant, facts_read)
