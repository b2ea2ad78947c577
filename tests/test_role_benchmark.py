"""The benchmark of role proposal can be trusted: its truths are true, and its judge sees a mistake."""

from dataclasses import replace

import pytest

from benchmarks.roles.case import IGNORE, Case
from benchmarks.roles.generator import READERS, generate
from benchmarks.roles.judge import Outcome, judge
from icc_core import ReadOptions

# Roles cannot state this layout, since only one column may be given as the rater's name.
PAIRS = "name beside score"


def first_case(reader: str, wanted) -> Case:
    return next(case for case in map(generate, range(2000)) if case.reader.name == reader and wanted(case))


def with_roles(case: Case, roles: dict[str, str]) -> ReadOptions:
    return case.true_options.merged(ReadOptions(roles=roles))


def test_a_seed_fixes_its_table():
    tables = [generate(seed).source.content for seed in range(40)]
    assert tables == [generate(seed).source.content for seed in range(40)]
    assert len(set(tables)) == len(tables)


@pytest.mark.parametrize("first_seed", range(len(READERS)), ids=[reader.name for reader in READERS])
def test_true_roles_give_the_truth(first_seed):
    cases = [case for case in map(generate, range(first_seed, 120, len(READERS))) if case.layout != PAIRS]
    assert [case.seed for case in cases if judge(case, case.true_options).outcome is not Outcome.RIGHT] == []


def test_plain_pairs_of_name_and_score_give_the_truth():
    case = first_case("ratings", lambda case: (case.layout, case.heading_kind) == (PAIRS, "plain"))
    assert judge(case).outcome is Outcome.RIGHT


@pytest.mark.parametrize(
    ("reader", "role"),
    [
        ("ratings", "ratings"),
        ("repeats", "value"),
        ("matrix", "data"),
        ("visits", "group"),
        ("panel", "exposure"),
    ],
)
def test_a_lost_column_is_a_misreading(reader, role):
    def can_lose_one(case: Case) -> bool:
        count = sum(column.role == role for column in case.columns)
        combined = case.true_options.accept or case.layout == "wide, chemicals"
        return case.heading_kind == "plain" and not combined and count >= (1 if role == "group" else 3)

    case = first_case(reader, can_lose_one)
    lost = [column.heading for column in case.columns if column.role == role][-1]
    assert judge(case, with_roles(case, {lost: IGNORE})).outcome is Outcome.MISREAD


def test_a_mistake_has_no_trace_only_under_a_heading_that_hides_it():
    case = first_case("ratings", lambda case: any("ratings" in case.passes_for(one) for one in case.columns))
    stray = next(column.heading for column in case.columns if case.passes_for(column))
    options = with_roles(case, {stray: "ratings"})
    assert judge(case, options).outcome is Outcome.NO_TRACE
    assert judge(replace(case, hiding=frozenset()), options).outcome is Outcome.MISREAD
