"""Random studies, saved in random layouts and dialects, come back as the same ratings."""

import csv
import gzip
import random

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from icc_core.messages import InputError
from tests.support.sheets import as_ods, as_text, as_xlsx, likert, read, scores

RATERS = (["Rater 1", "Rater 2", "Rater 3", "Rater 4"], ["Obs A", "Obs B", "Obs C", "Obs D"])
PEOPLE = ["Müller", "José", "O'Neil", "Smith, J"]


def random_study(rng):
    """Rows to save, and the score that each subject and rater should come back with."""
    count, k, seed = rng.randint(8, 40), rng.randint(2, 4), rng.randrange(10**6)
    values = rng.choice([scores, likert])(count, k, seed).tolist()
    layout = rng.choice(["wide", "long", "turned"])
    raters = rng.choice([*RATERS, PEOPLE] if layout != "turned" else RATERS)[:k]
    pattern = rng.choice(["S{:03}", "Patient {}", "{}"])
    subjects = [pattern.format(number) for number in rng.sample(range(100, 900), count)]
    truth = {(s, r): values[i][j] for i, s in enumerate(subjects) for j, r in enumerate(raters)}
    for subject in rng.sample(subjects, rng.randint(0, 2)):
        del truth[subject, rng.choice(raters)]
    gap = rng.choice(["", "NA", "n/a", "."])
    if layout == "long":
        body = [[s, r, truth.get((s, r), gap)] for s in subjects for r in raters]
        rows = [["Patient ID", "Examiner", "Angle"], *rng.sample(body, len(body))]
        order = rng.sample(range(3), 3)
        return [[row[column] for column in order] for row in rows], truth
    rows = [["Subject", *raters], *([s, *(truth.get((s, r), gap) for r in raters)] for s in subjects)]
    if layout == "turned":
        return [list(row) for row in zip(*rows, strict=True)], truth
    if rng.random() < 0.3:
        ages = ["Age", *(rng.randint(20, 80) for _ in subjects)]
        rows = [[row[0], age, *row[1:]] for row, age in zip(rows, ages, strict=True)]
    if rng.random() < 0.3:
        columns = list(zip(*rows[1:], strict=True))[1:]
        rows.append(["Mean", *(round(float(np.mean([x for x in one if x != gap])), 2) for one in columns)])
    return rows, truth


def untidied(rows, rng):
    if rng.random() < 0.3:
        rows.insert(rng.randint(2, len(rows)), [])
    if rng.random() < 0.4:
        rows = [["Knee study, spring 2024"], *[[]] * rng.randint(0, 2), *rows]
    if rng.random() < 0.3:
        rows = [*rows, [], ["* measured twice; see protocol"]]
    return [["", *row] for row in rows] if rng.random() < 0.2 else rows


def saved(rows, rng):
    writer = rng.choice([as_xlsx, as_ods, None, None, None])
    if writer:
        return writer(rows)
    if rng.random() < 0.5:
        rows = [[str(x).replace(".", ",") if isinstance(x, float) else x for x in row] for row in rows]
    content = as_text(
        rows,
        rng.choice(",;\t|"),
        rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        lineterminator=rng.choice(["\n", "\r\n", "\r"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    )
    return gzip.compress(content) if rng.random() < 0.2 else content


def check_round_trip(seed):
    rng = random.Random(seed)
    rows, truth = random_study(rng)
    (ratings,) = read(saved(untidied(rows, rng), rng)).require()
    subjects, raters = (
        [factor.names[code] for code in factor.codes] for factor in (ratings.subject, ratings.rater)
    )
    assert dict(zip(zip(subjects, raters, strict=True), ratings.score, strict=True)) == truth


@settings(max_examples=80)
@given(st.integers(0, 2**32))
def test_the_same_ratings_come_back(seed):
    check_round_trip(seed)


CELLS = ["", "", "1", "2", "3", "4.5", "1,234", "999", "NA", "Mean", "SD", "id", "rater", "score", "trial"]
CELLS += ["S1", "S2", "mild", "5 mm", "<1", "2024-01-05", "A_1", "A_2", "side", "Rater 1", "age", "1e308"]


def check_any_grid(rows):
    try:
        reading = read(rows)
    except InputError:
        return
    assert (reading.data is None) == bool(reading.error or reading.questions or reading.problems)
    assert all(len(row.cells) == len(reading.columns) for row in reading.preview)
    for question in reading.questions:
        for answer in question.answers:
            assert question not in read(rows, answer.options).questions


@settings(max_examples=60)
@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=5), max_size=8))
def test_any_grid_gives_data_or_says_why_not(rows):
    check_any_grid(rows)
