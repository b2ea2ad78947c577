"""Exposures, covariates and an outcome, with a row for each person, as in docs/mixtures.md."""

from collections.abc import Iterable, Sequence
from math import exp
from typing import Any

from benchmarks.roles.case import IGNORE, Column, Draft, Facts, Reader, grouped, rounded, with_role
from benchmarks.roles.cells import add_clerical, add_trait, identifiers
from icc_core import read_panel


def draw(draft: Draft) -> None:
    random = draft.random
    draft.layout = random.choice(("with ID", "with ID", "with ID", "no ID"))
    people = range(random.randint(36, 50))
    if draft.layout == "with ID":
        draft.add("subject", IGNORE, identifiers(random, len(people)))
    burdens = [random.gauss(0, 0.5) for _ in people]
    centre = random.choice((28, 100, 125, 3300))
    outcomes = (round(centre * random.gauss(1 + 0.08 * burden, 0.08), 1) for burden in burdens)
    draft.add("endpoint", "outcome", outcomes)
    for _ in range(random.randint(3, 6)):
        level = random.uniform(-1, 4)
        draft.add("chemical", "exposure", (round(exp(random.gauss(level + one, 0.5)), 3) for one in burdens))
    # Only its name says whether a person's trait is to be adjusted for.
    for content in random.sample(("age", "sex", "bmi"), random.randint(0, 3)):
        add_trait(draft, content, people, "covariate", (IGNORE,))
    # No batch: adjusting for one would be no mistake.
    for content in draft.some(("postcode", "temperature", "aliquot")):
        if content == "aliquot":
            draft.add(
                content, IGNORE, (round(random.lognormvariate(4, 0.5), 1) for _ in people), ("exposure",)
            )
        elif content == "temperature":
            draft.add(content, IGNORE, (round(random.uniform(19, 24), 1) for _ in people), ("covariate",))
        else:
            add_trait(draft, content, people)
    add_clerical(draft)
    draft.mix_columns()


def _contents(cells: Sequence[Any], is_text: bool) -> tuple[tuple[float, ...], ...]:
    """A column's numbers, or for categories the rows that share one."""
    return grouped(range(len(cells)), cells) if is_text else (rounded(cells),)


def facts_meant(columns: Sequence[Column]) -> Facts:
    def of(role: str) -> list[Any]:
        return sorted(_contents(one.cells, isinstance(one.cells[0], str)) for one in with_role(columns, role))

    return {"outcome": of("outcome"), "exposures": of("exposure"), "covariates": of("covariate")}


def facts_read(data: Any) -> Facts:
    def of(variables: Iterable[Any]) -> list[Any]:
        return sorted(_contents(one.values, bool(one.levels)) for one in variables)

    return {"outcome": of([data.outcome]), "exposures": of(data.exposures), "covariates": of(data.covariates)}


READER = Reader("panel", read_panel, draw, facts_meant, facts_read)
