"""Measurements over time, with a row for each visit, as in docs/trends.md."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from benchmarks.roles.case import IGNORE, Column, Draft, Facts, Reader, grouped, row_keys, with_role
from benchmarks.roles.cells import add_clerical, add_trait, identifiers
from icc_core import read_visits

DAYS_IN_YEAR = 365.25
GROUP_NAMES = (("control", "treated"), ("normal", "glaucoma"), ("A", "B"), (1, 2))


def _add_times(draft: Draft, rows: Sequence[tuple[int, int]], count: int) -> None:
    random = draft.random
    if draft.layout == "dates":
        starts = [date(2016, 1, 1) + timedelta(random.randrange(900)) for _ in range(count)]
        days = (starts[person] + timedelta(180 * visit + random.randrange(40)) for person, visit in rows)
        draft.add("date", "time", days)
    elif draft.layout == "uneven times":
        times = (round(visit / 2 + random.uniform(-0.15, 0.15), 2) if visit else 0.0 for _, visit in rows)
        draft.add("time", "time", times)
    else:
        step = random.choice((1, 3, 6))
        draft.add("time", "time", (visit * step for _, visit in rows))


def draw(draft: Draft) -> None:
    random = draft.random
    draft.layout = random.choice(("dates", "uneven times", "scheduled times", "two eyes"))
    count = random.randint(10, 16)
    rows = [(person, visit) for person in range(count) for visit in range(random.randint(3, 6))]
    people, names = [person for person, _ in rows], identifiers(random, count)
    eyes = [0] * len(rows)
    if draft.layout == "two eyes":
        rows, people, eyes = rows * 2, people * 2, eyes + [1] * len(rows)
    draft.add("subject", "subject", (names[person] for person in people))
    if draft.layout == "two eyes":
        draft.add("side", "subject", ("LR"[eye] for eye in eyes))
    _add_times(draft, rows, count)
    scale = random.choice((3, 30, 95, 420))
    lines = [[(random.gauss(1, 0.1), random.gauss(-0.02, 0.01)) for _ in "LR"] for _ in range(count)]
    values = []
    for (person, visit), eye in zip(rows, eyes, strict=True):
        baseline, slope = lines[person][eye]
        values.append(round(scale * random.gauss(baseline + slope * visit, 0.02), 2))
    draft.add("tracked", "value", values)
    # Only its name says whether a split of the people is the one to compare.
    has_groups = draft.chance(0.6)
    if has_groups:
        labels = random.choice(GROUP_NAMES)
        draft.add("group", "group", (labels[person % 2] for person in people), (IGNORE,))
    for content in draft.some(("sex", "bmi", "year", "postcode", "temperature")):
        if content == "temperature":
            draft.add(content, IGNORE, (round(random.uniform(19, 24), 1) for _ in rows))
        else:
            add_trait(draft, content, people, IGNORE, ("group",) if content == "sex" else ())
    add_clerical(draft)
    draft.mix_columns()


def _facts(values: Sequence[float], times: Sequence[float], subjects: Any, groups: Any) -> Facts:
    # The origin of dates is the reader's own affair, so times count from each subject's first.
    first: dict[Any, float] = {}
    for subject, time in zip(subjects, times, strict=True):
        first[subject] = min(time, first.get(subject, time))
    elapsed = [round(float(time - first[subject]), 4) for subject, time in zip(subjects, times, strict=True)]
    return {
        "values": sorted(map(float, values)),
        "subjects": grouped(values, subjects),
        "times": sorted(zip(map(float, values), elapsed, strict=True)),
        "groups": grouped(values, groups),
    }


def facts_meant(columns: Sequence[Column]) -> Facts:
    [value], [time] = with_role(columns, "value"), with_role(columns, "time")
    times = [cell.toordinal() / DAYS_IN_YEAR if isinstance(cell, date) else cell for cell in time.cells]
    return _facts(value.cells, times, row_keys(columns, "subject"), row_keys(columns, "group"))


def facts_read(data: Any) -> Facts:
    return _facts(data.value, data.time, data.subject.codes, data.group.codes[data.subject.codes])


READER = Reader("visits", read_visits, draw, facts_meant, facts_read)
