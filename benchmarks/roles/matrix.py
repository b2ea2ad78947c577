"""Features by samples, as in docs/features.md. Features always outnumber samples, so the shape is a trace."""

from collections.abc import Sequence
from itertools import product
from statistics import fmean
from typing import Any

from benchmarks.roles.case import IGNORE, Column, Draft, Facts, Reader, rounded, with_role
from benchmarks.roles.cells import add_trait
from icc_core import read_matrix

GENE_FAMILIES = ("ABC", "COL", "KRT", "SLC", "ZNF", "HOX")
BIOTYPES = ("protein coding", "lncRNA", "pseudogene")


def _draw_values(draft: Draft, features: int, samples: int) -> list[list[float]]:
    """A list for each sample."""
    random = draft.random
    kind = random.choice(("counts", "normalised", "logged"))
    levels = [random.gauss(7, 1.6) for _ in range(features)]

    def value(level: float) -> float:
        logged = random.gauss(level, 0.4)
        if kind == "logged":
            return round(logged, 2)
        return round(2**logged, 2 if kind == "normalised" else None)

    return [[value(level) for level in levels] for _ in range(samples)]


def _add_feature_stray(draft: Draft, content: str, by_sample: list[list[float]]) -> None:
    random = draft.random
    draw_cell = {
        "mean": lambda values: round(fmean(values), 3),
        "position": lambda _: random.randint(100_000, 90_000_000),
        "p value": lambda _: round(random.random(), 4),
        "fold change": lambda _: round(random.gauss(0, 1), 2),
        "description": lambda _: random.choice(BIOTYPES),
    }[content]
    draft.add(content, IGNORE, map(draw_cell, zip(*by_sample, strict=True)))


def draw(draft: Draft) -> None:
    random = draft.random
    draft.layout = random.choice(("samples in columns", "samples in columns", "samples in rows"))
    donors, feature_count = random.randint(3, 5), random.randint(24, 40)
    stem, repeats = draft.headings.take("sample stem"), random.choice((("1", "2"), ("scan", "rescan")))
    samples = [f"{stem}{donor + 1:02}_{repeat}" for donor, repeat in product(range(donors), repeats)]
    features = [
        f"{random.choice(GENE_FAMILIES)}{number}" for number in random.sample(range(1, 99), feature_count)
    ]
    by_sample = _draw_values(draft, feature_count, len(samples))
    if draft.layout == "samples in rows":
        draft.add("sample", "id", samples)
        for name, cells in zip(features, zip(*by_sample, strict=True), strict=True):
            draft.columns.append(Column(name, cells, "data", "feature's values"))
        # Features may be on any scale, so a number about each sample could be one more.
        for content in draft.some(("age", "sex", "weight")):
            owners = [at // 2 for at in range(len(samples))]
            add_trait(draft, content, owners, IGNORE, () if content == "sex" else ("data",))
    else:
        draft.add("feature", "id", features)
        for name, values in zip(samples, by_sample, strict=True):
            draft.columns.append(Column(name, values, "data", "sample's values"))
        for content in draft.some(("position", "p value", "fold change", "description", "mean")):
            _add_feature_stray(draft, content, by_sample)
    draft.move_strays()


def _facts(by_sample: Sequence[Sequence[float]], samples: Sequence[str], features: Sequence[str]) -> Facts:
    return {
        "values": sorted(value for values in by_sample for value in rounded(values)),
        "orientation": sorted(sorted(rounded(values)) for values in by_sample),
        "names": (sorted(samples), sorted(features)),
    }


def facts_meant(columns: Sequence[Column]) -> Facts:
    [names], data = with_role(columns, "id"), with_role(columns, "data")
    headings, by_column = [column.heading for column in data], [column.cells for column in data]
    if names.content == "sample":
        return _facts(list(zip(*by_column, strict=True)), names.cells, headings)
    return _facts(by_column, headings, names.cells)


def facts_read(data: Any) -> Facts:
    return _facts(data.by_sample, data.samples, data.features)


READER = Reader("matrix", read_matrix, draw, facts_meant, facts_read)
