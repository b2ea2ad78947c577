"""python -m benchmarks.roles [--tables 5000] [--reader NAME] [--show SEED]"""

import argparse
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from itertools import count, islice
from typing import NamedTuple

from tabulate import tabulate

from benchmarks.roles.generator import READERS, generate, reader_of
from benchmarks.roles.headings import KINDS
from benchmarks.roles.judge import Outcome, judge

LEAST_PLAIN_UNASKED = 0.9
MOST_QUESTIONS = 2
SEEDS_LISTED = 4
HEADER = ("Reader", "Headings", "Tables", "At once", "1 question", "2", "3+", "Stuck", "Misread", "No trace")


class Result(NamedTuple):
    seed: int
    reader: str
    heading_kind: str
    outcome: Outcome
    questions: int
    fault: str


def run(seed: int) -> Result:
    case = generate(seed)
    try:
        verdict = judge(case)
    except Exception as error:
        error.add_note(f"The table has seed {seed}.")
        raise
    return Result(
        seed, case.reader.name, case.heading_kind, verdict.outcome, verdict.questions, verdict.fault
    )


def tally(results: Sequence[Result]) -> list[int]:
    asked = [min(one.questions, 3) for one in results if one.outcome is Outcome.RIGHT]
    outcomes = [one.outcome for one in results]
    failures = (Outcome.STUCK, Outcome.MISREAD, Outcome.NO_TRACE)
    return [len(results), *map(asked.count, range(4)), *map(outcomes.count, failures)]


def print_table(results: Sequence[Result]) -> None:
    rows = []
    for reader in READERS:
        for kind in KINDS:
            if chosen := [one for one in results if (one.reader, one.heading_kind) == (reader.name, kind)]:
                rows.append([reader.name, kind, *tally(chosen)])
    print(tabulate([*rows, ["all", "all", *tally(results)]], HEADER, tablefmt="github"))


def print_seeds(results: Sequence[Result], outcome: Outcome) -> None:
    seeds = defaultdict(list)
    for one in results:
        if one.outcome is outcome:
            seeds[one.reader, one.fault].append(one.seed)
    if seeds:
        print(f"\n{outcome.value.capitalize()}, with the first seeds:")
    for (reader, fault), found in sorted(seeds.items(), key=lambda item: (item[0][0], -len(item[1]))):
        print(f"- {reader}, {fault} ({len(found)}): {', '.join(map(str, found[:SEEDS_LISTED]))}")


def targets(results: Sequence[Result]) -> dict[str, bool]:
    """Each target with its figure, and whether it is met."""
    misread = sum(one.outcome is Outcome.MISREAD for one in results)
    plain = [one for one in results if one.heading_kind == "plain"]
    unasked = sum(one.outcome is Outcome.RIGHT and not one.questions for one in plain) / len(plain)
    tiring = sum(one.questions > MOST_QUESTIONS for one in results)
    stuck = sum(one.outcome is Outcome.STUCK for one in results)
    return {
        f"none silently misread ({misread})": not misread,
        f"{LEAST_PLAIN_UNASKED:.0%} of plain tables right at once ({unasked:.1%})": unasked
        >= LEAST_PLAIN_UNASKED,
        f"none asked more than {MOST_QUESTIONS} questions ({tiring})": not tiring,
        # Two questions do not settle a table that no answers settle.
        f"none stuck or refused ({stuck})": not stuck,
    }


def show(seed: int) -> None:
    case = generate(seed)
    verdict = judge(case)
    print(
        f"{case.reader.name}; {case.layout}; {case.heading_kind} headings\n\n{case.source.content.decode()}"
    )
    given = {column.name: column.role for column in verdict.reading.columns}
    rows = [
        (one.heading, one.content, one.role, ", ".join(case.passes_for(one)), given.get(one.heading, ""))
        for one in case.columns
    ]
    print(tabulate(rows, ("Column", "Holds", "True role", "Passes for", "Read as"), tablefmt="github"), "\n")
    for question in case.reader.read(case.source, None).questions:
        print(f"Asked first: {question.text}")
    print(f"Answers: {verdict.options.python()}")
    print(f"Read: {verdict.reading.summary or verdict.reading.error}")
    for problem in verdict.reading.problems[:3]:
        print(f"Bad cell {problem.address}: {problem.reason}")
    print(f"Verdict: {verdict.outcome.value}; questions: {verdict.questions}. {verdict.fault}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.roles")
    parser.add_argument("--tables", type=int, default=5000, help="how many tables to draw")
    parser.add_argument(
        "--reader", choices=[reader.name for reader in READERS], help="draw for this one alone"
    )
    parser.add_argument("--show", type=int, metavar="SEED", help="print one table, its truth and its reading")
    arguments = parser.parse_args()
    if arguments.tables < 1:
        parser.error("--tables must be at least 1")
    if arguments.show is not None:
        show(arguments.show)
        return 0
    seeds = (seed for seed in count() if arguments.reader in (None, reader_of(seed).name))
    started = time.process_time()
    results = [run(seed) for seed in islice(seeds, arguments.tables)]
    milliseconds = 1000 * (time.process_time() - started) / len(results)
    print_table(results)
    print_seeds(results, Outcome.MISREAD)
    print_seeds(results, Outcome.STUCK)
    print(f"\n{milliseconds:.0f} ms of CPU time for each table.")
    checked = targets(results)
    for target, met in checked.items():
        print(f"{'Met' if met else 'MISSED'}: {target}")
    return 0 if all(checked.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
