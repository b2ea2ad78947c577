"""IDs, and the columns that real files carry beside the ones analysed."""

from collections.abc import Sequence
from random import Random
from typing import Any

from benchmarks.roles.case import IGNORE, Draft

REMARKS = (None, None, None, "ok", "arrived late", "repeat needed", "tired")


def identifiers(random: Random, count: int) -> list[Any]:
    style = random.choice(("counter", "offset", "scattered", "coded", "coded"))
    if style == "coded":
        prefix = random.choice(("P", "S", "KN-", "pt_"))
        return [f"{prefix}{number + 1:03}" for number in range(count)]
    if style == "scattered":
        return sorted(random.sample(range(10_000, 99_999), count))
    first = 1 if style == "counter" else random.choice((101, 1001))
    return list(range(first, first + count))


def trait(random: Random, content: str) -> Any:
    match content:
        case "age":
            return random.randint(19, 78)
        case "sex":
            return random.choice("FM")
        case "bmi":
            return round(random.uniform(19, 35), 1)
        case "weight":
            return round(random.uniform(50, 105), 1)
        case "year":
            return random.randint(1945, 2004)
        case "postcode":
            return random.randint(10_000, 98_000)
    raise ValueError(content)


def add_trait(
    draft: Draft, content: str, people: Sequence[int], role: str = IGNORE, resembles: tuple[str, ...] = ()
) -> None:
    """A column that is the same in all the rows of one person."""
    of_person = [trait(draft.random, content) for _ in range(max(people) + 1)]
    draft.add(content, role, (of_person[person] for person in people), resembles)


def add_clerical(draft: Draft) -> None:
    rows = len(draft.columns[0].cells)
    if draft.chance(0.15):
        draft.add("notes", IGNORE, ["ok", *draft.random.choices(REMARKS, k=rows - 1)])
    if draft.chance(0.08):
        draft.add("row", IGNORE, range(1, rows + 1))
